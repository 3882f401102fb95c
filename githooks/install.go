// Package githooks installs rein's git hooks and answers them.
//
// A hook that was there before keeps running, ahead of rein, and Uninstall puts
// it back. So do lines that are added to rein's hooks. Where husky or lefthook
// owns the hooks, rein goes in through them.
package githooks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
	"rein/project"
)

// A Name is a git hook that rein answers.
type Name string

// The hooks.
const (
	PreCommit  Name = "pre-commit"
	CommitMsg  Name = "commit-msg"
	PrePush    Name = "pre-push"
	PreReceive Name = "pre-receive"

	postCheckout Name = "post-checkout"
)

var (
	clientNames = []Name{PreCommit, CommitMsg, PrePush}
	// A bare repository with linked worktrees holds both kinds.
	allNames = []Name{PreCommit, CommitMsg, PrePush, PreReceive, postCheckout}
)

func namesFor(repo *git.Repo) []Name {
	if repo.WorkTree == "" {
		return []Name{PreReceive}
	}
	return slices.Clone(clientNames)
}

// A site is one place where hooks can live.
type site interface {
	install(w writer, binary string) error
	remove(w writer) error
	runs(name Name) bool
	// chained returns the user's script that runs ahead of rein, or "".
	chained(name Name) string
	// vacancy returns a free path at which another tool's hook would run, or "".
	vacancy(name Name) string
	String() string
}

func siteOf(repo *git.Repo) (site, error) {
	f, setting := folderOf(repo), ""
	if !sameFolder(repo.HooksDir, f.dir) {
		var err error
		if setting, err = hooksSetting(repo); err != nil {
			return nil, err
		}
	}
	if h, ok := huskyAt(repo, setting); ok {
		return h, nil
	}
	if setting != "" || f.isEntangled() {
		return overlay{repo, setting}, nil
	}
	if l := (lefthook{f}); l.isInUse() {
		return l, nil
	}
	return f, nil
}

// An Installation says what Install or Uninstall did.
type Installation struct {
	Where  string   `json:"where"`
	Edited []string `json:"edited,omitempty"` // files of the work tree, to be committed
	Notes  []string `json:"notes,omitempty"`  // what became of the user's own hooks and lines
	// Own are the files that differ from HEAD, or did until Uninstall, by rein's line alone.
	Own []string `json:"-"`
}

// Install makes git run the binary from its hooks. It is safe to repeat.
func Install(repo *git.Repo, binary string) (done Installation, err error) {
	// Hooks that run at once may each try to mend.
	if err := os.MkdirAll(repo.StateDir(), 0o777); err != nil {
		return done, err
	}
	unlock, err := state.Lock(filepath.Join(repo.StateDir(), "hooks.lock"), 0o600)
	if err != nil {
		return done, err
	}
	defer unlock()
	s, err := siteOf(repo)
	if err != nil {
		return done, err
	}
	if binary, err = lasting(repo, binary); err != nil {
		return done, err
	}
	// Whatever the site, a hook manager that arrives later finds the wrapper.
	if err := errors.Join(writeDated(wrapperFile(repo), wrapper(binary)), repo.SetConfig(allowMissing, ""), unlinkWorktrees(repo)); err != nil {
		return done, err
	}
	done.Where = s.String()
	if err := s.install(writer{repo, &done}, binary); err != nil {
		return done, err
	}
	if repo.WorkTree != "" {
		if err := errors.Join(installStandby(repo, s, binary), addLFSHooks(repo, s, lfsHelpers())); err != nil {
			return done, err
		}
	}
	if h, ok := s.(husky); ok {
		done.Own = h.own()
	}
	if err := refreshHooksDir(repo); err != nil {
		return done, err
	}
	if missing := Missing(repo); len(missing) > 0 {
		return done, fmt.Errorf("git does not reach rein from %s; see what sets that folder with: git config --show-origin --get-all %s",
			filepath.Join(repo.HooksDir, string(missing[0])), hooksPath)
	}
	return done, nil
}

func refreshHooksDir(repo *git.Repo) (err error) {
	repo.HooksDir, err = repo.FindHooksDir()
	return err
}

// Uninstall removes rein's hooks from wherever they are, and restores what was
// there before.
func Uninstall(repo *git.Repo) (done Installation, err error) {
	current, err := siteOf(repo)
	if err != nil {
		return done, err
	}
	h, ok := current.(husky)
	if !ok {
		h = husky{repo, ".husky"}
	}
	done = Installation{Where: current.String(), Own: h.own()}
	if err := removeStandby(repo); err != nil {
		return done, err
	}
	w := writer{repo, &done}
	for _, s := range []site{h, lefthook{folderOf(repo)}, overlay{repo: repo}, folderOf(repo)} {
		if err := s.remove(w); err != nil {
			return done, err
		}
	}
	err = errors.Join(repo.SetConfig(allowMissing, ""), os.RemoveAll(wrapperFile(repo)), os.RemoveAll(filepath.Dir(keptBinary(repo))), refreshHooksDir(repo))
	if err == nil {
		err = w.handBackLFS()
	}
	return done, err
}

// Missing lists the hooks from which git would not reach rein.
func Missing(repo *git.Repo) []Name {
	if project.IsPrivate(repo) {
		return nil
	}
	s, err := siteOf(repo)
	if err != nil {
		return namesFor(repo)
	}
	return slices.DeleteFunc(namesFor(repo), s.runs)
}

// AreDisplaced reports a clone that has had rein's hooks, and where git no longer reaches them all.
// On git before 2.54, husky or lefthook can do that unnoticed, since no hook of rein's then runs.
func AreDisplaced(repo *git.Repo) bool {
	return disk.Exists(wrapperFile(repo)) && len(Missing(repo)) > 0
}

// Displaced is what to tell whoever works in such a clone.
const Displaced = "another tool has taken the place of rein's git hooks, so commits and pushes here are not gated; to mend that: rein init"

// FindsBinary reports whether the binary that the hooks were installed with is
// still there. Without it they depend on PATH, which a GUI client may not set.
func FindsBinary(repo *git.Repo) bool {
	if project.IsPrivate(repo) {
		return true
	}
	_, rest, _ := strings.Cut(contents(wrapperFile(repo)), "\nrein=")
	word, _, _ := strings.Cut(rest, "\nif ")
	if quoted, ok := strings.CutPrefix(word, "'"); ok {
		word = strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
	}
	return isExecutable(word)
}

// SwitchedOff names the variable that makes the hook manager skip rein, or "".
func SwitchedOff(repo *git.Repo) string {
	s, _ := siteOf(repo)
	var variable string
	switch s.(type) {
	case husky:
		variable = "HUSKY"
	case lefthook:
		variable = "LEFTHOOK"
	}
	if variable == "" || repo.Getenv(variable) != "0" {
		return ""
	}
	return variable
}
