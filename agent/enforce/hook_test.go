package enforce_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"rein/agent/client/all"
	"rein/agent/enforce"
	"rein/internal/testenv"
)

// project makes a repository with a policy, and makes its environment this process's.
func project(t *testing.T) testenv.Folder {
	f := testenv.NewRepo(t)
	f.Write(".rein/config.toml", "")
	f.Sh(`ssh-keygen -q -t ed25519 -N '' -f ../key; echo "ann@example.com $(cat ../key.pub)" >.rein/allowed_signers; git add .; git commit -qm Start`)
	for _, v := range f.Env {
		name, value, _ := strings.Cut(v, "=")
		t.Setenv(name, value)
	}
	return f
}

// The events in testdata were captured from the real clients.
func TestCapturedEvents(t *testing.T) {
	for _, c := range all.WithHooks() {
		events, err := os.ReadFile("testdata/" + c.ID + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		f, denied := project(t), 0
		for line := range bytes.Lines(bytes.ReplaceAll(events, []byte(`"/repo`), []byte(`"`+f.Dir))) {
			var e struct {
				Name string `json:"hook_event_name"`
				Tool string `json:"tool_name"`
			}
			if err := json.Unmarshal(line, &e); err != nil {
				t.Fatal(err)
			}
			var stdout, stderr strings.Builder
			code := enforce.Hook(c, bytes.NewReader(line), &stdout, &stderr)
			want := ""
			switch {
			case e.Name == "SessionStart":
				want = "rein gates this project"
			case e.Name == "PreToolUse" && slices.Contains([]string{"Edit", "Write", "NotebookEdit", "apply_patch", "edit", "write"}, e.Tool):
				want, denied = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"`, denied+1
			}
			if code != 0 || stderr.Len() > 0 || !strings.HasPrefix(stdout.String(), want) || want == "" && stdout.Len() > 0 {
				t.Errorf("%s %s %s: exit code %d, output %q, errors %q", c.ID, e.Name, e.Tool, code, &stdout, &stderr)
			}
		}
		if denied < 2 {
			t.Errorf("%s: only %d edits were tried", c.ID, denied)
		}
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("boom") }

func TestFailureBlocks(t *testing.T) {
	var stdout, stderr strings.Builder
	if code := enforce.Hook(all.Find("codex"), panicking{}, &stdout, &stderr); code != 2 || !strings.Contains(stderr.String(), "boom") {
		t.Errorf("a panic gave exit code %d and %q", code, &stderr)
	}
	if code := enforce.Hook(all.Find("codex"), iotest.ErrReader(os.ErrClosed), &stdout, &stderr); code != 2 {
		t.Errorf("a read error gave exit code %d", code)
	}
}
