package undo

import "rein/internal/git"

// notSeen is the Version.NotKept of a file that may have existed, where no snapshot looked.
const notSeen = "no snapshot had looked there"

// A past works out what a newly listed path was at the previous snapshot, which did not list it.
type past struct {
	*listing
	// moved holds, for a repository whose HEAD has moved, the old versions of the files
	// that differ. It is nil for one whose old HEAD is gone.
	moved map[Path]map[Path]git.Version
	// gone holds the content of the files that have been removed.
	gone map[git.ID]bool
}

func (l *listing) past(candidates []candidate, now []file) past {
	p := past{listing: l, moved: map[Path]map[Path]git.Version{}, gone: map[git.ID]bool{}}
	for i, c := range candidates {
		if old, known := l.previous.Files[c.path]; known && !now[i].Exists() {
			p.gone[old.ID] = true
		} else if !now[i].Exists() {
			p.gone[now[i].Base] = true
		}
	}
	delete(p.gone, "")
	return p
}

// of says "absent" only with proof, since an undo deletes such a file.
func (p past) of(c candidate, now file) file {
	before := p.previous
	if !before.Whole || c.path.isFolder() {
		return now
	}
	// A file that has not been touched has only come into view, unless its folder was moved.
	if now.Stamp.isFile() && now.Stamp.isBefore(before.listed) && !p.gone[now.ID] {
		return now
	}
	old, known := p.committed(c)
	_, wasListed := before.Heads[c.repository]
	inUnlistedSubmodule := !wasListed && p.submodules[c.repository] && c.kind == ignored
	switch wasHidden := !known || (!old.Exists() && (before.isSkipped(c.path) || inUnlistedSubmodule)); {
	case !wasHidden:
		return file{Version: old, Base: old.ID}
	case now.Exists() && !p.gone[now.ID]:
		return file{Version: Version{NotKept: notSeen}}
	default:
		return now
	}
}

// committed returns a path's version in the HEAD of the previous snapshot.
func (p past) committed(c candidate) (v Version, known bool) {
	if p.lostRepository(c.path) {
		return v, false
	}
	head := p.heads[c.repository]
	oldHead, wasListed := p.previous.Heads[c.repository]
	if !wasListed && p.submodules[c.repository] {
		oldHead = head // it was not listed because it was clean
	}
	if oldHead == "" {
		return v, true
	}
	inHead, inRepository := c.head, c.path[len(c.repository):]
	if oldHead != head {
		moved := p.movedIn(c.repository, oldHead, head)
		if moved == nil {
			return v, false
		}
		if old, differs := moved[inRepository]; differs {
			inHead = old
		}
	}
	if v = fromGit(inHead); v.Exists() {
		v.Committed = origin{c.repository, oldHead, inRepository}
	}
	return v, true
}

// lostRepository reports a path in a folder that has ceased to be a repository.
func (p past) lostRepository(path Path) bool {
	for folder := range p.previous.Heads {
		if _, listed := p.heads[folder]; !listed && folder.holds(path) && !p.tree.isRepository(folder) {
			return true
		}
	}
	return false
}

func (p past) movedIn(repository Path, from, to git.ID) map[Path]git.Version {
	moved, asked := p.moved[repository]
	if asked {
		return moved
	}
	if changes, err := p.tree.repository(repository).Between(from, to); err == nil {
		moved = make(map[Path]git.Version, len(changes))
		for _, c := range changes {
			moved[Path(c.Path)] = c.Old
		}
	}
	p.moved[repository] = moved
	return moved
}
