package undo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/git"
)

// A kind is the reason why a path is in a snapshot.
type kind string

const (
	work    kind = ""        // modified, staged or untracked
	ignored kind = "ignored" // kept if it is small
	named   kind = "named"   // followed only while a call that names it is open
	// committed is work that the turn has committed. It is followed in case the commit is thrown away.
	committed kind = "committed"
	// output is ignored, in a small folder that a build usually fills, such as bin.
	output kind = "output"
	// foreign is a file of rein's, or in a worktree inside this one where another agent is at work.
	foreign kind = "foreign"
)

// isRestless reports files that others change all the time. Only their removal with a whole folder is part of a step.
func (k kind) isRestless() bool { return k == output || k == foreign }

// isSpare reports files that are kept only if they are small.
func (k kind) isSpare() bool { return k == ignored || k.isRestless() }

// A candidate is a path that a snapshot looks at.
type candidate struct {
	path Path
	kind kind
	// repository is the folder of the one that holds the path.
	repository Path
	// head and staged are its versions there. They are equal if nothing is staged.
	head, staged git.Version
	unstaged     bool
	// clean is set for a file that is known to be as in HEAD.
	clean bool
	// skipped says why a folder's files are not listed.
	skipped string
}

// A listing is every path of a tree that may hold something that git lacks.
type listing struct {
	tree     Tree
	previous *snapshot
	// thorough is set to look again at what was too much last time, and at what git does not watch.
	thorough bool

	candidates map[Path]candidate
	heads      map[Path]git.ID // of each repository
	submodules map[Path]bool
	busy       map[Path]bool // the worktrees in which another agent is at work
	made       map[Path]bool // ignored, and made by a tool
	unwatched  []unwatchedFile
	room       int // how many more untracked or ignored files may be listed
}

// An unwatchedFile is tracked, but marked so that git status does not look at it.
type unwatchedFile struct {
	Path       Path        `json:"path"`
	Repository Path        `json:"repository,omitzero"`
	Version    git.Version `json:"version"`
}

// The reasons why a folder is skipped, besides its size.
const (
	gitsOwn     = "with every committed file that went too, since only git had those"
	ownWorktree = "it is a worktree, which is listed once a turn"
)

// An inquiry is the questions to git about one repository, while they are being answered.
type inquiry struct {
	start     time.Time
	thorough  bool
	dirty     func() (git.Dirty, error)
	unwatched func() []unwatchedFile
}

// inquire starts git, which in a large tree takes long enough to do other things in.
func (t Tree) inquire(folder Path, thorough bool) inquiry {
	q := inquiry{start: time.Now(), thorough: thorough, unwatched: func() []unwatchedFile { return nil }}
	if isTooWide(t.File(folder)) || !t.isRepository(folder) {
		return q
	}
	q.dirty = sync.OnceValues(t.repository(folder).Dirty)
	go func() { _, _ = q.dirty() }()
	if thorough {
		q.unwatched = sync.OnceValue(func() []unwatchedFile { return t.unwatchedIn(folder) })
		go q.unwatched()
	}
	return q
}

func (t Tree) list(previous *snapshot, top inquiry) (*listing, error) {
	thorough := top.thorough
	l := &listing{tree: t, previous: previous, thorough: thorough, room: maxFiles,
		candidates: map[Path]candidate{}, heads: map[Path]git.ID{}, submodules: map[Path]bool{},
		busy: map[Path]bool{}, made: map[Path]bool{}}
	var err error
	switch {
	case top.dirty != nil:
		err = l.addRepository("", top)
	case !isTooWide(t.Top) && disk.IsFolder(t.Top):
		l.addFolder("", "", work)
	}
	// A submodule that had work is asked once more, to learn where that work went.
	for folder := range previous.Heads {
		if _, listed := l.heads[folder]; !listed && err == nil && folder != "" && t.isRepository(folder) && previous.hasWorkIn(folder) {
			l.addNested(folder)
		}
	}
	if !thorough {
		l.unwatched = previous.Unwatched
	}
	for _, f := range l.unwatched {
		if _, listed := l.candidates[f.Path]; !listed {
			l.add(candidate{path: f.Path, repository: f.Repository, head: f.Version, staged: f.Version, unstaged: true})
		}
	}
	return l, err
}

