package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"rein/internal/git"
)

// A way lists the git commands that leave HEAD on a branch's landing on main.
type way func(branch, subject string) [][]string

var ways = map[string]way{
	"merge": func(branch, subject string) [][]string {
		return [][]string{detach(mainRef), {"merge", "--no-ff", "--message", subject, branch}}
	},
	"rebase": func(branch, _ string) [][]string {
		return [][]string{detach(branch), {"rebase", mainRef}}
	},
	"squash": func(branch, subject string) [][]string {
		return [][]string{detach(mainRef), {"merge", "--squash", branch}, {"commit", "--allow-empty", "--message", subject}}
	},
}

func detach(at string) []string { return []string{"checkout", "--force", "--detach", at} }

// land returns the commit that would be main's new tip, or "" if git conflicts.
func (t *team) land(by way, branch git.ID, s step) (git.ID, error) {
	for _, args := range by(string(branch), s.pull.number) {
		if err := t.clone.at(s.Committed).git(args...).Run(); err != nil {
			return "", t.unlessConflict(err)
		}
	}
	return idOf(t.clone.git("rev-parse", "HEAD"))
}

// unlessConflict clears up after a conflict, and returns any other failure.
func (t *team) unlessConflict(failure error) error {
	if unmerged, err := t.clone.git("ls-files", "--unmerged").Output(); err != nil || len(unmerged) == 0 {
		return errors.Join(failure, err)
	}
	if git.Underway(filepath.Join(t.clone.dir, ".git")) == "rebase" {
		return t.clone.git("rebase", "--abort").Run()
	}
	return t.clone.git("reset", "--hard").Run()
}

// tamper amends the landing at HEAD with one more byte, if it can in a file that it changes.
func (t *team) tamper(when int64) (git.ID, error) {
	changed, err := t.clone.git("diff", "--name-only", "-z", mainRef, "HEAD").Output()
	if err != nil {
		return "", err
	}
	path := filepath.Join(t.clone.dir, "one-more-byte")
	for name := range strings.SplitSeq(string(changed), "\x00") {
		if info, err := os.Lstat(filepath.Join(t.clone.dir, name)); err == nil && info.Mode().IsRegular() {
			path = filepath.Join(t.clone.dir, name)
			break
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString("x")
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	if err := t.clone.git("add", "--force", "--", path).Run(); err != nil {
		return "", err
	}
	if err := t.clone.at(when).git("commit", "--amend", "--allow-empty", "--no-edit").Run(); err != nil {
		return "", err
	}
	return idOf(t.clone.git("rev-parse", "HEAD"))
}

// isMergeOf reports whether a landing has the tree of git's clean merge of the branch into main.
func (t *team) isMergeOf(landing, branch git.ID) (bool, error) {
	merged, err := t.clone.git("merge-tree", "--write-tree", mainRef, string(branch)).Line()
	if failure, ok := errors.AsType[*git.Error](err); ok && failure.Status == 1 {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	tree, err := t.clone.git("rev-parse", string(landing)+"^{tree}").Line()
	return tree == merged, err
}
