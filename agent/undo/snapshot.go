package undo

import (
	"maps"
	"slices"
	"time"

	"rein/internal/disk"
	"rein/internal/generated"
	"rein/internal/git"
)

// A snapshot is the tree's uncommitted work, as it was last seen.
type snapshot struct {
	Top Path `json:"top"`
	// Whole is set once the whole tree has been listed. Until then nothing is known to be absent.
	Whole     bool            `json:"whole"`
	Heads     map[Path]git.ID `json:"heads"` // of each repository, by its folder
	Files     map[Path]file   `json:"files"`
	Unwatched []unwatchedFile `json:"unwatched,omitempty"`
	Losses    []loss          `json:"losses,omitempty"`

	// listed is when the whole tree was last listed. It is stored with the activity.
	listed time.Time
	// edited is set when there is something new to store.
	edited bool
}

// A file is a path in a snapshot.
type file struct {
	Version
	Stamp stamp `json:"stamp,omitzero"`
	// Recheck is set where the stamp cannot vouch for the version: the file was new, or could not be read.
	Recheck    bool   `json:"recheck,omitzero"`
	Kind       kind   `json:"kind,omitzero"`
	Repository Path   `json:"repository,omitzero"`
	Base       git.ID `json:"base,omitzero"` // its blob in HEAD
	Staged     staged `json:"staged,omitzero"`
	credit

	folderIsGone bool // of a restless kind of file
}

// credit says whose work a file is.
type credit struct {
	// Turn is the turn of an agent that made this work. It is empty for a person's.
	Turn string `json:"turn,omitzero"`
	// ByHand is set for work that was written between an agent's turns.
	ByHand bool `json:"by_hand,omitzero"`
	// Found is how a turn that has changed this work found it.
	Found firstSeen `json:"found,omitzero"`
}

// firstSeen lets work that is taken away a little at a time be missed.
type firstSeen struct {
	Turn    string  `json:"turn"`
	Step    int     `json:"step"` // the first that changed it
	Version Version `json:"version"`
}

// staged is a file's version in the index, where that differs from HEAD's.
type staged struct {
	Blob    git.ID  `json:"blob"`
	Version Version `json:"version"`
}

// A difference is what a snapshot found to have happened to a path.
type difference struct {
	Change
	old, now file
	// isUntimed is set where the file's own time says nothing of when it happened.
	isUntimed bool
}

func (s *snapshot) put(path Path, f file) {
	if old, known := s.Files[path]; !known || old != f {
		s.Files[path], s.edited = f, true
	}
}

func (s *snapshot) drop(path Path) {
	delete(s.Files, path)
	s.edited = true
}

func (s *snapshot) hasWorkIn(repository Path) bool {
	for path, f := range s.Files {
		if f.Repository == repository && !path.isFolder() {
			return true
		}
	}
	return false
}

// isSkipped reports whether a path lies in a folder whose files the snapshot does not list.
func (s *snapshot) isSkipped(path Path) bool {
	return underAny(path, func(folder Path) bool { return s.Files[folder].NotKept != "" })
}

func underAny(path Path, matches func(folder Path) bool) bool {
	for folder := path.parent(); folder != ""; folder = folder.parent() {
		if matches(folder) {
			return true
		}
	}
	return matches(wholeTree)
}

// retake lists the whole tree, and returns what has changed. If git cannot list it,
// the files that are already known are still looked at, and the error comes with that.
func (t Tree) retake(s *snapshot, top inquiry, isNamed func(Path) bool) ([]difference, error) {
	l, err := t.list(s, top)
	if err != nil {
		known := slices.DeleteFunc(slices.Collect(maps.Keys(s.Files)), func(p Path) bool { return p.isFolder() || s.Files[p].Kind.isRestless() })
		found, _ := t.follow(s, known)
		return found, err
	}
	candidates := slices.Collect(maps.Values(l.candidates))
	for path, old := range s.Files {
		if _, listed := l.candidates[path]; !listed {
			candidates = append(candidates, l.leftover(path, old))
		}
	}
	r := reader{tree: t, previous: s, heads: l.heads, thorough: top.thorough, start: top.start}
	now, err := r.read(candidates)
	past := l.past(candidates, now)
	var found []difference
	for i, c := range candidates {
		old, known := s.Files[c.path]
		if !known {
			old = past.of(c, now[i])
		}
		now[i].credit = old.credit
		if _, listed := l.candidates[c.path]; !listed && l.isSkipped(c.path) {
			now[i].Repository, now[i].Base, now[i].Staged = old.Repository, old.Base, old.Staged
		}
		found = append(found, compare(c.path, old, now[i])...)
	}
	for i, c := range candidates {
		if l.isStillOfInterest(c, now[i]) || isNamed(c.path) {
			s.put(c.path, now[i])
		} else {
			s.drop(c.path)
		}
	}
	s.edited = s.edited || !s.Whole || !maps.Equal(s.Heads, l.heads) || !slices.Equal(s.Unwatched, l.unwatched)
	s.Whole, s.Heads, s.Unwatched, s.listed = true, l.heads, l.unwatched, top.start
	return found, err
}

