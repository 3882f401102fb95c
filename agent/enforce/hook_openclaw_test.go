package enforce_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"rein/agent/client/all"
	"rein/agent/enforce"
)

// Any call gets either a decision or a reason, never both and never neither.
func FuzzOpenClaw(f *testing.F) {
	home := f.TempDir()
	f.Setenv("HOME", home)
	f.Setenv("XDG_CONFIG_HOME", home+"/.config")
	for _, tool := range []string{"exec", "process", "read", "apply_patch", "message", "browser", "plugins", "a__b"} {
		f.Add(tool, `{"command":"ls","workdir":"a b","env":{"A":"'"},"hex":["0x0d"],"path":"@file:///a","input":"*** Add File: a"}`)
		f.Add(tool, `null`)
	}
	f.Fuzz(func(t *testing.T, tool, input string) {
		var stdout, stderr bytes.Buffer
		event := fmt.Sprintf(`{"event":"before","cwd":%q,"tool":%q,"input":%s}`, home, tool, input)
		code := enforce.Hook(all.Find("openclaw"), nil, strings.NewReader(event), &stdout, &stderr)
		var a struct{ Decision, Text string }
		decided := json.Unmarshal(stdout.Bytes(), &a) == nil && (a.Decision == "pass" || a.Decision == "block" && a.Text != "")
		if decided != (code == 0) || decided == (stderr.Len() > 0) {
			t.Fatalf("exit code %d, output %q, reason %q", code, &stdout, &stderr)
		}
	})
}
