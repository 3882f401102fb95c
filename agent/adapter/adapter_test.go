package adapter_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"rein/agent/adapter"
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
	for _, client := range []adapter.Client{adapter.Claude, adapter.Codex} {
		events, err := os.ReadFile("testdata/" + string(client) + ".jsonl")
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
			code := adapter.Run(client, bytes.NewReader(line), &stdout, &stderr)
			want := ""
			switch {
			case e.Name == "SessionStart":
				want = "rein gates this project"
			case e.Name == "PreToolUse" && slices.Contains([]string{"Edit", "Write", "NotebookEdit", "apply_patch"}, e.Tool):
				want, denied = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"`, denied+1
			}
			if code != 0 || stderr.Len() > 0 || !strings.HasPrefix(stdout.String(), want) || want == "" && stdout.Len() > 0 {
				t.Errorf("%s %s %s: exit code %d, output %q, errors %q", client, e.Name, e.Tool, code, &stdout, &stderr)
			}
		}
		if denied < 2 {
			t.Errorf("%s: only %d edits were tried", client, denied)
		}
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("boom") }

func TestFailureBlocks(t *testing.T) {
	var stdout, stderr strings.Builder
	if code := adapter.Run(adapter.Codex, panicking{}, &stdout, &stderr); code != 2 || !strings.Contains(stderr.String(), "boom") {
		t.Errorf("a panic gave exit code %d and %q", code, &stderr)
	}
	if code := adapter.Run(adapter.Codex, iotest.ErrReader(os.ErrClosed), &stdout, &stderr); code != 2 {
		t.Errorf("a read error gave exit code %d", code)
	}
}

func FuzzPatchedFiles(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a b.go\n+x\n*** Update File: c\n*** Move to: d\n*** End Patch", "e.go")
	f.Fuzz(func(t *testing.T, patch, name string) {
		if name = strings.TrimSpace(name); name == "" || strings.Contains(name, "\n") {
			return
		}
		// Nothing before a header can hide it.
		if files := adapter.PatchedFiles(patch + "\n*** Delete File: " + name + "\n"); !slices.Contains(files, name) {
			t.Errorf("%q is not among %q", name, files)
		}
	})
}