// leftover describes a path of the previous snapshot that is no longer listed. Unless git
// does not look there, it is now either absent or as in HEAD.
func (l *listing) leftover(path Path, old file) candidate {
	c := candidate{path: path, kind: old.Kind, repository: l.repositoryOf(path)}
	if underAny(path, func(folder Path) bool { return l.busy[folder] }) {
		c.kind = foreign
	}
	c.clean = !path.isOutside() && !path.isFolder() && l.heads[c.repository] != "" &&
		!l.isSkipped(path) && !l.isMade(path) && l.tree.holderOf(path) == c.repository
	if c.clean && !l.thorough && (old.Kind == committed || (old.Kind == work && old.isStored())) {
		c.kind = committed
	}
	return c
}

func (l *listing) isSkipped(path Path) bool {
	return underAny(path, func(folder Path) bool {
		_, isListed := l.heads[folder]
		return l.candidates[folder].skipped != "" && !isListed
	})
}

func (l *listing) isMade(path Path) bool {
	return l.made[path] || underAny(path, func(folder Path) bool { return l.made[folder] })
}

// isStillOfInterest is true of what was listed, of work that this turn has committed, and of work that a skipped folder hides.
func (l *listing) isStillOfInterest(c candidate, now file) bool {
	_, listed := l.candidates[c.path]
	isJustCommitted := c.kind == committed && now.ID != "" && now.ID == l.previous.Files[c.path].ID
	isHidden := c.kind != named && c.kind != output && !isReins(c.path) && now.isStored() && l.isSkipped(c.path)
	return listed || isJustCommitted || isHidden
}

func (l *listing) repositoryOf(path Path) Path {
	folder := path.parent()
	for ; folder != ""; folder = folder.parent() {
		if _, ok := l.heads[folder]; ok {
			break
		}
	}
	return folder
}

// holderOf returns the folder of the innermost repository around a path, listed or not.
func (t Tree) holderOf(path Path) Path {
	folder := path.parent()
	for folder != "" && !disk.Exists(t.File(folder+".git")) {
		folder = folder.parent()
	}
	return folder
}

// follow looks at a few files, and returns what has changed. It starts no process.
func (t Tree) follow(s *snapshot, paths []Path) ([]difference, error) {
	candidates := make([]candidate, len(paths))
	for i, path := range paths {
		candidates[i] = t.knownOf(s, path)
	}
	r := reader{tree: t, previous: s, heads: s.Heads, start: time.Now(), partial: true}
	now, err := r.read(candidates)
	var found []difference
	for i, path := range paths {
		if old, known := s.Files[path]; known {
			old.Kind = now[i].Kind
			now[i].Base, now[i].Staged, now[i].credit = old.Base, old.Staged, old.credit
			found = append(found, compare(path, old, now[i])...)
		} else if now[i].isCommitted() {
			now[i].Base = now[i].ID
		}
		s.put(path, now[i])
	}
	return found, err
}

// knownOf describes a path without asking git. A file is clean if the last listing
// would have held it otherwise, and it has not changed since.
func (t Tree) knownOf(s *snapshot, path Path) candidate {
	if old, known := s.Files[path]; known {
		if old.Kind.isRestless() {
			old.Kind = named // a call that names it has a step, like any other
		}
		return candidate{path: path, kind: old.Kind, repository: old.Repository}
	}
	c := candidate{path: path, kind: named}
	if path.isOutside() || s.isSkipped(path) || generated.WhenIgnored(string(path)) || t.isStore(path) {
		return c
	}
	c.repository = t.holderOf(path)
	c.clean = s.Heads[c.repository] != "" && stampOf(t.File(path)).isBefore(s.listed)
	return c
}
