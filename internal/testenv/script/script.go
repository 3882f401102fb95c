// Package script gives script tests their environment, and the commands that testdata/script/README.md describes.
package script

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"rein/internal/testenv"
)

// shorthands are the steps that most scripts start with. Each runs real commands.
var shorthands = map[string]string{
	"project": `git init -q; rein init "$@"; git commit -qm 'Add rein'`,
	"server": `git init -q --bare "$WORK/server.git"; rein -C "$WORK/server.git" init
		git remote add origin "$WORK/server.git"; git push -qu origin HEAD`,
	"put":   `f=$1; shift; mkdir -p -- "$(dirname -- "$f")"; printf '%s\n' "$@" >"$f"; git add -- "$f"`,
	"save":  `rein review approve; git commit -qm "$1"`,
	"sneak": `git commit -q --no-verify -m "$1"`,
	"enlist": `rein trust add "$1@example.com" "$(HOME="$WORK/home/$1" XDG_CONFIG_HOME="$WORK/home/$1/.config" rein trust key)"
		rein review approve; git commit -qm "Trust $1"`,
	"audit": `a=$(mktemp -d); git init -q "$a"
		git -C "$a" fetch -q "$PWD" "$1:refs/heads/a" "$2:refs/heads/b" 'refs/notes/*:refs/notes/*'
		shift 2; rein -C "$a" verify a..b "$@"`,
	"edit":   `sed "s/^$2\$/$3/" "$1" >"$WORK/.edit"; cat "$WORK/.edit" >"$1"; git add -- "$1"`,
	"checks": `printf '%s\n' '[checks]' "$@" >.rein/config.toml; git add .rein`,
	"event": `printf '{"session_id":"%s","cwd":"%s","hook_event_name":"%s"%s}' "${SESSION:-one}" "$PWD" "$1" "${2:+,$2}" |
		rein hook "${CLIENT:-claude}"`,
	"step": `call() {
		printf '{"session_id":"%s","cwd":"%s","hook_event_name":"%s","tool_name":"Bash","tool_input":{"command":"sh %s.sh"}}' \
			"${SESSION:-one}" "$PWD" "$1" "$2" | rein hook "${CLIENT:-claude}"; }
		call PreToolUse "$1"; sleep 0.02; sh -ec "$2"; call PostToolUse "$1"; sleep 0.02`,
	"write": `printf '{"session_id":"%s","cwd":"%s","hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"%s"}}' \
			"${SESSION:-one}" "$PWD" "$1" | rein hook "${CLIENT:-claude}"
		echo "$2" >"$1"`,
	"holds": `test "$(cat "$1")" = "$(shift; printf '%s\n' "$@")" || { cat "$1"; exit 1; }`,
	"force": `git -C "$WORK/server.git" fetch -q "$PWD" "HEAD:refs/heads/${1:-main}"; git fetch -q`,
	"sh":    `eval "$*"`,
}

// Params runs the scripts in a folder.
func Params(dir string) testscript.Params {
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"as": as, "by": by, "land": land, "exits": Exits, "capture": capture, "model": playModel, "sent": sent,
		"forge": useForge, "refused": refused, "paste": paste, "mended": mended,
	}
	for name, script := range shorthands {
		commands[name] = func(ts *testscript.TestScript, neg bool, args []string) {
			if err := ts.Exec("sh", append([]string{"-ec", script, name}, args...)...); (err != nil) != neg {
				ts.Fatalf("%s: unexpected result: %v", name, err)
			}
		}
	}
	return testscript.Params{
		Dir: dir, Setup: setUp, Cmds: commands, Condition: holds, RequireExplicitExec: true, RequireUniqueNames: true,
	}
}

func setUp(e *testscript.Env) error {
	bin, _, _ := strings.Cut(e.Getenv("PATH"), string(os.PathListSeparator))
	env, err := testenv.Env(e.WorkDir, "ann", bin)
	env = append(env, "WORK="+e.WorkDir, "$=$")
	e.Values[stageKey{}] = &stage{}
	e.Values[forgeKey{}] = &scriptForge{}
	e.Values[refusalKey{}] = &refusal{}
	e.Vars, e.Cd = env, filepath.Join(e.WorkDir, "repo")
	return errors.Join(err, os.MkdirAll(e.Cd, 0o700))
}

// as NAME switches to another user's home, email and key.
func as(ts *testscript.TestScript, _ bool, args []string) {
	env, err := testenv.Env(ts.Getenv("WORK"), args[0])
	ts.Check(err)
	for _, v := range env {
		if name, value, _ := strings.Cut(v, "="); name != "PATH" {
			ts.Setenv(name, value)
		}
	}
	signInToForge(ts)
}

// by NAME PROGRAM ARGS runs one program as another user.
func by(ts *testscript.TestScript, neg bool, args []string) {
	defer as(ts, false, []string{filepath.Base(ts.Getenv("HOME"))})
	as(ts, false, args[:1])
	if err := ts.Exec(args[1], args[2:]...); (err != nil) != neg {
		ts.Fatalf("%s: unexpected result: %v", args[1], err)
	}
}

// land NAME has that user approve HEAD for main, and pushes it there.
func land(ts *testscript.TestScript, _ bool, args []string) {
	by(ts, false, []string{args[0], "rein", "review", "approve", "origin/main..HEAD"})
	ts.Check(ts.Exec("git", "push", "-q", "origin", "HEAD:main"))
}

// Exits is the command exits CODE PROGRAM ARGS. It runs a program that must exit with that code.
func Exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// capture NAME PROGRAM ARGS puts a program's output in a variable.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec(args[1], args[2:]...))
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// holds answers the conditions [quick], [exists:FILE] and [git:2.45], which is that version or a later one.
func holds(condition string) (bool, error) {
	if condition == "quick" {
		return testenv.IsQuick(), nil
	}
	if file, ok := strings.CutPrefix(condition, "exists:"); ok {
		_, err := os.Stat(file)
		return err == nil, nil
	}
	var want, have int
	if _, err := fmt.Sscanf(condition, "git:2.%d", &want); err != nil {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	out, err := exec.Command("git", "version").Output()
	if err != nil {
		return false, err
	}
	_, err = fmt.Sscanf(string(out), "git version 2.%d", &have)
	return err != nil || have >= want, nil
}
