package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"rein/internal/git"
)

// T is the part of testing.T and rapid.T that a Folder needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// A Folder is a place to run commands in, as one user.
type Folder struct {
	Dir string
	Env []string
	t   T
}

// NewRepo makes an empty repository, which is removed after the test. The
// options go to `git init`.
func NewRepo(t T, options ...string) Folder {
	t.Helper()
	root, err := os.MkdirTemp("", "rein-test-")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	env, err := Env(root, "ann")
	if err != nil {
		t.Fatalf("%v", err)
	}
	f := Folder{root, env, t}
	f.Git(append(append([]string{"init", "--quiet", "--template="}, options...), "repo")...)
	return f.In("repo")
}

// In returns another folder, relative to this one.
func (f Folder) In(dir string) Folder {
	f.Dir = filepath.Join(f.Dir, dir)
	return f
}

// Try runs git, and returns its output and whether it succeeded.
func (f Folder) Try(args ...string) (string, bool) {
	out, err := git.NewCommand(f.Dir, f.Env, args...).Line()
	return out, err == nil
}

// Git runs git and returns its output. A failure ends the test.
func (f Folder) Git(args ...string) string {
	f.t.Helper()
	out, err := git.NewCommand(f.Dir, f.Env, args...).Line()
	if err != nil {
		f.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Sh runs a shell script and returns its output. A failure ends the test.
func (f Folder) Sh(script string) string {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = f.Dir, f.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Write writes a file, and any folders above it.
func (f Folder) Write(name, content string) {
	f.t.Helper()
	file := filepath.Join(f.Dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		f.t.Fatalf("%v", err)
	}
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		f.t.Fatalf("%v", err)
	}
}

// Open opens the repository until the test ends.
func (f Folder) Open() *git.Repo {
	f.t.Helper()
	repo, err := git.OpenEnv(f.Dir, f.Env)
	if err != nil {
		f.t.Fatalf("%v", err)
	}
	f.t.Cleanup(repo.Close)
	return repo
}
