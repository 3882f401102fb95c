package shell

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	hangGuard   = 15 * time.Second
	syntaxError = 2 // but 1 before bash 5
)

func options(dir string) Options {
	return Options{
		Dir: dir, Logs: filepath.Join(dir, "logs"), MaxOutput: 2000,
		Env:     []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIVEN=yes"},
		Secrets: func() []string { return []string{"hunter2", ""} },
	}
}

func newShell(t testing.TB) *Shell {
	s := New(options(t.TempDir()))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func run(t testing.TB, s *Shell, command string) Result {
	t.Helper()
	r, err := s.Run(context.Background(), command, hangGuard, nil)
	if err != nil || r.TimedOut {
		t.Fatalf("%s: %v\n%s", command, err, r)
	}
	return r
}

func expect(t *testing.T, s *Shell, command, want string) {
	t.Helper()
	if got := run(t, s, command).String(); got != want {
		t.Errorf("%s:\ngot  %q\nwant %q", command, got, want)
	}
}

// interrupt cancels a command once it has printed "ready".
func interrupt(t *testing.T, s *Shell, command string) Result {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	r, err := s.Run(ctx, command, hangGuard, func(chunk string) {
		if strings.Contains(chunk, "ready") {
			cancel()
		}
	})
	if err != nil || !r.Interrupted {
		t.Fatalf("%s: not interrupted: %v\n%s", command, err, r)
	}
	return r
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > hangGuard {
			t.Fatal("never true: ", what)
		}
	}
}

func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestCommands(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	for _, c := range []struct{ name, command, want string }{
		{"no output is said", "true", "(no output)"},
		{"a failure gives its code", "echo out; echo err >&2; false", "out\nerr\n[exit code: 1]"},
		{"a reader of stdin gets nothing", "cat; read x; echo $?", "1"},
		{"an address is no redirect", `echo "Ann <ann@example.com>"; cat`, "Ann <ann@example.com>"},
		{"there is no terminal to prompt on", "{ read x </dev/tty; } 2>/dev/null || echo none", "none"},
		{"programs are told not to prompt", "echo $PAGER $GIT_PAGER $TERM $GIT_TERMINAL_PROMPT $GIT_EDITOR $GIVEN", "cat cat dumb 0 true yes"},
		{"output is cleaned", `printf 'a\0b\377\033[31mc\033[0m\033]0;title\a\r\n1%%\r99%%\r\n'`, "ab\uFFFDc\n99%"},
		{"a secret is redacted across writes", "printf hun; sleep 0.02; printf ter2", "[redacted]"},
		{"children inherit no private descriptor", `bash -c 'for n in {3..10} 202; do if [ -e /dev/fd/$n ]; then echo $n; fi; done'`, "(no output)"},
		{"wait has nothing to wait for", "wait; jobs", "(no output)"},
		{"a killed child does not end the call", "sleep 0.2 & kill $!; wait 2>/dev/null; echo on", "on"},
		{"a heredoc is text", "cat <<'E'\n$x 'é'\nE", "$x 'é'"},
		{"reopening stdout loses nothing", "echo a; echo b >/dev/stderr; echo c", "a\nb\nc"},
		{"a command may start with a dash", "-x 2>/dev/null", "(no output)\n[exit code: 127]"},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, s, c.command, c.want) })
	}
}

const (
	setState = `mkdir 'a b'; cd 'a b'; export E=$'1\n2'; plain="it's"; list=(x 'y z'); unset GIVEN; umask 027
shopt -s extglob
f() { case $1 in +(a)) echo fn;; esac; }`
	showState = `echo "${PWD##*/}|$(/usr/bin/printenv E)|$plain|$(/usr/bin/printenv plain)|${list[1]}|${GIVEN-unset}|$(f aa)|$(umask)|$fresh"`
	wantState = "a b|1\n2|it's||y z|unset|fn|0027|"
)

func TestStateSurvives(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		command string
		exit    int
		fresh   string // what is left of a variable set in the same call
	}{
		{"true", 0, "1"}, {"exit 3", 3, "1"}, {"exec sh -c 'sleep 0.05; exit 4'", 4, ""},
		{"kill $$", 143, "1"}, {"kill -9 $$", 137, ""}, {"kill 0", 143, "1"},
		{"set -e", 0, "1"}, {"set -e; false; fresh=2", 1, "1"}, {"set -euo pipefail", 0, "1"},
		{"set -xv", 0, "1"}, {"set -x; exit", 0, "1"}, {"set -C; set -f; set -a", 0, "1"},
		{"exec >file 2>&1 </dev/zero", 0, "1"}, {"exec 3>a 4>b 9>c 10>d", 0, "1"},
		{"PATH=/nowhere; IFS=a", 0, "1"}, {"PATH=/nowhere; IFS=a; exit", 0, "1"},
		{"\necho 'open", syntaxError, "1"}, {"\necho $(open", syntaxError, "1"}, {"cat <<E\nopen", 0, "1"},
		{"break", 0, "1"}, {"continue", 0, "1"}, {"readonly r=1; exit", 0, "1"},
		{"read() { :; }; printf() { :; }; cd() { :; }; exit", 0, "1"},
		{"trap 'echo bye' EXIT; exit 5", 5, ""},
	} {
		t.Run(c.command, func(t *testing.T) {
			s := newShell(t)
			run(t, s, setState)
			if r := run(t, s, "fresh=1; "+c.command); r.Exit != c.exit && (c.exit != syntaxError || r.Exit != 1) || strings.Contains(r.Output, "declare") {
				t.Errorf("want exit code %d, got %s", c.exit, r)
			}
			expect(t, s, "false; "+showState, wantState+c.fresh)
			if filepath.Base(s.Dir()) != "a b" {
				t.Errorf("Dir is %s", s.Dir())
			}
		})
	}
}

