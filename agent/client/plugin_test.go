package client_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/agent/client"
	"rein/agent/client/all"
)

func pluginHooks(t *testing.T) map[string][]client.Group {
	var file struct{ Hooks map[string][]client.Group }
	data, err := os.ReadFile("../../plugin/hooks/hooks.json")
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Hooks
}

func TestPluginHasTheSameHooks(t *testing.T) {
	plugin := pluginHooks(t)
	for event, h := range all.Find("claude").RequiredGroups() {
		got := plugin[event][0]
		if got.Hooks[0].Command = h.Hooks[0].Command; got.Matcher != h.Matcher || got.Hooks[0] != h.Hooks[0] {
			t.Errorf("%s: got %v, want %v", event, got, h)
		}
	}
}

func TestPluginStartsReinOnce(t *testing.T) {
	root, _ := filepath.Abs("../../plugin")
	const policy, binary, trust = "project/.rein/config.toml", client.LinkDir + "/rein", ".codex/config.toml"
	for _, c := range []*client.Description{all.Find("claude"), all.Find("codex")} {
		for _, row := range []struct {
			name, event string
			files       []string
			connected   bool
			code        int
			want        string
		}{
			{"rein answers", "PreToolUse", []string{policy, binary}, false, 2, "ran hook " + c.ID},
			{"the settings answer", "PreToolUse", []string{policy, binary, trust}, true, 0, ""},
			{"the settings are untrusted", "PreToolUse", []string{policy, binary}, c.ID == "codex", 2, "ran"},
			{"no binary", "PreToolUse", []string{policy}, false, 2, "binary-missing"},
			{"no binary and no policy", "PreToolUse", nil, false, 0, ""},
			{"a crash at a prompt", "UserPromptSubmit", []string{policy, binary}, false, 0, "ran hook " + c.ID},
			{"the settings take the prompt", "UserPromptSubmit", []string{policy, binary, trust}, true, 0, ""},
			{"no binary at Stop", "Stop", []string{policy}, false, 0, ""},
			{"a crash at Stop", "Stop", []string{policy, binary}, false, 0, "ran"},
		} {
			home, _ := filepath.EvalSymlinks(t.TempDir())
			top := filepath.Join(home, "project")
			for _, name := range append(row.files, "project/.git", "project/sub/file") {
				file, content := filepath.Join(home, name), "#!/bin/sh\necho ran \"$@\"; exit 2\n"
				if name == trust {
					content = `[hooks.state."` + top + `/.codex/hooks.json:pre_tool_use:0:0"]`
					content += "\n" + strings.Replace(content, "pre_tool_use", "user_prompt_submit", 1)
				}
				_ = os.MkdirAll(filepath.Dir(file), 0o700)
				if err := os.WriteFile(file, []byte(content), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			if row.connected {
				if _, err := c.Install(top); err != nil {
					t.Fatal(err)
				}
			}
			sh := exec.Command("/bin/sh", "-c", pluginHooks(t)[row.event][0].Hooks[0].Command)
			sh.Dir, sh.Env = filepath.Join(top, "sub"), []string{"HOME=" + home, "PATH=/usr/bin:/bin", "CLAUDE_PLUGIN_ROOT=" + root, "CLAUDE_PROJECT_DIR=" + top}
			if c.ID == "codex" {
				sh.Env[3] = "PLUGIN_ROOT=" + root
			}
			out, _ := sh.CombinedOutput()
			if code := sh.ProcessState.ExitCode(); code != row.code || !strings.Contains(string(out), row.want) || row.want == "" && len(out) > 0 {
				t.Errorf("%s, %s: exit code %d, %q", c.ID, row.name, code, out)
			}
		}
	}
}
