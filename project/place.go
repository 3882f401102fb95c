// Package project ties a work tree's parts together: its repository, policy, user,
// trail and definitions of done.
package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rein/gate"
	"rein/internal/config"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/trail/dod"
	"rein/trail/files"
)

// StoreDir is the private repository of a folder that has no other.
const StoreDir = gate.Dir + "/store"

// A Place is a work tree, as far as its files tell. Nothing about it starts a
// process, but for a branch's name in a repository that uses reftable.
type Place struct {
	Top     string
	GitDir  string
	Private bool // GitDir is the StoreDir
}

// Find returns the nearest work tree that holds the path, which need not exist.
// It pays no heed to GIT_DIR, which may be a stray one.
func Find(path string) (Place, bool) {
	for dir := path; ; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		info, err := os.Stat(dotGit)
		switch {
		case err == nil && !info.IsDir():
			return Place{dir, follow(dotGit, "gitdir: ", dotGit), false}, true
		case err == nil && disk.Exists(filepath.Join(dotGit, "HEAD")):
			return Place{dir, dotGit, false}, true
		case disk.Exists(filepath.Join(dir, StoreDir, "HEAD")):
			return Place{dir, filepath.Join(dir, StoreDir), true}, true
		case dir == filepath.Dir(dir):
			return Place{}, false
		}
	}
}

// follow returns the folder that a file names, relative to the file.
func follow(file, prefix, otherwise string) string {
	data, err := os.ReadFile(file)
	dir, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	switch {
	case err != nil || !ok:
		return otherwise
	case filepath.IsAbs(dir):
		return dir
	default:
		return filepath.Join(filepath.Dir(file), dir)
	}
}

// StateDir is git.Repo.StateDir.
func (p Place) StateDir() string { return filepath.Join(p.CommonDir(), "rein") }

// CommonDir is the part of git's folder that all worktrees share.
func (p Place) CommonDir() string { return follow(filepath.Join(p.GitDir, "commondir"), "", p.GitDir) }

// ReadFile reads one of rein's files in the work tree, and returns nil if there
// is none. A link that leads out of the work tree is an error.
func (p Place) ReadFile(name string) ([]byte, error) {
	data, err := config.Read(os.OpenInRoot(p.Top, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Policy returns the work tree's policy, or nil if it has none.
func (p Place) Policy() (*gate.Policy, error) {
	data, err := p.ReadFile(gate.PolicyFile)
	if data == nil || err != nil {
		return nil, err
	}
	policy, err := gate.ParsePolicy(data)
	if err != nil {
		return &policy, err
	}
	if err := p.TrailFiles(policy).CheckOwn(); err != nil {
		return &policy, &gate.ConfigError{File: gate.PolicyFile, Message: err.Error()}
	}
	return &policy, nil
}

// IsMerging reports whether a merge waits for its commit.
func (p Place) IsMerging() bool { return disk.Exists(filepath.Join(p.GitDir, "MERGE_HEAD")) }

// Branch returns the branch that is checked out or being rebased, or "HEAD".
func (p Place) Branch() string {
	for _, file := range []string{"HEAD", "rebase-merge/head-name", "rebase-apply/head-name"} {
		data, _ := os.ReadFile(filepath.Join(p.GitDir, file))
		ref := strings.TrimPrefix(strings.TrimSpace(string(data)), "ref: ")
		if ref == "refs/heads/.invalid" {
			ref = git.HeadRef(p.Top, p.env())
		}
		if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			return branch
		}
	}
	return "HEAD"
}

// TrailFiles returns the trail's folder.
func (p Place) TrailFiles(policy gate.Policy) files.Dir {
	return files.Dir{Top: p.Top, Name: string(policy.Trail.Dir)}
}

// Tasks returns the definitions of done, as seen from the current branch.
func (p Place) Tasks(policy gate.Policy) dod.Folder { return dod.In(p.TrailFiles(policy), p.Branch()) }

func (p Place) env() []string {
	env := git.CleanEnv(os.Environ())
	if p.Private {
		env = append(env, "GIT_DIR="+p.GitDir, "GIT_WORK_TREE="+p.Top)
	}
	return env
}

// NotIgnored returns those of the files that git does not ignore. This starts git.
func (p Place) NotIgnored(paths []string) ([]string, error) {
	return git.NotIgnored(p.Top, p.env(), paths)
}

// Open opens the place's repository. Close the project when done.
func (p Place) Open() (*Project, error) {
	repo, err := git.OpenEnv(p.Top, p.env())
	if err != nil {
		return nil, err
	}
	return Of(repo), nil
}
