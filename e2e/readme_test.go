package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rein/internal/testenv"
)

// withRein returns an empty repository that has the test's rein on PATH.
func withRein(t *testing.T) testenv.Folder {
	t.Helper()
	rein, err := exec.LookPath("rein")
	if err != nil {
		t.Fatal(err)
	}
	f := testenv.NewRepo(t)
	f.Env = testenv.Needs{Path: []string{filepath.Dir(rein)}}.Apply(f.Env)
	return f
}

// TestReadme types the README's session. Ids may differ, and a line of … stands for any lines.
func TestReadme(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	sessions := regexp.MustCompile("(?s)```console(.*?)\n```").FindAllStringSubmatch(strings.ReplaceAll(string(readme), "\r", ""), -1)
	if len(sessions) == 0 {
		t.Fatal("the README shows no session")
	}
	f, id := withRein(t), regexp.MustCompile(`\b[0-9a-f]{12}\b`)
	for _, session := range sessions {
		for _, step := range strings.Split(session[1], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			want := strings.ReplaceAll(id.ReplaceAllLiteralString(regexp.QuoteMeta(shown), id.String()), "…", "(?s:.*)")
			if strings.Contains(shown, "blocked") {
				command = "! " + command
			}
			if got := f.Sh(command); !regexp.MustCompile("^" + want + "$").MatchString(got) {
				t.Errorf("$ %s\n%s\nbut the README shows:\n%s", command, got, shown)
			}
		}
	}
}
