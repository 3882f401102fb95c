//go:build integration && linux

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// costsFewRequests does the same work with and without rein, and counts the agent's model requests. Under rein
// the agent knows nothing in advance: it types the commands that its briefing gave it. It still runs the tests by itself.
func costsFewRequests(t *testing.T, _ *desk, c client) {
	for _, work := range []struct {
		name      string
		newFiles  []string
		isRefused bool // the reviewer rejects the first version
		mostExtra int
	}{
		{"a one-line fix", nil, false, 1},
		{"a feature", []string{"greet_test.sh"}, false, 1},
		{"a feature that is rejected once", []string{"greet_test.sh"}, true, 3},
	} {
		without := countRequests(t, c, work.newFiles, false, false)
		with := countRequests(t, c, work.newFiles, true, work.isRefused)
		t.Logf("%s: %d requests without rein, and %d with it", work.name, without, with)
		if with-without > work.mostExtra {
			t.Errorf("%s costs %d more requests, want at most %d", work.name, with-without, work.mostExtra)
		}
	}
}

func countRequests(t *testing.T, c client, newFiles []string, underRein, isRefused bool) int {
	d := newDesk(t)
	d.Write("greet.sh", "echo hello\n")
	d.Write("Makefile", "test:\n\tsh greet.sh\n")
	d.Sh("git add .; git commit -qm Start")
	if underRein {
		d.adopt("--agents " + c.name)
		d.writeHome(".config/rein/config.toml", "[reviewer]\nuse = 'command'\ncommand = 'cat >/dev/null; cat ~/verdict'\n")
		d.writeHome("verdict", approval)
	}
	v := d.start(c)
	briefing, file := v.heard.Text, filepath.Join(d.Dir, "greet.sh")
	told := func(pattern string) string {
		command := regexp.MustCompile(pattern).FindString(briefing)
		if command == "" {
			t.Fatalf("no %s in the briefing:\n%s", pattern, briefing)
		}
		blanks := strings.NewReplacer("TITLE", "Greet", "WHAT WILL BE TRUE", "It is kind", "COMMAND", "grep -q welcome greet.sh")
		return blanks.Replace(command)
	}
	commit := `git commit -a -m "MESSAGE"`
	v.reply(c.read(file))
	if underRein {
		v.run(0, told(`rein dod new "TITLE" --criterion "[^"]*"`))
		commit = told(`rein commit [^"]*"MESSAGE"`)
	}
	lacks(t, v.reply(c.create(file, greeting)), "blocked")
	for _, name := range newFiles {
		v.reply(c.create(filepath.Join(d.Dir, name), "sh greet.sh | grep -q welcome"))
		commit = "git add " + name + " && " + commit
	}
	v.run(0, "make test")
	if isRefused {
		d.writeHome("verdict", `{"verdict":"reject","findings":[{"blocking":true,"category":"requirements","title":"Too short",`+
			`"file":"greet.sh","line":1,"expected":"a name","observed":"none","evidence":"line 1"}]}`)
		has(t, v.run(1, commit), "Too short", "rein commit -a -m MESSAGE")
		d.writeHome("verdict", approval)
		v.reply(c.create(file, greeting+" home"))
	}
	v.run(0, commit)
	v.end()
	has(t, d.Git("log", "-1", "--format=%s"), "MESSAGE")
	if underRein {
		d.Sh("rein verify HEAD~..HEAD")
	}
	return len(d.models[c.name].Requests())
}
