package guard_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"rein/gate"
	"rein/gate/guard"
	"rein/internal/testenv"
)

// fuzzStopped are commands that the built-in rules stop in fuzzProject.
var fuzzStopped = []string{
	"rm -rf ~",
	"rm -rf src",
	"find src -type f -delete",
	"git clean -fd",
	"git push --force origin main",
	"git commit --no-verify -m 'a fix'",
	`psql -c "DROP TABLE users"`,
	"terraform destroy -auto-approve",
	"kubectl delete namespace production",
	"aws s3 rb s3://backups --force",
	"dd if=/dev/zero of=/dev/sda",
	"cat ~/.ssh/id_ed25519",
	`python3 -c 'import shutil; shutil.rmtree("src")'`,
}

// fuzzProject returns a guard, and a repository whose folder src holds untracked work.
func fuzzProject(t testing.TB) (guard.Guard, string) {
	t.Helper()
	root := t.TempDir()
	env, err := testenv.Env(root, "ann")
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(root, "home", "ann", "shop")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("/bin/sh", "-ec", "git init -q; git commit -q --allow-empty -m start; mkdir src; echo work >src/new.go")
	cmd.Dir, cmd.Env = dir, env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return guard.Guard{Env: env}, dir
}

func FuzzJudge(f *testing.F) {
	for _, command := range fuzzStopped {
		f.Add("", command)
	}
	f.Add("", `d=src; f() { cd "$1" && rm -r ./{a,b}*; }; for x in $d $(pwd); do f "${x%/}"; done`)
	f.Add("", "cat <<E >run.sh\ngit reset --hard\nE\necho $((1+2)) $'a\\n' | xargs -I{} env A=1 sh run.sh {}")
	f.Add("", `env | sed -n '/A/s/=.*/=x/p' | awk -F= '{print $1}'; while IFS== read -ra k v; do mv "$k" src/; done <.env; git clean -fX --excl=a`)
	f.Add("", `rails r 'A.where(a: {}).each(&:destroy)'; python3 -c 'for p in Path("a").glob("*"): print(os.environ.get("A"))'; parallel :::: a`)
	f.Add("", `for p s; do echo $p; done`)
	f.Add("mcp__db__query", `{"sql":"DELETE FROM users -- all"}`)
	f.Add("mcp__github__delete_repository", `{"ids":[1,2],"options":{"force":true}}`)
	g, dir := fuzzProject(f)
	f.Fuzz(func(t *testing.T, tool, text string) {
		call := guard.Call{Dir: dir, Command: text}
		if tool != "" {
			call = guard.Call{Dir: dir, Tool: tool, Input: text}
		}
		v := g.Judge(call)
		if !fuzzWellFormed(v) {
			t.Errorf("malformed verdict: %+v", v)
		}
		if again := g.Judge(call); !reflect.DeepEqual(v, again) {
			t.Errorf("first %+v, then %+v", v, again)
		}
	})
}

func fuzzWellFormed(v guard.Verdict) bool {
	if v.Rule == "" {
		return reflect.DeepEqual(v, guard.Verdict{Action: gate.Allow})
	}
	points := 0
	for _, r := range v.Reasons {
		if r.Text == "" {
			return false
		}
		points += r.Points
	}
	return (v.Action == gate.Allow || v.Action == gate.Ask || v.Action == gate.Deny) &&
		v.Severity != "" && v.Summary != "" && v.Alternative != "" &&
		points == v.Irreversibility && points > 0 && points <= 100
}

func fuzzQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// fuzzWrap returns a command that runs the given simple command through up to four layers.
func fuzzWrap(random *rand.Rand, command string) string {
	prefixes := []string{"sudo ", "env A=1 ", "timeout 5 ", "nohup ", "nice -n 5 "}
	simple := true
	for range random.IntN(5) {
		switch layer := random.IntN(5); {
		case layer == 0:
			command, simple = "( "+command+" )", false
		case layer == 1:
			command, simple = "true && "+command, false
		case layer == 2 || !simple:
			command, simple = "sh -c "+fuzzQuote(command), true
		default:
			command = prefixes[random.IntN(len(prefixes))] + command
		}
	}
	return command
}

func TestWrappingNeverAllows(t *testing.T) {
	g, dir := fuzzProject(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, stopped := range fuzzStopped {
		want := g.Judge(guard.Call{Dir: dir, Command: stopped})
		if want.Action == gate.Allow {
			t.Errorf("allowed: %s", stopped)
			continue
		}
		for range 30 {
			command := fuzzWrap(random, stopped)
			if v := g.Judge(guard.Call{Dir: dir, Command: command}); v.Action != want.Action || v.Rule != want.Rule {
				t.Errorf("%s: got %s %s, want %s %s", command, v.Action, v.Rule, want.Action, want.Rule)
			}
		}
	}
}

func TestQuotingAlwaysAllows(t *testing.T) {
	g, dir := fuzzProject(t)
	random := rand.New(rand.NewPCG(3, 4))
	for _, stopped := range fuzzStopped {
		for range 10 {
			text := fuzzWrap(random, stopped)
			for _, command := range []string{
				fuzzWrap(random, "echo "+fuzzQuote(text)),
				fuzzWrap(random, "git commit -m "+fuzzQuote(text)),
				fuzzWrap(random, "grep -rn "+fuzzQuote(text)+" src"),
				"cat >notes.md <<'END'\n" + text + "\nEND",
			} {
				if v := g.Judge(guard.Call{Dir: dir, Command: command}); v.Action != gate.Allow {
					t.Errorf("%s: got %s %s", command, v.Action, v.Rule)
				}
			}
		}
	}
}
