//go:build integration && linux

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testenv"
	"rein/internal/testenv/model"
)

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.%q]
trust_level = "trusted"
`

// A desk is one developer's machine: a home, an empty repository, rein, and both
// clients, each with a scripted model of its own.
type desk struct {
	testenv.Folder
	t         *testing.T
	home, bin string
	models    map[string]*model.Server // by client
}

func newDesk(t *testing.T) *desk {
	// Codex's sandbox may write anywhere in /tmp, which would hide what it forbids.
	root, err := os.MkdirTemp("/var/tmp", "rein-test-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	d := &desk{Folder: testenv.NewRepo(t), t: t, home: filepath.Join(root, "home/ann"), bin: filepath.Join(root, "bin")}
	d.Dir = root
	d.Env, err = testenv.Env(root, "ann", d.bin)
	must(t, err)
	d.Sh(`mkdir bin; git init -q repo`)
	d.Folder = d.In("repo")

	programs := filepath.Join(os.Getenv("REIN_TOOLS"), "clients/node_modules/.bin")
	for _, name := range []string{"rein", "node", filepath.Join(programs, "claude"), filepath.Join(programs, "codex")} {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Fatalf("%v; run: . .ci/tools", err)
		}
		must(t, os.Symlink(program, filepath.Join(d.bin, filepath.Base(name))))
	}
	d.models = map[string]*model.Server{claude.name: model.Start(), codex.name: model.Start()}
	for _, m := range d.models {
		t.Cleanup(m.Close)
	}
	tmp := filepath.Join(root, ".tmp")
	d.Env = append(d.Env, "SHELL=/bin/bash", "SCRIPTED_KEY=made-up", "ANTHROPIC_API_KEY=made-up", "ANTHROPIC_BASE_URL="+d.models[claude.name].URL,
		"CLAUDE_CODE_TMPDIR="+tmp, "XDG_RUNTIME_DIR="+tmp, "CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	home := d.In("../home/ann")
	home.Write(".codex/config.toml", fmt.Sprintf(codexConfig, d.models[codex.name].URL, d.Dir))
	// Codex runs commands in a login shell, where the system's profile resets PATH.
	home.Sh(`echo "export PATH='$PATH'" >.bash_profile`)
	return d
}

// adopt sets rein up as a person would.
func (d *desk) adopt(initOptions string) {
	d.t.Helper()
	d.Sh("rein init " + initOptions + "; git commit -qm 'Add rein'")
	d.trustHooks()
}

// trustHooks records what a person does when Codex says "Hooks need review".
// Without that it skips every hook, so one that must not run would prove nothing.
func (d *desk) trustHooks() {
	d.t.Helper()
	if !d.exists(filepath.Join(d.bin, codex.name)) {
		return
	}
	server := exec.CommandContext(d.t.Context(), filepath.Join(d.bin, codex.name), "app-server")
	server.Dir, server.Env = d.Dir, d.Env
	in, errIn := server.StdinPipe()
	out, errOut := server.StdoutPipe()
	must(d.t, errors.Join(errIn, errOut, server.Start()))
	_, err := io.WriteString(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{}}
`)
	must(d.t, err)
	var answer struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash, TrustStatus string }
			}
		}
	}
	for answers := json.NewDecoder(out); answer.ID != 2; {
		must(d.t, answers.Decode(&answer))
	}
	must(d.t, errors.Join(in.Close(), server.Wait()))
	for _, folder := range answer.Result.Data {
		for _, hook := range folder.Hooks {
			if hook.TrustStatus == "trusted" {
				continue
			}
			// A plugin's hook has a second hash, of the plugin's content.
			definition, content, ofPlugin := strings.Cut(hook.CurrentHash, "/")
			table := fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q", hook.Key, definition)
			if ofPlugin {
				table += fmt.Sprintf("\ntrusted_content_hash = %q", content)
			}
			d.configureCodex(table)
		}
	}
}

// configureCodex adds a table to the user's settings.
func (d *desk) configureCodex(table string) {
	d.t.Helper()
	file := filepath.Join(d.home, ".codex/config.toml")
	old, err := os.ReadFile(file)
	must(d.t, err)
	must(d.t, os.WriteFile(file, fmt.Appendf(old, "\n%s\n", table), 0o600))
}

func (d *desk) exists(file string) bool {
	if !filepath.IsAbs(file) {
		file = filepath.Join(d.Dir, file)
	}
	_, err := os.Lstat(file)
	return err == nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("no %q in:\n%s", want, text)
		}
	}
}

func lacks(t *testing.T, text, unwanted string) {
	t.Helper()
	if strings.Contains(text, unwanted) {
		t.Fatalf("%q in:\n%s", unwanted, text)
	}
}
