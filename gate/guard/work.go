package guard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/git"
)

// A work is what git would lose of one work tree. Git is asked once, when first needed.
type work struct {
	top  string
	env  []string
	repo *git.Repo

	asked bool
	err   error
	git.Uncommitted
	// What earlier commands of the same call have done.
	added, stashed, applied bool
	// later holds each stash or commit that will have taken the changes to tracked
	// files, as whether it takes the untracked files too.
	later []bool
}

// workAt returns the work tree that holds a path, or nil.
func (j *judge) workAt(path string) *work {
	top := workTreeOf(path)
	if top == "" {
		return nil
	}
	if j.repos[top] == nil {
		j.repos[top] = &work{top: top, env: git.CleanEnv(j.Env)}
	}
	return j.repos[top]
}

func (w *work) load() error {
	if !w.asked {
		w.asked = true
		w.Uncommitted, w.err = git.ListUncommitted(w.top, w.env)
	}
	for _, untracked := range w.later {
		if w.Staged, w.Unstaged = nil, nil; untracked {
			w.Untracked = nil
		}
	}
	return w.err
}

// open is for the rare questions that a status does not answer. It returns nil if
// the repository cannot be read.
func (w *work) open() *git.Repo {
	if w.repo == nil {
		w.repo, _ = git.OpenEnv(w.top, w.env)
	}
	return w.repo
}

func (w *work) close() {
	if w.repo != nil {
		w.repo.Close()
	}
}

// untracked lists the untracked files that are somebody's work.
func (w *work) untracked() []string {
	return slices.DeleteFunc(slices.Clone(w.Untracked), func(file string) bool {
		top, _, inFolder := strings.Cut(file, "/")
		return isArtifact(file) || inFolder && isOutput(top) && top != "tmp" && top != "cache"
	})
}

func (w *work) tracked() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Staged, w.Unstaged))))
}

// precious lists the ignored files that no build makes again.
func (w *work) precious() []string {
	return slices.DeleteFunc(slices.Clone(w.Ignored), func(file string) bool {
		return !isSecretName(file) && !matchesOne("*.tfstate", file) || isArtifact(file)
	})
}

// trail lists the ignored files of rein's in the project. No record brings back an open
// definition of done, a hand-written note or a session.
func (w *work) trail() []string {
	return slices.DeleteFunc(slices.Clone(w.Ignored), func(file string) bool {
		return !strings.HasPrefix(file, ".rein/") || strings.HasSuffix(file, "/.gitignore")
	})
}

// unversioned lists a few of the files at a path where there is no git to keep them.
func unversioned(path string, picked func(string) bool) (files []string) {
	seen := 0
	_ = filepath.WalkDir(path, func(file string, d fs.DirEntry, err error) error {
		seen++
		switch rel, _ := filepath.Rel(filepath.Dir(path), file); {
		case errors.Is(err, os.ErrNotExist):
		case err != nil || seen > 20_000:
			files = append(files, file)
			return fs.SkipAll
		case d.IsDir() && (isArtifact(rel) || isOutput(d.Name())):
			return fs.SkipDir
		case !d.IsDir() && !isArtifact(rel) && picked(file):
			if files = append(files, file); len(files) > 20 {
				return fs.SkipAll
			}
		}
		return nil
	})
	return files
}
