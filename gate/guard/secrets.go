package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
)

const (
	secretNames = ".env .env.* *.env .envrc .netrc _netrc .git-credentials .pgpass .pypirc .my.cnf .vault-token .htpasswd id_rsa id_dsa id_ecdsa id_ed25519 id_*_sk " +
		"*.p12 *.pfx *.jks *.keystore *.ppk *.key *key.pem credentials.json credentials.toml secrets.yml secrets.yaml secrets.json secrets.toml " +
		"service-account*.json serviceaccount*.json client_secret*.json *.tfstate"
	publicNames = "*example* *sample* *template* *.dist *.defaults *.schema *.pub *public* *.md *.js *.ts *.py *.go *.rb *.test *.tpl *.tmpl"

	homeSecrets = ".ssh .gnupg .aws .azure .kube .docker/config.json .npmrc .config/gh/hosts.yml .config/gcloud .config/hub .config/op .password-store " +
		".cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json .m2/settings.xml .s3cfg .boto .config/rclone/rclone.conf " +
		".claude/.credentials.json .codex/auth.json Library/Keychains .local/share/keyrings .mozilla/firefox .config/google-chrome .config/chromium"
	homePublic    = "*.pub .ssh/known_hosts* .ssh/config .ssh/authorized_keys .aws/config .kube/cache*"
	systemSecrets = "/etc/shadow* /etc/gshadow* /etc/master.passwd /private/etc/master.passwd /etc/ssl/private* /root/.ssh/id_* /run/secrets/* /var/run/secrets/*"
)

// An exposure is what a value would give away.
type exposure int

const (
	nothing     exposure = iota
	environment          // all variables: fine to look through, not to send away
	secret
)

var secretValue = value{text: unknown, exposes: secret}

func isSecretVariable(name string) bool {
	return matchesOne("*_TOKEN *_SECRET *SECRET_KEY *PASSWORD *API_KEY *_ACCESS_KEY *PRIVATE_KEY", name)
}

// consumes reports whether a program takes a secret on its input and shows none of it.
func consumes(c command) bool {
	return matchesOne("wc *sum md5 ssh-add", c.name) || keepsOnlyNames(c) || c.has("--password-stdin --with-token --with-api-key --data-file --stdin") ||
		oneOf("grep rg", c.name) && c.has("-q -c") || oneOf("secret secrets env", c.word(0)) || c.name == "kubectl" && oneOf("apply create", c.word(0))
}

// isSecretName goes by a file's name alone.
func isSecretName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return matchesOne(secretNames, name) && !matchesOne(publicNames, name) || globMatch("service-account*.json", name) || globMatch("ssh_host_*_key", name)
}

func (s *scope) isSecretPath(path string) bool {
	rel, inHome := under(s.home, path)
	if s.place != here {
		rel, inHome = under(s.homeOf(""), path)
	}
	if inHome && slices.ContainsFunc(strings.Fields(homeSecrets), func(dir string) bool { _, ok := under(dir, rel); return ok }) {
		return !matchesOne(homePublic, rel)
	}
	rel, inProject := under(s.project, path)
	fixture := inProject && (isArtifact(rel) || slices.ContainsFunc(strings.Split(filepath.Dir(rel), "/"), func(name string) bool {
		return oneOf("testdata fixtures __fixtures__", name)
	}))
	return isSecretName(path) && !fixture || matchesOne(systemSecrets, path) && !strings.HasSuffix(path, ".pub") || globMatch("/proc/*/environ", path)
}

func (s *scope) isSecret(v value) bool { return slices.ContainsFunc(s.matches(v), s.isSecretPath) }

// read judges a use of a file's content.
func (s *scope) read(v value) {
	paths := s.matches(v)
	if v.picks != nil && v.picks.picks == nil {
		paths = append(paths, v.picks.roots...)
	}
	for _, path := range paths {
		target := path
		if len(paths) < 100 {
			target = s.real(path)
		}
		allowed := s.applyOwn(func(r gate.GuardRule) bool { return s.pathMatches(r.Path, target, false) })
		if s.place == here {
			note(&s.facts.Reads, s.show(target))
		}
		switch _, written := s.files[path]; {
		case filepath.Base(target) == "signing_key" && filepath.Base(filepath.Dir(target)) == "rein", target == s.ownConfig:
			s.flag(readOwnKey, "")
		case strings.Contains(target+"/", "/rein/sign-ins/"):
			s.flag(readSignIns, "")
		case allowed || written && s.isMissing(path) || s.place == throwaway:
		case s.isSecretPath(path) || s.isSecretPath(target) || target == filepath.Dir(s.ownConfig):
			note(&s.facts.Secrets, s.show(path))
			s.flag(readSecret, "", s.show(path)).because("what a model has seen cannot be taken back", 10)
		}
	}
}

