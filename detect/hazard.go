package detect

import (
	"slices"
	"strings"
)

// A hazard is a reason why a command is no check.
type hazard string

const (
	deploys   hazard = "changes infrastructure"
	publishes hazard = "releases a package"
	asks      hazard = "needs a terminal"
	watches   hazard = "never ends"
	fixes     hazard = "rewrites files"
)

// hazards match a command that has one of the tools, then one of the words, and
// none of unless. No tools, or no words, means any.
var hazards = []struct {
	kind                 hazard
	tools, words, unless string
	example, harmless    string
}{
	{deploys, "terraform tofu terragrunt", "apply destroy import test apply-all destroy-all", "", "terraform -chdir=infra apply", "terraform validate"},
	{deploys, "", "-auto-approve --auto-approve", "", "tf apply -auto-approve", "tf plan"},
	{deploys, "pulumi", "up update destroy", "", "pulumi up --yes", "pulumi preview"},
	{deploys, "cdk cdktf sam serverless sls sst", "deploy destroy remove delete sync bootstrap watch", "", "npx cdk deploy", "cdk synth"},
	{deploys, "kubectl oc", "apply create delete replace patch", "--dry-run", "kubectl apply -f k8s", "kubectl apply --dry-run=client -f k8s"},
	{deploys, "helm helmfile", "install upgrade uninstall delete rollback apply sync destroy", "--dry-run plugin", "helm upgrade app .", "helm lint ."},
	{deploys, "ansible-playbook", "", "--check --syntax-check", "ansible-playbook site.yml", "ansible-playbook --syntax-check site.yml"},
	{deploys, "aws", "deploy create-stack update-stack delete-stack", "", "aws cloudformation deploy", "aws cloudformation validate-template"},
	{deploys, "gcloud fly flyctl wrangler vercel netlify firebase", "deploy publish --prod", "--dry-run build", "wrangler deploy", "wrangler deploy --dry-run"},
	{publishes, "mvn mvnw", "deploy release:perform release:prepare", "", "./mvnw clean deploy", "./mvnw verify"},
	{publishes, "gradle gradlew npm pnpm yarn cargo deno lerna changeset", "publish", "--dry-run",
		"./gradlew publish", "deno publish --dry-run"},
	{publishes, "gem nuget rake", "push release", "", "dotnet nuget push a.nupkg", "rake test"},
	{publishes, "mix", "hex.publish", "--dry-run", "mix hex.publish", "mix release"},
	{asks, "docker podman", "-it -ti", "", "docker run -it php", "docker run -i php"},
	{watches, "gradle gradlew", "-t --continuous", "", "./gradlew -t test", "./gradlew test"},
	{watches, "dotnet mix", "watch test.watch", "", "dotnet watch test", "mix test"},
	{watches, "phpunit-watcher ibazel", "", "", "ibazel test //...", "bazel test //..."},
	{watches, "", "--watch --watchAll --watch-all --looponfail", "", "jest --watchAll", "jest --watchAll=false"},
	{watches, "tsc vitest mocha ava rollup webpack babel", "-w watch", "", "tsc -w", "jest -w 2"},
	{watches, "vitest", "dev --ui", "run", "vitest dev", "vitest run"},
	{watches, "cargo cypress playwright", "watch open --ui", "", "cargo watch -x test", "cypress run"},
	{watches, "nodemon watchexec ptw pytest-watch entr", "", "", "nodemon --exec mocha", "mocha"},
	{fixes, "", "--fix --write --fix-only --updateSnapshot --update-snapshots --snapshot-update", "", "eslint --fix .", "eslint --fix-dry-run ."},
	{fixes, "jest vitest", "-u --update", "", "jest -u", "python -u run.py"},
	{fixes, "gofmt gofumpt goimports prettier shfmt", "-w", "", "gofmt -s -w .", "gofmt -l ."},
	{fixes, "biome", "--apply --apply-unsafe", "", "biome check --apply .", "biome check ."},
	{fixes, "go golangci-lint", "fmt fix tidy", "-diff --diff -n", "go fmt ./...", "go mod tidy -diff"},
	{fixes, "cargo ruff terraform tofu deno dprint", "fmt format fix", "--check -check --diff", "cargo fmt", "cargo fmt -- --check"},
	{fixes, "rubocop", "-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all", "", "rubocop -A", "rubocop"},
	{fixes, "php-cs-fixer", "fix", "--dry-run", "vendor/bin/php-cs-fixer fix", "php-cs-fixer fix --dry-run"},
	{fixes, "pint phpcbf rector", "", "--test --dry-run", "pint --parallel", "pint --test"},
	{fixes, "mix dotnet", "format", "--check-formatted --verify-no-changes", "mix format", "dotnet format --verify-no-changes"},
	{fixes, "mvn mvnw gradle gradlew", "spotless:apply spotlessApply ktlintFormat", "",
		"./gradlew spotlessApply", "./gradlew spotlessCheck"},
	{fixes, "clang-format swift-format", "-i --in-place", "--dry-run", "clang-format -i a.c", "clang-format --dry-run a.c"},
	{fixes, "swiftformat", "", "--lint --dryrun", "swiftformat .", "swiftformat --lint ."},
	{fixes, "black isort rustfmt", "", "--check --check-only -c --diff --version", "uv run black .", "black --check ."},
}

