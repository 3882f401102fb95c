package script

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"rein/internal/testenv"
	"rein/internal/testenv/forge"
)

// A scriptForge holds a script's forge, once it has one.
type scriptForge struct{ *forge.Server }

type forgeKey struct{}

// forgeArgs are the arguments after a forge command's verb. One that is left out is empty.
type forgeArgs struct {
	ts   *testscript.TestScript
	args []string
}

func (a forgeArgs) word(i int) string {
	if i >= len(a.args) {
		return ""
	}
	return a.args[i]
}

func (a forgeArgs) rest(i int) string { return strings.Join(a.args[min(i, len(a.args)):], " ") }

func (a forgeArgs) number(i int) int {
	n, err := strconv.Atoi(cmp.Or(a.word(i), "0"))
	a.ts.Check(err)
	return n
}

func (a forgeArgs) duration(i int, fallback string) time.Duration {
	d, err := time.ParseDuration(cmp.Or(a.word(i), fallback))
	a.ts.Check(err)
	return d
}

func (a forgeArgs) line(i int) forge.Line {
	path, number, _ := strings.Cut(a.word(i), ":")
	n, err := strconv.Atoi(number)
	a.ts.Check(err)
	return forge.Line{Path: path, Number: max(n, -n), IsRemoved: n < 0}
}

func (a forgeArgs) repository(name string) string {
	return filepath.Join(a.ts.Getenv("WORK"), name+".git")
}

func (a forgeArgs) print(out string, err error) error {
	_, _ = fmt.Fprint(a.ts.Stdout(), out)
	return err
}

// forge VERB ARGS acts on the script's forge.
func useForge(ts *testscript.TestScript, neg bool, args []string) {
	f, a := ts.Value(forgeKey{}).(*scriptForge), forgeArgs{ts, args[1:]}
	switch {
	case args[0] == "start":
		f.start(a)
	case f.Server == nil:
		ts.Fatalf("run `forge start` first")
	default:
		if err := f.do(args[0], a); (err != nil) != neg {
			ts.Fatalf("forge %s: unexpected result: %v", args[0], err)
		}
	}
}

func (f *scriptForge) start(a forgeArgs) {
	if _, err := os.Stat(a.repository("server")); err != nil {
		const create = `git init -q --bare "$0"; git remote add origin "$0"; git push -qu origin HEAD`
		a.ts.Check(a.ts.Exec("sh", "-ec", create, a.repository("server")))
	}
	env, err := testenv.Env(a.ts.Getenv("WORK"), "forge")
	a.ts.Check(err)
	f.Server, err = forge.Start(forge.Kind(cmp.Or(a.word(0), "gitea")), a.repository("server"), env)
	a.ts.Check(err)
	a.ts.Defer(f.Close)
	a.ts.Setenv("FORGE", f.URL)
	signInToForge(a.ts)
}

// signInToForge gives the present user their token and, unless they have one, a [forge] section in their settings.
func signInToForge(ts *testscript.TestScript) {
	f, _ := ts.Value(forgeKey{}).(*scriptForge)
	if f == nil || f.Server == nil {
		return
	}
	ts.Setenv("REIN_FORGE_TOKEN", f.Token(filepath.Base(ts.Getenv("HOME"))))
	file := filepath.Join(ts.Getenv("XDG_CONFIG_HOME"), "rein", "config.toml")
	if settings, _ := os.ReadFile(file); !strings.Contains(string(settings), "[forge]") {
		ts.Check(os.MkdirAll(filepath.Dir(file), 0o700))
		ts.Check(os.WriteFile(file, append(settings, "\n"+f.Settings()...), 0o600))
	}
}

func (f *scriptForge) do(verb string, a forgeArgs) error {
	switch verb {
	case "fork":
		return a.ts.Exec("git", "clone", "-q", "--bare", a.repository("server"), a.repository(a.word(0)))
	case "open":
		proposal := forge.Proposal{Author: a.word(0), Source: a.word(1), Target: a.word(2), Title: a.rest(3)}
		if owner, branch, isFork := strings.Cut(proposal.Source, ":"); isFork {
			proposal.Fork, proposal.Source = a.repository(owner), branch
		}
		number, err := f.Open(proposal)
		return a.print(fmt.Sprintln(number), err)
	case "retarget":
		return f.Retarget(a.number(0), a.word(1))
	case "merge":
		return f.Merge(a.number(0), cmp.Or(a.word(1), "merge"), a.word(2))
	case "close":
		return f.ClosePull(a.number(0))
	case "approve":
		return f.Approve(a.number(0), a.word(1), a.rest(2))
	case "reject":
		return f.Reject(a.number(0), a.word(1), a.rest(2))
	case "dismiss":
		return f.Dismiss(a.number(0), a.word(1))
	case "drift":
		return f.Drift(a.number(0))
	case "comment":
		return f.Comment(a.number(0), a.word(1), a.line(2), a.rest(3))
	case "resolve":
		return f.Resolve(a.number(0), a.line(1))
	case "account":
		return a.print(fmt.Sprintln(f.Register(a.word(0))), nil)
	case "rename":
		return f.Rename(a.word(0), a.word(1))
	case "status", "job":
		return f.SetStatus(a.word(0), forge.Status{Name: a.word(1), State: a.word(2), Description: a.rest(3), IsJob: verb == "job"})
	case "statuses":
		return a.print(f.Statuses(a.word(0)))
	case "reviews":
		return a.print(f.Reviews(a.number(0)))
	case "requests":
		return a.print(strings.Join(append(f.Requests(), ""), "\n"), nil)
	case "wait":
		return f.Wait(a.duration(0, "5m"))
	case "hurry":
		return f.Hurry()
	case "fail":
		f.Misbehave(forge.Trouble{Status: cmp.Or(a.number(0), http.StatusInternalServerError), Count: a.number(1), Match: a.rest(2)})
	case "limit":
		f.Misbehave(forge.Trouble{Limit: a.duration(0, "1h"), Count: a.number(1), Match: a.rest(2)})
	case "down", "up":
		f.Misbehave(forge.Trouble{IsDown: verb == "down"})
	default:
		a.ts.Fatalf("forge has no command %q", verb)
	}
	return nil
}
