package guard

import (
	"strings"
)

// secretStores are the rows for commands that print what a store of secrets holds.
var secretStores = []row{
	{&printSecret, "pass gopass passage", "*", "", "-c --clip -q --qrcode " + storeUpkeep, "pass shop/stripe", "pass ls shop"},
	{&printSecret, "doppler", "secrets", "", "--only-names set delete upload notes", "doppler secrets get API_KEY --plain", "doppler secrets --only-names"},
	{&printSecret, "doppler", "configure get token", "", "", "doppler configure get token", "doppler configure set project shop"},
	{&printSecret, "infisical", "secrets|export", "", "set delete folders generate-example-env", "infisical export --env prod", "infisical secrets set A=1"},
	{&printSecret, "heroku", "config|auth:token|pg:credentials:url|redis:credentials", "", "", "heroku config -a shop", "heroku config:set A=1"},
	{&printSecret, "heroku netlify", "config:get|env:get *key*|*token*|*secret*|*pass*|*_url", "", "", "heroku config:get DATABASE_URL", "heroku config:get NODE_ENV"},
	{&printSecret, "netlify", "env:list", "--plain --json", "", "netlify env:list --plain", "netlify env:list"},
	{&printSecret, "railway", "variables|vars", "", "--set set delete", "railway variables --kv", "railway variables --set A=1"},
	{&printSecret, "fly flyctl", "auth token", "", "", "fly auth token", "fly auth whoami"},
	{&printSecret, "firebase", "functions:secrets:access|functions:config:get", "", "", "firebase functions:secrets:access KEY", "firebase functions:list"},
	{&printSecret, "gh glab", "auth status", "-t --show-token", "", "gh auth status --show-token", "glab auth status"},
	{&printSecret, "secret-tool keyring keyctl", "lookup|search|get|print|pipe", "", "", "secret-tool lookup service shop", "keyring set shop ann"},
	{&printSecret, "kwallet-query", "", "-r --read-password", "", "kwallet-query -r shop kdewallet", "kwallet-query -l kdewallet"},
	{&printSecret, "lpass keepassxc-cli rbw", "show|export|get", "", "-c --clip", "lpass show --password shop", "lpass ls"},
	{&printSecret, "bw bws", "list|secret items|list", "", "", "bw list items", "bw list folders"},
	{&printSecret, "op", "inject", "", "-o --out-file", "op inject -i config.tpl", "op inject -i config.tpl -o config.yml"},
	{&printSecret, "chamber berglas", "read|export|env|access", "", "", "chamber export shop", "chamber list shop"},
	{&printSecret, "dotenvx", "get|keypair", "", "", "dotenvx get", "dotenvx encrypt"},
	{&printSecret, "ansible-vault", "view", "", "", "ansible-vault view vault.yml", "ansible-vault encrypt vault.yml"},
	{&printSecret, "sops systemd-creds", "decrypt|cat", "", "-i --in-place --output", "sops decrypt secrets.enc.yaml", "sops encrypt a.yaml"},
	{&printSecret, "rails", "credentials:show|credentials:fetch|secrets:show|encrypted:show", "", "", "bin/rails credentials:show", "bin/rails credentials:edit"},
	{&printSecret, "dotnet", "user-secrets list", "", "", "dotnet user-secrets list", "dotnet user-secrets init"},
	{&printSecret, "pulumi", "", "--show-secrets", "", "pulumi config --show-secrets", "pulumi config"},
	{&printSecret, terraforms, "state pull", "", "", "terraform state pull", "terraform state show a.b"},
	{&printSecret, "vault bao", "print token", "", "", "vault print token", "vault token lookup"},
	{&printSecret, "bao", "… get|read", "", "", "bao kv get secret/prod", "bao status"},
	{&printSecret, "aws", "* get-login-password|get-session-token|batch-get-secret-value|get-authorization-token", "", "", "aws ecr get-login-password", "aws sts get-caller-identity"},
	{&printSecret, "aws-vault", "export", "", "", "aws-vault export prod", "aws-vault list"},
	{&printSecret, "gcloud", "… print-identity-token|print-refresh-token", "", "", "gcloud auth print-identity-token", "gcloud auth login"},
	{&printSecret, "az", "… keys|credential list|show", "", "ad", "az storage account keys list -n shop", "az storage account list"},
	{&printSecret, "oc", "whoami", "-t --show-token", "", "oc whoami -t", "oc whoami"},
	{&printSecret, kubectls, "view-secret", "", "", "kubectl view-secret db password", "kubectl describe secret db"},
	{&printSecret, "docker-credential-* git-credential-*", "get", "", "", "docker-credential-pass get", "docker-credential-pass list"},
	{&printSecret, "rclone", "config show|dump", "", "", "rclone config dump", "rclone config file"},
	{&printSecret, "gpg age", "… *secret*|*passw*|*credential*|*token*|*.env*", "-d --decrypt", "-o --output", "gpg -d secrets.gpg", "gpg -d photos.tar.gpg"},
	{&printSecret, "npm pnpm yarn", "config get *token|*_auth|*password", "", "", "npm config get //example.com/:_authToken", "npm config get registry"},
	{&printSecret, terraforms, "output *password*|*secret*|*token*|*private_key*", "", "", "terraform output -raw db_password", "terraform output -raw url"},
	{&printSecret, "wg", "showconf", "", "", "wg showconf wg0", "wg show"},
}

// storeUpkeep are the subcommands of pass and gopass that show no secret. Any other word is an entry's name.
const storeUpkeep = "ls list find search init insert add generate edit rm remove delete mv move rename cp copy git help version sync " +
	"config mounts recipients fsck setup clone completion history templates"

// asksForMadeUpHost reports whether a question to git's credential helpers is only about
// hosts that are kept for examples and tests, for which nobody has a real password.
func asksForMadeUpHost(question value) (madeUp bool) {
	for line := range strings.FieldsSeq(question.text) {
		key, address, _ := strings.Cut(line, "=")
		if !oneOf("host url", key) {
			continue
		}
		host, _, _ := strings.Cut(strings.ToLower(hostOf(address)), ":")
		if host != "" && !matchesOne("example.com example.org example.net *.example.com *.example *.test *.invalid", host) {
			return false
		}
		madeUp = true
	}
	return madeUp
}
