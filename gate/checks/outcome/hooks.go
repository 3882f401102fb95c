package outcome

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/state"
	"rein/internal/text"
)

// The hooks are loaded into Node and Python, and report the tests of the runners whose output has no names.
var (
	//go:embed hooks/node.cjs
	nodeHook string
	//go:embed hooks/python.py
	pythonHook string
	//go:embed hooks/sitecustomize.py
	pythonLoader string
)

// pytestNames has pytest list its tests at the end, for when a wrapper has replaced PYTHONPATH. The hook takes it back.
const pytestNames = "-rfEpxX"

func (c *Capture) hookFolder() string { return filepath.Join(c.temp, "hooked") }

// installHooks changes the environment only for the languages that the tree has.
func (c *Capture) installHooks() error {
	hasNode, hasPython := c.hasFile("package.json", ".js", ".cjs", ".mjs", ".ts"), c.hasFile(".py")
	if !hasNode && !hasPython {
		return nil
	}
	// The hooks outlast the run, since a daemon that it starts may keep the variables that name them.
	// Coverage tools leave out what is in a folder called node_modules.
	version := sha256.Sum256([]byte(nodeHook + pythonHook + pythonLoader))
	folder := filepath.Join(c.setup.StateDir, fmt.Sprintf("hooks-%.6x", version), "node_modules")
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.Mkdir(c.hookFolder(), 0o700)); err != nil {
		return err
	}
	for name, source := range map[string]string{"node.cjs": nodeHook, "python.py.txt": pythonHook, "sitecustomize.py": pythonLoader} {
		if held, _ := os.ReadFile(filepath.Join(folder, name)); string(held) != source {
			if err := state.Write(filepath.Join(folder, name), []byte(source), 0o600); err != nil {
				return err
			}
		}
	}
	c.set("REIN_REPORTS", c.hookFolder())
	if hasNode {
		option := `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(folder, "node.cjs")) + `"`
		c.set("NODE_OPTIONS", strings.TrimSpace(option+" "+getenv(c.Env, "NODE_OPTIONS")))
		if err := c.keepNodeOption(option); err != nil {
			return err
		}
	}
	if hasPython {
		c.set("PYTHONPATH", strings.TrimSuffix(folder+":"+getenv(c.Env, "PYTHONPATH"), ":"))
		c.set("PYTEST_ADDOPTS", strings.TrimSpace(pytestNames+" "+getenv(c.Env, "PYTEST_ADDOPTS")))
	}
	return nil
}

// keepNodeOption serves scripts such as "NODE_OPTIONS=--experimental-vm-modules jest", which would drop the hook.
// Where the project has one, a node ahead on PATH puts the option back.
func (c *Capture) keepNodeOption(option string) error {
	replaces := strings.Contains(c.setup.Command, "NODE_OPTIONS") || slices.ContainsFunc(c.setup.Files, func(file string) bool {
		if name := path.Base(file); name != "package.json" && name != "Makefile" {
			return false
		}
		content, _ := os.ReadFile(filepath.Join(c.setup.Root, file))
		return bytes.Contains(content, []byte("NODE_OPTIONS"))
	})
	if !replaces {
		return nil
	}
	for _, folder := range filepath.SplitList(getenv(c.Env, "PATH")) {
		if node, err := exec.LookPath(folder + "/node"); err == nil {
			bin := filepath.Join(c.temp, "bin")
			c.set("PATH", bin+":"+getenv(c.Env, "PATH"))
			script := fmt.Sprintf("#!/bin/sh\n[ -z \"$REIN_REPORTS\" ] || export NODE_OPTIONS=%s\" $NODE_OPTIONS\"\nexec %s \"$@\"\n",
				text.Shell(option), text.Shell(node))
			return errors.Join(os.Mkdir(bin, 0o700), os.WriteFile(filepath.Join(bin, "node"), []byte(script), 0o700))
		}
	}
	return nil
}

// hookReports returns the files in the order in which their runs started.
func (c *Capture) hookReports() (files []string) {
	entries, _ := os.ReadDir(c.hookFolder())
	for _, e := range entries {
		if e.Type().IsRegular() {
			files = append(files, filepath.Join(c.hookFolder(), e.Name()))
		}
	}
	return files
}

// readHookReport reads lines of JSON: the runner, then its tests, then an end if the run came to one.
//
//	{"runner":"jest"}
//	{"group":"/src/a.test.js","name":"sums/adds","result":"pass"}
//	{"end":true}
func readHookReport(source io.Reader) (r run, err error) {
	for decoder := json.NewDecoder(source); !r.isNamed; {
		var line struct {
			Test
			Runner string `json:"runner"`
			End    bool   `json:"end"`
		}
		if err := decoder.Decode(&line); err != nil {
			return r, err
		}
		switch line.Result {
		case Passed, Failed, Skipped:
			r.add(line.Test)
			r.Counts = r.plus(line.Result.counts())
		default:
			r.runner, r.isNamed = r.runner+line.Runner, line.End
		}
	}
	return r, nil
}
