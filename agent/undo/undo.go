// Package undo keeps every version of uncommitted work that an agent's step replaces
// or removes, and puts it back.
//
// A snapshot lists the files that differ from HEAD, and copies the versions that git
// lacks into a store outside the repository. What differs between two snapshots is a
// step. A client calls Before and After around each call that can change files, and a
// person calls Plan and Apply.
//
// Nothing here writes the index or git's folder. A file is deleted only if a snapshot
// proves that it was absent, and nothing is replaced until its content has been kept.
package undo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/project"
	"rein/project/identity"
)

// The limits that no setting changes.
const (
	maxIgnoredFile   = 16 << 20
	maxFiles         = 20_000 // untracked or ignored, in one snapshot
	maxIgnoredFolder = 2_000  // files in one ignored folder
	maxToolFolder    = 1_000  // files in an untracked folder that is named like a tool's
	maxOutputFolder  = 200    // files in an ignored folder of rein's, or one that a build usually fills
	maxOutputFile    = 1 << 20
	maxRepositories  = 16 // inside the work tree
	maxSteps         = 5_000
	// maxTime is how long a snapshot may copy files. A client ends a hook after 60 seconds.
	maxTime = 20 * time.Second
)

// limits are those that follow from the user's settings.
type limits struct {
	age   time.Duration
	total int64 // bytes, for all work trees
}

func (l limits) perTree() int64     { return l.total / 2 }
func (l limits) perSnapshot() int64 { return l.total / 4 }
func (l limits) perFile() int64     { return l.total / 16 }

// A Tree is a work tree, or a folder without git, with its store.
type Tree struct {
	Top string

	store  store
	limits limits
	env    []string
}

// At returns the tree that holds a folder, which need not exist. It creates nothing.
func At(dir string, settings identity.Undo) (Tree, error) {
	data, err := identity.DataDir()
	if err != nil {
		return Tree{}, err
	}
	stores := filepath.Join(data, "undo")
	top := findTop(disk.Resolve(dir), stores)
	return Tree{
		Top: top, store: storeOf(stores, top), env: git.CleanEnv(os.Environ()),
		limits: limits{
			age:   cmp.Or(time.Duration(settings.MaxAge), 30*24*time.Hour),
			total: cmp.Or(int64(settings.MaxMiB), 4096) << 20,
		},
	}, nil
}

// findTop returns the nearest folder that is a work tree, or has a store from when it
// was one or a session began there. Failing that it is dir itself.
func findTop(dir, stores string) string {
	place, inRepository := project.Find(dir)
	if inRepository && !isTooWide(place.Top) {
		return place.Top
	}
	for top := dir; !isTooWide(top); top = filepath.Dir(top) {
		if disk.Exists(storeOf(stores, top).dir) {
			return top
		}
	}
	return dir
}

// isTooWide reports a folder that is no project. There, only the files that a call names are kept.
func isTooWide(dir string) bool {
	home, _ := os.UserHomeDir()
	return slices.ContainsFunc([]string{home, os.TempDir()}, func(wide string) bool {
		return disk.Holds(dir, wide) || disk.Holds(dir, disk.Resolve(wide))
	})
}

func storeOf(stores, top string) store {
	return store{filepath.Join(stores, fmt.Sprintf("%.12x", sha256.Sum256([]byte(top))))}
}

// PathOf returns the name that an absolute path has in steps. Links in its folders are followed.
func (t Tree) PathOf(file string) Path {
	file = filepath.Join(disk.Resolve(filepath.Dir(file)), filepath.Base(file))
	if file == t.Top {
		return ""
	}
	return Path(strings.TrimPrefix(file, t.Top+"/"))
}

// File returns the absolute path.
func (t Tree) File(p Path) string {
	if p.isOutside() {
		return filepath.Clean(string(p))
	}
	return filepath.Join(t.Top, string(p))
}

// repository returns the work tree at a folder, which is "" for the top.
func (t Tree) repository(folder Path) git.WorkTree {
	return git.WorkTree{Top: t.File(folder), Env: t.env}
}
