package githooks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/git"
)

// Git LFS uploads content from a pre-push hook, which it installs in passing, and
// only where no other is in the way. When rein's is, LFS says nothing and installs
// none of its hooks. So rein uploads, and puts the other hooks in place.

// lfsHelpers are the hooks with which LFS keeps lockable files read-only.
func lfsHelpers() []Name { return []Name{postCheckout, "post-commit", "post-merge"} }

// usesLFS starts no process in a repository where LFS has never run, once the settings are read.
func usesLFS(repo *git.Repo) bool {
	store, _ := repo.Config("lfs.storage")
	if store = cmp.Or(store, "lfs"); !filepath.IsAbs(store) {
		store = filepath.Join(repo.CommonDir, store)
	}
	if !disk.IsFolder(store) {
		return false
	}
	if objects, _ := os.ReadDir(filepath.Join(store, "objects")); len(objects) > 0 {
		return true
	}
	return repo.TracksLFSFiles()
}

func findsLFS(repo *git.Repo) bool {
	_, err := exec.LookPath("git-lfs")
	return err == nil || repo.HasLFS()
}

// LacksLFS reports that the repository keeps content in Git LFS, and that program is not found.
func LacksLFS(repo *git.Repo) bool {
	filter, _ := repo.Config("filter.lfs.clean")
	return filter != "" && usesLFS(repo) && !findsLFS(repo)
}

func uploadsLFS(hook string) bool {
	for line := range strings.Lines(contents(hook)) {
		if strings.HasPrefix(line, `git lfs pre-push "$@"`) {
			return true
		}
	}
	return false
}

// isUploadedByOthers reports whether a hook that git runs beside rein calls LFS.
// In doubt it says no, as a second upload only finds that nothing is left to send.
func isUploadedByOthers(repo *git.Repo) bool {
	first := filepath.Join(repo.HooksDir, string(PrePush))
	if !isExecutable(first) {
		return false
	}
	if uploadsLFS(first) {
		return true
	}
	s, err := siteOf(repo)
	return err == nil && s.runs(PrePush) && uploadsLFS(s.chained(PrePush))
}

// UploadLFS sends the Git LFS content of a push, unless another hook does.
// args and input are those of the pre-push hook.
func UploadLFS(repo *git.Repo, args []string, input []byte, progress io.Writer) error {
	if !usesLFS(repo) || isUploadedByOthers(repo) {
		return nil
	}
	if LacksLFS(repo) {
		return &gate.Problem{Code: "lfs-missing", Summary: "git-lfs is not found, so this push would leave its Git LFS content behind; install it, or put it on PATH",
			Fixes: []gate.Fix{{Label: "if this clone has no more use for Git LFS", Command: "git config filter.lfs.clean ''"}}}
	}
	if !findsLFS(repo) {
		return nil
	}
	if err := repo.UploadLFS(args, input, progress); err != nil {
		return fmt.Errorf("the Git LFS content was not uploaded: %w", err)
	}
	if s, err := siteOf(repo); err == nil {
		_ = addLFSHooks(repo, s, lfsHelpers()) // no reason to stop a push; init reports a failure
	}
	return nil
}

// addLFSHooks has LFS write its hooks, and puts each where the site has room for it.
func addLFSHooks(repo *git.Repo, s site, names []Name) error {
	places := map[Name]string{}
	for _, name := range names {
		if place := s.vacancy(name); place != "" {
			places[name] = place
		}
	}
	if len(places) == 0 || repo.WorkTree == "" || !usesLFS(repo) || !findsLFS(repo) {
		return nil
	}
	scratch, err := os.MkdirTemp("", "rein-lfs-")
	if err != nil {
		return err
	}
	err = repo.WriteLFSHooks(scratch)
	for name, place := range places {
		if hook := contents(filepath.Join(scratch, string(name))); hook != "" {
			err = errors.Join(err, writeScript(place, hook))
		}
	}
	return errors.Join(err, os.RemoveAll(scratch))
}

// handBackLFS gives LFS its hooks once rein's are gone. Otherwise a push would upload
// nothing until LFS next happened to install them.
func (w writer) handBackLFS() error {
	if w.repo.WorkTree == "" || !usesLFS(w.repo) {
		return nil
	}
	s, err := siteOf(w.repo)
	if err != nil {
		return err
	}
	if err := addLFSHooks(w.repo, s, append(lfsHelpers(), PrePush)); err != nil {
		return err
	}
	first := filepath.Join(w.repo.HooksDir, string(PrePush))
	if !isGenerated(first) && !uploadsLFS(first) && !uploadsLFS(first+legacy) && !uploadsLFS(s.chained(PrePush)) {
		w.note("your pre-push hook does not upload Git LFS content, as rein's did; to see the lines to add, run: git lfs update --manual")
	}
	return nil
}
