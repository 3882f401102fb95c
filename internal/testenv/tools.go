package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Skipper is the part of testing.T that Tool needs.
type Skipper interface {
	Helper()
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// Needs is what an environment built from nothing lacks to run some programs.
type Needs struct {
	Path []string // folders for PATH
	Vars []string // NAME=value
}

// Apply returns env with the variables set, and the folders ahead of its PATH.
func (n Needs) Apply(env []string) []string {
	env = append(slices.Clone(env), n.Vars...)
	for i, v := range env {
		if rest, ok := strings.CutPrefix(v, "PATH="); ok {
			env[i] = "PATH=" + strings.Join(append(slices.Clone(n.Path), rest), ":")
		}
	}
	return env
}

// Tool returns what a test needs to run the named programs. If one is missing
// it skips the test, or fails it when REIN_TEST_ALL_TOOLS=1.
//
// Where .ci/tools has run, python3 can import pytest. With jest, vitest or vite
// comes NODE_MODULES, a folder for a project's node_modules to link to.
func Tool(t Skipper, names ...string) Needs {
	t.Helper()
	var needs Needs
	for _, name := range names {
		if err := needs.add(name); err != nil && os.Getenv("REIN_TEST_ALL_TOOLS") == "1" {
			t.Fatalf("%s is missing: %v", name, err)
		} else if err != nil {
			t.Skipf("%s is missing: %v", name, err)
		}
	}
	return needs
}

func (n *Needs) add(name string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	tools := cmp.Or(os.Getenv("REIN_TOOLS"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "rein-tools"))
	modules := filepath.Join(tools, "node/node_modules")
	program, err := firstProgram(filepath.Join(tools, "python/bin", name), filepath.Join(tools, "runners/bin", name),
		filepath.Join(tools, "shells/bin", name), filepath.Join(tools, "testers/bin", name), filepath.Join(modules, ".bin", name),
		filepath.Join(tools, "js/node_modules/.bin", name), filepath.Join(tools, "cmake/bin", name), name)
	if err != nil {
		return err
	}
	var out []byte
	switch name {
	case "go":
		out, err = exec.Command(program, "env", "GOCACHE").Output()
		n.Vars = append(n.Vars, "GOCACHE="+strings.TrimSpace(string(out)), "GOTOOLCHAIN=local", "GOPROXY=off")
	case "python3":
		// A version manager's shim would look for its Pythons in the test's home.
		out, err = exec.Command(program, "-c", "import sys; print(sys.executable)").Output()
		program = strings.TrimSpace(string(out))
	case "cargo", "rustc":
		n.Vars = append(n.Vars, "RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")), "RUSTUP_AUTO_INSTALL=0", "CARGO_NET_OFFLINE=true")
	case "mocha":
		err = n.add("node")
	case "npm":
		n.Vars = append(n.Vars, "npm_config_update_notifier=false", "npm_config_offline=true")
		err = n.add("node")
	case "jest", "vitest", "vite":
		n.Vars = append(n.Vars, "NODE_MODULES="+modules)
		err = n.add("node")
	}
	// Env ends PATH with the system's folders. Ahead, they would hide the git under test.
	if dir := filepath.Dir(program); dir != "/usr/bin" && dir != "/bin" && !slices.Contains(n.Path, dir) {
		n.Path = append(n.Path, dir)
	}
	return err
}

func firstProgram(candidates ...string) (program string, err error) {
	for _, c := range candidates {
		if program, err = exec.LookPath(c); err == nil {
			break
		}
	}
	return program, err
}