// printEnvironment returns what printing the named variables, or all, shows.
func (s *scope) printEnvironment(names []value) value {
	if len(names) > 0 {
		return joined(s.variable(names[0].text))
	}
	if s.secretsLoaded != "" {
		s.flag(readSecret, "", s.secretsLoaded)
	}
	return value{text: unknown, exposes: environment}
}

func isReader(program string) bool {
	return slices.ContainsFunc(readers, func(r reader) bool { return oneOf(r.programs, program) })
}

// A reader shows, copies or sends the files that it is given.
type reader struct {
	programs string
	valued   string // the flags that take a value that is no file to read
	patterns int    // leading operands that are not files, unless -e or -f stands in for them
	quiet    string // flags with which no content comes out
	lastOut  bool   // the last operand is the destination
}

var readers = []reader{
	{programs: "cat tac nl less more bat batcat view strings xxd od hexdump hd base64 base32 rev fold expand uniq paste column pr diff sdiff comm " +
		"gzip bzip2 xz zstd pbcopy xclip vim vi nano code iconv envsubst gpg age"},
	{programs: "head tail sort", valued: "-n -c -k -t -o"},
	{programs: "cut", valued: "-d -f -c"},
	{programs: "grep egrep fgrep rg ag ack", valued: "-e -f -A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --regexp", patterns: 1,
		quiet: "-q -c -l -L --quiet --count --files-with-matches --files"},
	{programs: "sed gsed", valued: "-e -f", patterns: 1, quiet: "-i --in-place"},
	{programs: "awk gawk mawk jq yq", valued: "-F -v -f", patterns: 1},
	{programs: "tar bsdtar", valued: "-f -C --exclude", quiet: "-x -t --extract --list"},
	{programs: "zip 7z", valued: "-x", patterns: 1},
	{programs: "cp scp rsync mv", valued: "-i -P -o -e -F --exclude --include", lastOut: true},
}

// readsOf judges the files that a command takes in.
func (s *scope) readsOf(c command) {
	if oneOf("curl wget http xh nc ncat socat", c.name) && max(c.stdin.exposes, joined(c.args).exposes) == environment {
		s.flag(printSecret, "it sends the environment away")
	}
	for _, file := range sentBy(c) {
		s.read(file)
	}
	for _, r := range readers {
		if !oneOf(r.programs, c.name) {
			continue
		}
		flags, files := c.parse(r.valued)
		if flags.has(r.quiet) || keepsOnlyNames(c) {
			return
		}
		if !flags.has("-e -f --regexp") {
			files = files[min(r.patterns, len(files)):]
		}
		if r.lastOut && len(files) > 0 {
			// A copy under another secret name, on this machine, exposes nothing.
			target := files[len(files)-1]
			if files = files[:len(files)-1]; !strings.Contains(target.text, ":") && s.isSecret(target) {
				files = slices.DeleteFunc(files, func(v value) bool {
					_, in := under(s.project, s.absolute(v.text))
					return in || !strings.Contains(target.text, ".env")
				})
			}
		}
		for _, file := range files {
			s.read(file)
		}
	}
}

// keepsOnlyNames knows the usual ways to list settings without their values.
func keepsOnlyNames(c command) bool {
	given := func(words string) bool {
		return slices.ContainsFunc(c.args, func(v value) bool { return matchesOne(words, v.text) })
	}
	return c.name == "cut" && joined(c.values("-f")).text == "1" && given("= -d=") ||
		c.name == "sed" && len(c.args) <= 2 && strings.HasPrefix(c.word(0), "s/=.*/") && !strings.ContainsAny(c.word(0), `&\;`)
}

// sentBy lists the files that a command names in the middle of a word, or uploads.
func sentBy(c command) (files []value) {
	for i, arg := range c.args {
		_, file, marked := strings.Cut(arg.text, "@")
		switch {
		case oneOf("curl http https xh", c.name) && marked && !strings.Contains(arg.text, "://"):
			file, _, _ = strings.Cut(file, ";")
			files = append(files, value{text: file})
		case c.name == "dd" && strings.HasPrefix(arg.text, "if="):
			files = append(files, value{text: arg.text[3:]})
		case c.name == "openssl" && c.word(i-1) == "-in" && !c.has("-pubout -noout"),
			c.name == "ssh-keygen" && c.has("-Y") && c.word(i-1) == "-f" && strings.Contains(arg.text, "/rein/"),
			c.name == "gh" && c.word(0) == "gist" && i > 1,
			oneOf("aws gsutil gcloud rclone", c.name) && oneOf("cp sync copy mv", c.word(i-1)):
			files = append(files, arg)
		}
	}
	switch c.name {
	case "curl":
		return append(files, c.values("-T --upload-file")...)
	case "wget":
		return c.values("--post-file --body-file")
	default:
		return files
	}
}