func TestTimeoutKeepsState(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	run(t, s, setState)
	for _, command := range []string{"sleep 60; fresh=1", "while :; do :; done", "exec sleep 60"} {
		r, err := s.Run(context.Background(), command, 50*time.Millisecond, nil)
		if err != nil || !r.TimedOut || !strings.Contains(r.String(), "timed out") {
			t.Fatalf("%s: %v\n%s", command, err, r)
		}
		expect(t, s, showState, wantState)
	}
}

func TestInterruptionKeepsOutputAndState(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	r := interrupt(t, s, "v=1; env printf 'ready\\nhalf'; sleep 60")
	if !strings.HasPrefix(r.Output, "ready\nhalf") || !strings.Contains(r.String(), "interrupted") {
		t.Errorf("got %s", r)
	}
	expect(t, s, "echo $v", "1")
}

func TestDeletedFolder(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	top := s.Dir()
	if r := run(t, s, "mkdir -p a/b; cd a/b; rmdir ../b"); r.MovedTo != top+"/a" {
		t.Errorf("got %s", r)
	}
	expect(t, s, "pwd; rmdir ../a; mkdir "+quote(top+"/a"), top+"/a")
	expect(t, s, ": >f; rm f", "(no output)")
	if err := os.Remove(top + "/a"); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Run(context.Background(), "touch stray", hangGuard, nil); err == nil {
		t.Error("a command ran in a folder that it was not written for")
	}
	expect(t, s, "pwd; ls", top)
}

func TestLongOutputKeepsHeadAndTail(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	var live strings.Builder
	r, err := s.Run(context.Background(), "seq 20000; echo hunter2 LAST", hangGuard, func(c string) { live.WriteString(c) })
	if err != nil || len(r.Output) > 2000 || !strings.HasPrefix(r.Output, "1\n2\n") || !strings.HasSuffix(r.Output, "20000\n[redacted] LAST\n") {
		t.Fatalf("%v\n%s", err, r)
	}
	if whole := contents(r.Spill); whole != live.String() || strings.Count(whole, "\n") != 20001 || !strings.Contains(r.String(), r.Spill) {
		t.Errorf("the spill has %d bytes, the live output %d", len(whole), live.Len())
	}
	for path, want := range map[string]os.FileMode{r.Spill: 0o600, filepath.Dir(r.Spill): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestBinariesAndProgressBarsAreCappedByBytes(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	if r := run(t, s, `cat "$BASH"`); len(r.Output) > 2000 || r.Spill == "" || strings.ContainsAny(r.Output, "\x00\x1b") {
		t.Errorf("got %q", r.Output)
	}
	expect(t, s, `seq 100000 | tr '\n' '\r'`, "100000")
}

func TestLateOutputGoesToItsOwnLog(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	r := run(t, s, "mkfifo go done; (read <go; seq 50000; echo hunter2; echo >done) & echo bg")
	if r.Output != "bg\n" {
		t.Errorf("got %s", r)
	}
	expect(t, s, "echo >go; read <done; echo mine", "mine")
	eventually(t, "the late log is whole", func() bool { return strings.HasSuffix(contents(r.Late), "50000\n[redacted]\n") })
}

func TestChattyBackgroundChildDoesNotBlock(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	run(t, s, "while :; do echo log; done &")
	expect(t, s, "echo mine", "mine")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	for _, command := range []string{"echo \x00", strings.Repeat(" ", MaxCommand+1)} {
		if _, err := s.Run(context.Background(), command, hangGuard, nil); err == nil {
			t.Errorf("%.20q ran", command)
		}
	}
	_ = s.Close()
	if _, err := s.Start("true", false); err == nil {
		t.Error("a closed shell started a job")
	}
}

func BenchmarkTrue(b *testing.B) {
	s := newShell(b)
	run(b, s, "for n in {1..50}; do export VARIABLE_$n=value; done")
	for b.Loop() {
		run(b, s, "true")
	}
}
