package guard

import (
	"cmp"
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
	added, stashed, applied, stashedIgnored bool
	// later holds each stash or commit that will have taken the changes to tracked
	// files, as whether it takes the untracked files too.
	later []bool
	// visited are the commits whose files they have checked out, and dropped the refs that they have deleted.
	visited, dropped []string
	saved            []savedRef
	// otherIgnores is set once a visited commit is known to ignore other files.
	otherIgnores bool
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
		w.Staged, w.Unstaged = nil, nil
		if untracked {
			w.Untracked = nil
		}
	}
	if w.stashedIgnored {
		w.Ignored = nil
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

func (w *work) tracked() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Staged, w.Unstaged))))
}

// trail lists the ignored files of rein's in the project. No record brings back an open
// definition of done, a hand-written note or a session.
func (w *work) trail() []string {
	return slices.DeleteFunc(slices.Clone(w.Ignored), func(file string) bool {
		return !strings.HasPrefix(file, ".rein/") || filepath.Base(file) == ".gitignore"
	})
}

// linked lists the repository's linked work trees.
func (w *work) linked() []string { return git.LinkedWorkTrees(cmp.Or(git.MainWorkTree(w.top), w.top)) }
