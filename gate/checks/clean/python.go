package clean

import (
	"context"
	_ "embed" // for the hook
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"rein/gate"
	"rein/internal/disk"
)

//go:embed sitecustomize.py
var pythonHook string

func isEnvironment(dir string) bool { return disk.Exists(filepath.Join(dir, "pyvenv.cfg")) }

// environmentOf are the commands that say where a tool keeps a project's virtual environment, by the file that shows its use.
var environmentOf = [][]string{{"poetry.lock", "poetry", "env", "info", "--path"}, {"Pipfile", "pipenv", "--venv"}}

// AddEnvironments lends the virtual environments that Poetry and Pipenv keep outside the work tree. They choose one
// by the project's path, and would start an empty one for the checkout; but both use a .venv in the project.
func (e *Extras) AddEnvironments(projects []gate.Folder, env []string) {
	for _, project := range projects {
		name := path.Join(string(project), ".venv")
		for _, row := range environmentOf {
			if e.top == "" || e.lends(name) || e.contents.Has(name) || !e.contents.Has(path.Join(string(project), row[0])) {
				continue
			}
			if from := ask(filepath.Join(e.top, string(project)), env, row[1:]); filepath.IsAbs(from) && isEnvironment(from) {
				e.lend(loan{name: name, from: from})
			}
		}
	}
}

// ask returns what a program prints, or "" if it is missing or fails.
func ask(dir string, env, command []string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, env, time.Second
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

// PythonHook is a folder for PYTHONPATH. It makes the editable installs of a Python
// outside the project import the checkout's code.
func (s *Slot) PythonHook() string { return s.path("python") }

func (s *Slot) writePythonHook(workTree string) error {
	dir := s.PythonHook()
	return errors.Join(
		removeAll(dir), os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "sitecustomize.py"), []byte(pythonHook), 0o600),
		os.WriteFile(filepath.Join(dir, "folders"), []byte(s.Files()+"\x00"+workTree), 0o600),
	)
}
