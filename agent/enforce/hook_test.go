package enforce_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"rein/agent/client"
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

// The events in testdata were captured from the real clients. Cursor's follow its documentation.
func TestCapturedEvents(t *testing.T) {
	for _, c := range all.WithHooks() {
		replay(t, c, c)
		if c.Borrows != nil {
			replay(t, c, all.Find(c.Borrows.From))
		}
	}
}

// replay sends a client's events to a hook, in a project that has no definition of done.
func replay(t *testing.T, c, hooked *client.Description) {
	events, err := os.ReadFile("testdata/" + c.ID + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	edits := strings.Fields("Edit Write NotebookEdit Delete apply_patch edit write write_file replace")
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
		code := enforce.Hook(hooked, nil, bytes.NewReader(line), &stdout, &stderr)
		isRight := stdout.Len() == 0
		switch {
		case strings.EqualFold(e.Name, "SessionStart"):
			isRight = strings.Contains(stdout.String(), "rein gates this project") &&
				json.Valid([]byte(stdout.String())) == c.Hooks.OnlyJSON
		case e.Name == dialects[c.ID].before && slices.Contains(edits, e.Tool):
			isRight = strings.HasPrefix(stdout.String(), dialects[c.ID].denial) && strings.Contains(stdout.String(), "dod-missing")
			denied++
		}
		if code != 0 || stderr.Len() > 0 || !isRight {
			t.Errorf("%s to %s, %s %s: exit code %d, output %q, errors %q", c.ID, hooked.ID, e.Name, e.Tool, code, &stdout, &stderr)
		}
	}
	if denied < 2 {
		t.Errorf("%s: only %d edits were tried", c.ID, denied)
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("boom") }

func TestFailureBlocks(t *testing.T) {
	var stdout, stderr strings.Builder
	code := enforce.Hook(all.Find("codex"), nil, panicking{}, &stdout, &stderr)
	if code != 2 || !strings.Contains(stderr.String(), "boom") {
		t.Errorf("a panic gave exit code %d and %q", code, &stderr)
	}
	if code := enforce.Hook(all.Find("codex"), nil, iotest.ErrReader(os.ErrClosed), &stdout, &stderr); code != 2 {
		t.Errorf("a read error gave exit code %d", code)
	}
}