func (t Tree) isRepository(folder Path) bool {
	dotGit := filepath.Join(t.File(folder), ".git")
	return stampOf(dotGit).isFile() || disk.Exists(dotGit+"/HEAD")
}

func (l *listing) add(c candidate) {
	if l.busy[c.repository] || (c.kind.isSpare() && isReins(c.path)) {
		c.kind = foreign
	}
	l.candidates[c.path] = c
}

func isReins(path Path) bool { return Path(gate.Dir).holds(path) }

func (l *listing) skip(folder Path, k kind, why string) {
	l.add(candidate{path: folder, kind: k, skipped: why})
}

func (l *listing) addRepository(folder Path, q inquiry) error {
	if q.dirty == nil {
		return errors.New("it is no longer a repository")
	}
	dirty, err := q.dirty()
	if l.unwatched = append(l.unwatched, q.unwatched()...); err != nil {
		return err
	}
	l.heads[folder] = dirty.Head
	if disk.IsFolder(l.tree.File(folder + ".git")) {
		l.skip(folder+".git/", ignored, gitsOwn)
	}
	l.addUntracked(folder, dirty.Untracked)
	for _, name := range dirty.Ignored {
		l.addIgnored(folder, folder+Path(name))
	}
	// These come last, since a file that has left the index is untracked or ignored as well.
	for _, f := range dirty.Tracked {
		l.addTracked(folder, f)
	}
	return nil
}

// unwatchedIn leaves out the files that a sparse checkout has left out.
func (t Tree) unwatchedIn(folder Path) (files []unwatchedFile) {
	marked, _ := t.repository(folder).Unwatched() // git status fails for the same reasons
	for _, f := range marked {
		if path := folder + Path(f.Path); len(files) < maxFiles && stampOf(t.File(path)).isFile() {
			files = append(files, unwatchedFile{path, folder, f.New})
		}
	}
	return files
}

func (l *listing) addTracked(repository Path, f git.DirtyFile) {
	path := repository + Path(f.Path)
	if f.Submodule && l.tree.isRepository(path) {
		l.submodules[path+"/"] = true
		l.addNested(path + "/")
		return
	}
	_, untracked := l.candidates[path]
	l.add(candidate{path: path, repository: repository, head: f.Head, staged: f.Staged, unstaged: f.Unstaged || untracked})
}

// addNested takes a repository inside the tree. One that fails must not fail the rest.
func (l *listing) addNested(folder Path) {
	link, _ := os.ReadFile(filepath.Join(l.tree.File(folder), ".git"))
	isWorktree := strings.HasSuffix(filepath.Dir(string(link)), "/worktrees")
	if isWorktree {
		l.busy[folder] = l.tree.hasAgentIn(folder)
		l.skip(folder, foreign, ownWorktree)
	}
	switch {
	case isWorktree && !l.thorough: // there may be many, and each costs a process
	case len(l.heads) > maxRepositories:
		l.skip(folder, work, fmt.Sprintf("there are more than %d repositories here", maxRepositories))
	default:
		if err := l.addRepository(folder, l.tree.inquire(folder, l.thorough)); err != nil {
			l.skip(folder, work, err.Error())
		}
	}
}

// hasAgentIn reports whether the store of a worktree inside this one has a turn that may be running.
func (t Tree) hasAgentIn(worktree Path) bool {
	a, _ := load[activity](storeOf(filepath.Dir(t.store.dir), t.File(worktree)), activityFile)
	return time.Since(a.Listed) < time.Hour && slices.ContainsFunc(a.Turns, func(t turn) bool { return !t.Ended })
}
