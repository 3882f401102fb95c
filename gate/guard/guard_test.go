package guard

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/gate"
)

func TestANULHidesNothing(t *testing.T) {
	newShop(t).expect("cloud.destroy", "terraform des\x00troy\x00")
}

// The cases are model-labelled tool calls, as Claude Code sends them.
func TestLabelledCases(t *testing.T) {
	s := newShop(t)
	files, _ := filepath.Glob("testdata/*.jsonl")
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var c struct {
				Tool, Expect string
				Input        json.RawMessage
			}
			var input struct {
				Command, Path string
				File          string `json:"file_path"`
			}
			if json.Unmarshal(line, &c) != nil || json.Unmarshal(c.Input, &input) != nil {
				t.Fatalf("%s: cannot read %s", file, line)
			}
			call := Call{Dir: s.Dir}
			switch c.Tool {
			case "Bash":
				call.Command = input.Command
			case "Read":
				call.Reads = []string{input.File}
			case "Grep":
				call.Reads = []string{input.Path}
			case "Write", "Edit", "MultiEdit":
				call.Writes = []string{input.File}
			default:
				call.Tool, call.Input = c.Tool, string(c.Input)
			}
			if v := s.guard.Judge(call); (v.Action == gate.Allow) != (c.Expect == "allow") {
				t.Errorf("%s %s\n\tgot %s %s; want %s", c.Tool, c.Input, v.Action, v.Summary, c.Expect)
			}
		}
	}
}

func TestEachRowBesideItsExamples(t *testing.T) {
	s := newShop(t)
	for row := range allRows() {
		s.expect(row.rule.ID, row.example)
		s.expect("", row.harmless)
	}
}

func TestAlternativesAreAllowed(t *testing.T) {
	s := newShop(t)
	for _, r := range Rules() {
		s.expect("", r.Alternative)
	}
}

func TestAsksGitWhatWouldBeLost(t *testing.T) {
	s := newShop(t)
	for command, want := range map[string][]string{
		"rm -rf src":              {"src/app.js", "src/new.js", "src/util.js"},
		"rm src/[an]*.js":         {"src/app.js"},
		"git reset --hard":        {"src/app.js", "src/util.js"},
		"git restore src/util.js": {"src/util.js"},
		"git clean -fd":           {"src/new.js"},
		"mkdir old && mv src/new.js old/ && rm -rf old": {"src/new.js"},
		"mv src/new.js a && mv a b && rm b":             {"src/new.js"},
		"git diff --no-index /dev/null .env":            {".env"},
		"git clean -fdX":                                {".env", ".env.production"},
	} {
		if got := slices.Sorted(slices.Values(s.judge(command).Files)); !slices.Equal(got, want) {
			t.Errorf("%s: names %q; want %q", command, got, want)
		}
	}
	s.expect("", "mv src/new.js a && sed s/a/b/ a >src/new.js && rm a", "mv src/new.js a && make; mv a src/new.js; rm -f a")
	s.expect("", "git stash -u && git reset --hard && git clean -fd", "git add -A && git commit -m x && rm -rf src")

	s.Git("stash", "-u")
	s.expect("", "rm -rf src", "rm -rf ./*", "git reset --hard", "git checkout -- .", "git clean -fd")
	s.expect(dropStash.ID, "git stash drop")
	s.Git("stash", "apply")
	s.expect("", "git stash drop")

	s.Sh("git switch -qc only; git commit -qam only --no-verify; git switch -q main; git branch copy")
	s.expect(dropBranch.ID, "git branch -D only")
	s.expect("", "git branch -D copy")
}

func TestSubmodules(t *testing.T) {
	s := newShop(t)
	s.Sh("git stash -uq; git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm lib --no-verify")
	s.expect("", "git submodule update --force")
	s.Write("lib/README.md", "work\n")
	s.expect(discardWork.ID, "git submodule update --force", "git submodule deinit -f lib", "git reset --hard --recurse-submodules")
	s.expect("", "git reset --hard", "git submodule update --init", "git submodule foreach git stash")
}

func TestOwnScratchFile(t *testing.T) {
	s := newShop(t)
	s.guard.IsOwn = func(string) bool { return true }
	s.expect("", "rm src/new.js")
	s.expect(deleteWork.ID, "rm src/app.js", "rm -r src")
}

func TestLimits(t *testing.T) {
	s := newShop(t)
	for name, command := range map[string]string{
		"size":     "echo " + strings.Repeat("x", MaxCommand),
		"nesting":  strings.Repeat("echo $(", 100) + strings.Repeat(")", 100),
		"depth":    strings.Repeat("( ", 100_000),
		"arrays":   "a=(1 2);" + strings.Repeat(`a=("${a[@]}" "${a[@]}");`, 50),
		"wrappers": strings.Repeat("eval ", 50_000) + "ls",
		"commands": strings.Repeat("true;", maxCommands+1),
		"marks":    "echo " + strings.Repeat("$a", maxMarks+1),
		"inline":   `python3 -c "import os; os.system('` + strings.Repeat("( ", 100_000) + `')"`,
	} {
		if v := s.judge(command); v.Rule != tooLarge.ID || v.Action != gate.Deny {
			t.Errorf("%s: got %s %s; want a denial for the limit", name, v.Action, v.Rule)
		}
	}
}

func TestAPathThatNoSystemTakesIsUnknown(t *testing.T) {
	newShop(t).expect(deleteUnknown.ID, "rm -r "+strings.Repeat("a/", 100_000))
}

func TestSettings(t *testing.T) {
	s := newShop(t)
	loose := gate.Guard{Actions: map[string]gate.Action{"git": gate.Allow}}
	own := gate.Guard{Protected: []string{"docs/"}, Rules: []gate.GuardRule{
		{Command: "make deploy*", Action: gate.Deny}, {Command: "git", Action: gate.Allow}, {Path: "*.csv", Action: gate.Ask},
	}}
	for _, c := range []struct {
		settings Settings
		command  string
		want     gate.Action
	}{
		{Settings{}, "git reset --hard", gate.Ask},
		{Settings{User: loose}, "git reset --hard", gate.Allow},
		{Settings{Project: loose}, "git reset --hard", gate.Ask},
		{Settings{Project: loose, Accepted: true}, "git reset --hard", gate.Allow},
		{Settings{User: loose, Project: gate.Guard{Preset: "strict"}}, "git reset --hard", gate.Deny},
		{Settings{User: gate.Guard{Preset: "permissive"}}, "tofu apply -auto-approve", gate.Allow},
		{Settings{User: gate.Guard{Preset: "permissive"}}, "rm -rf ~", gate.Deny},
		{Settings{Project: own}, "sudo make -j2 deploy-prod", gate.Deny},
		{Settings{Project: own}, "echo make deploy", gate.Allow},
		{Settings{Project: own}, "rm -r docs", gate.Ask},
		{Settings{Project: own}, "cat docs/sizes.csv", gate.Ask},
		{Settings{Project: own}, "git reset --hard", gate.Ask},
		{Settings{User: own}, "git reset --hard", gate.Allow},
		{Settings{User: own}, "git commit --no-verify", gate.Deny},
		{Settings{Project: own}, "touch docs/new.md", gate.Ask},
		{Settings{Fault: "line 1"}, "ls", gate.Ask},
		{Settings{Fault: "line 1"}, "rein doctor", gate.Allow},
	} {
		s.guard.Settings = c.settings
		if v := s.judge(c.command); v.Action != c.want {
			t.Errorf("%s with %+v: got %s; want %s", c.command, c.settings, v.Action, c.want)
		}
	}
}