// Deploys reports whether a shell command plainly changes infrastructure.
func Deploys(script string) bool {
	return slices.ContainsFunc(simpleCommands(script), func(command []string) bool { return hazardOf(command) == deploys })
}

// hazardOf returns "" for a command that is fit to be a check.
func hazardOf(command []string) hazard {
	if oneOf("echo printf which command", command[0]) {
		return ""
	}
	var words []string
	for _, word := range command {
		if word, value, _ := strings.Cut(word, "="); value != "false" {
			words = append(words, word)
		}
	}
	for i, word := range words {
		unknownTool := i > 0 && strings.ContainsAny(words[i-1], "$}")
		script := strings.TrimSuffix(base(word), ".sh")
		if unknownTool && deploysByName(word) || script != base(word) && deploysByName(script) && (i == 0 || oneOf("sh bash", words[0])) {
			return deploys
		}
	}
	has := func(words []string, list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return oneOf(list, word) })
	}
	tools := make([]string, len(words))
	for i, word := range words {
		tools[i], _, _ = strings.Cut(strings.ToLower(strings.Trim(base(word), "${}")), "@")
	}
	for _, h := range hazards {
		i := slices.IndexFunc(tools, func(tool string) bool { return h.tools == "" || oneOf(h.tools, tool) })
		if i >= 0 && !has(words[:i], "install add") && (h.words == "" || has(words[i+1:], h.words)) && !has(words[i:], h.unless) {
			return h.kind
		}
	}
	return ""
}

func deploysByName(name string) bool { return oneOf("apply deploy destroy", name) }

// oneOf reports whether a list, with spaces between its items, holds a word.
func oneOf(list, word string) bool {
	if word == "" || !strings.Contains(list, word) {
		return false
	}
	return slices.Contains(strings.Split(list, " "), word)
}

func endsCommand(r rune) bool { return r == ';' || r == '&' || r == '|' || r == '`' }

func endsWord(r rune) bool {
	return r == ' ' || r == '\t' || r == '\n' || r == '"' || r == '\'' || r == '(' || r == ')'
}

// simpleCommands splits a script roughly. It looks inside quotes, as in sh -c '…'.
func simpleCommands(script string) (commands [][]string) {
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(script, "\\\n", " "), "$(", " $")) {
		line, _, _ = strings.Cut(" "+strings.TrimLeft(line, " \t@-+"), " #")
		for part := range strings.FieldsFuncSeq(line, endsCommand) {
			if words := strings.FieldsFunc(part, endsWord); len(words) > 0 {
				commands = append(commands, words)
			}
		}
	}
	return commands
}
