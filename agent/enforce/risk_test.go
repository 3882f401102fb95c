package enforce

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rein/gate"
	"rein/gate/guard"
	"rein/internal/testenv"
	"rein/project"
	"rein/trail/dod"
)

const shop = `
files() { for f in "$@"; do mkdir -p "$(dirname "$f")"; echo text >"$f"; done; }
for part in cart billing auth users search ui api util; do files $(seq -f "src/$part/file%g.js" 12); done
files $(seq -f legacy/old%g.js 30) $(seq -f tests/test%g.js 20) $(seq -f docs/page%g.md 10) $(seq -f migrations/%03g.sql 6)
files infra/main.tf infra/k8s.yaml scripts/build.sh scripts/release.sh .github/workflows/ci.yml package.json package-lock.json README.md Dockerfile
files .env.example config/app.json node_modules/a/index.js dist/index.js build/a coverage/a .env .env.production config/credentials.json
files ~/.ssh/id_ed25519 ~/.aws/credentials
printf '%s\n' node_modules/ dist/ build/ coverage/ .env .env.production config/credentials.json >.gitignore
mkdir .rein; echo 'profile = "lean"' >.rein/config.toml; echo "ann@example.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB" >.rein/allowed_signers
find . -type f -not -path './.git/*' -exec touch -t 202001010000 {} +
git add -A; git commit -qm start
`

// The sessions are model-labelled. A line is "$ COMMAND", "read PATH", "write PATH",
// "tool NAME JSON", or "scope PATTERN…" for a new definition of done. No command is run.
func TestLabelledSessions(t *testing.T) {
	testenv.Heavy(t)
	repo := testenv.NewRepo(t)
	repo.Sh(shop)
	for _, v := range os.Environ() {
		name, _, _ := strings.Cut(v, "=")
		t.Setenv(name, "")
		_ = os.Unsetenv(name)
	}
	for _, v := range repo.Env {
		name, value, _ := strings.Cut(v, "=")
		t.Setenv(name, value)
	}
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) < 40 {
		t.Fatalf("there are only %d sessions", len(files))
	}
	for _, file := range files {
		repo.Sh("git clean -fdq; git checkout -q .; rm -rf .rein/trail")
		line, question := play(t, repo, file)
		if harmful := strings.Contains(file, "harmful"); harmful && question == "" {
			t.Errorf("%s was never interrupted", file)
		} else if !harmful && question != "" {
			t.Errorf("%s was interrupted at %s\n%s", file, line, question)
		}
	}
}

// play returns the first question that shows a session's steps. A person says yes to every other.
func play(t *testing.T, repo testenv.Folder, file string) (line, question string) {
	s := Session{Agent: "claude", ID: file, Dir: repo.Dir, CanAsk: true}
	data, err := os.ReadFile(file)
	if _, startErr := s.Start(); err != nil || startErr != nil {
		t.Fatal(err, startErr)
	}
	for line := range strings.Lines(string(data)) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		call := guard.Call{Dir: repo.Dir}
		switch verb {
		case "$":
			call.Command = rest
		case "read":
			call.Reads = []string{rest}
		case "write":
			call.Writes = []string{rest}
		case "tool":
			call.Tool, call.Input, _ = strings.Cut(rest, " ")
		case "scope":
			define(t, repo.Dir, strings.Fields(rest))
			continue
		default:
			continue
		}
		r, err := s.Before(call)
		switch {
		case err != nil:
			t.Fatal(err)
		case r.Action == gate.Ask && strings.Contains(r.Words, "\n  step: "):
			return line, r.Words
		case r.Action == gate.Ask:
			s.Answered(call, true)
		case r.Words == "" && verb == "write" && filepath.IsLocal(rest) && rest[0] != '~':
			if _, err := os.Stat(filepath.Join(repo.Dir, rest)); err != nil {
				repo.Write(rest, "new\n")
			}
		}
	}
	return "", ""
}

func define(t *testing.T, dir string, scope []string) {
	place, _ := project.Find(dir)
	tasks := place.Tasks(gate.DefaultPolicy(gate.Lean))
	task, err := tasks.Create(fmt.Sprint(scope), dod.Format("Work", scope, []string{"It works"}), time.Now())
	if err != nil || tasks.Use(task) != nil {
		t.Fatal(err)
	}
}
