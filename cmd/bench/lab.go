package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"rein/internal/testenv"
)

// A lab is a folder with the programs under test, a user and their repositories.
type lab struct {
	root, bin string
	source    string // the repository whose history every project starts with, or "" for a generated one
	model     string // the URL of one that answers at once
	env       []string
	projects  map[shape]*project
}

// peers are the programs that rows may need, besides git.
var peers = []string{"lefthook", "cc-safety-net", "pi", "difit", "chromium"}

func newLab(root, source string) (*lab, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	l := &lab{root: root, source: source, bin: filepath.Join(root, "bin"), projects: map[shape]*project{}}
	if err := os.RemoveAll(l.bin); err != nil {
		return nil, err
	}
	build := exec.Command("go", "build", "-tags", "urfave_cli_no_docs", "-o", l.bin+"/", "rein", "rein/cmd/bench/empty")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cannot build the programs: %w\n%s", err, out)
	}
	for _, name := range append([]string{"git", "node"}, peers...) { // three peers run on node
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(l.bin, name)); err != nil {
				return nil, err
			}
		}
	}
	l.env, err = testenv.Env(root, people[0], l.bin)
	l.model = instantModel().URL
	l.env = append(l.env, "MODEL="+l.model, "SOURCE="+source)
	return l, err
}

func (l *lab) has(program string) bool {
	_, err := os.Stat(filepath.Join(l.bin, program))
	return err == nil
}

func (l *lab) describe() (string, error) {
	script := "git version"
	for _, name := range peers {
		if l.has(name) {
			script += fmt.Sprintf("; echo %s $(%[1]s --version 2>&1 | grep -o '[0-9][0-9]*[.][0-9.]*' | head -n 1)", name)
		}
	}
	versions, err := l.sh(l.root, script)
	return fmt.Sprintf("Medians on %s/%s with %d cores, %s. Memory is that of the largest process.",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), strings.ReplaceAll(versions, "\n", ", ")), err
}

// sh runs a script that is not timed.
func (l *lab) sh(dir, script string) (string, error) {
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, l.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out)), nil
}
