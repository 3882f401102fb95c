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

// A desk is one developer's machine: a home, an empty repository, rein, Claude Code
// and Codex. Each client has a scripted model of its own.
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

	d.link("rein")
	d.link(filepath.Join(os.Getenv("REIN_TOOLS"), "node24/bin/node"))
	d.Env = append(d.Env, "SHELL=/bin/bash", "XDG_RUNTIME_DIR="+filepath.Join(root, ".tmp"))
	// Some clients run commands in a login shell, where the system's profile resets PATH.
	d.In("../home/ann").Sh(`echo "export PATH='$PATH'" >.bash_profile`)
	d.models = map[string]*model.Server{}
	d.install(claude)
	d.install(codex)
	return d
}

// link puts a program on the desk's PATH.
func (d *desk) link(name string) {
	d.t.Helper()
	program, err := exec.LookPath(name)
	if err != nil {
		d.t.Fatalf("%v; run: . .ci/tools", err)
	}
	must(d.t, os.Symlink(program, filepath.Join(d.bin, filepath.Base(name))))
}

// install gives the desk a client, unless it has that one.
func (d *desk) install(c client) {
	d.t.Helper()
	if d.models[c.name] != nil {
		return
	}
	d.link(filepath.Join(os.Getenv("REIN_TOOLS"), c.tool, "node_modules/.bin", c.name))
	server := model.Start()
	d.t.Cleanup(server.Close)
	d.models[c.name] = server
	c.connect(d, server.URL)
}

// writeHome writes a file in the user's home.
func (d *desk) writeHome(name, text string) { d.Write("../home/ann/"+name, text) }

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
