package notes

import (
	"path"
	"path/filepath"
	"strings"

	"rein/internal/git"
	"rein/internal/state"
)

// The trail holds prose, and git can be told to send any ref. So the trail is under the
// repository's own refs only while it is shared. Otherwise it is in git.Repo.Private,
// under the same name.

// HoldsTrail reports whether a ref is the trail, or one of rein's copies of it.
func HoldsTrail(ref string) bool {
	return ref == string(Trail) || strings.HasPrefix(ref, "refs/rein/") && path.Base(ref) == path.Base(string(Trail))
}

// A RefState says how rein's local refs stand.
type RefState struct {
	PrivateTrail bool // the trail has entries where git sends nothing from
	SharedTrail  bool // it has entries under the repository's own refs
	// KeptAstray means that the ref of Store.Keep is not where that leaves it. An earlier
	// release left it on a tree. Keep mends that, and its reflog stays.
	KeptAstray bool
}

// Survey looks at the refs, with one request to git.
func Survey(repo *git.Repo) (RefState, error) {
	tips, err := repo.ResolveAll(ID(Trail), ID(sharedTrail(repo).spare()), kept)
	if err != nil {
		return RefState{}, err
	}
	return RefState{
		PrivateTrail: repo.Private().HasPrivateRef(string(Trail)),
		SharedTrail:  tips[0] != "" || tips[1] != "",
		KeptAstray:   tips[2] != "" && tips[2] != repo.EmptyCommit(),
	}, nil
}

func sharedTrail(repo *git.Repo) *Store  { return &Store{repo: repo, ref: Trail} }
func privateTrail(repo *git.Repo) *Store { return &Store{repo: repo.Private(), ref: Trail} }

// followTrail points a store of the trail at where the trail is now. A new trail starts out private.
func (s *Store) followTrail(toWrite bool) error {
	if s.owner == nil || s.ref != Trail {
		return nil
	}
	if s.repo = s.owner.Private(); s.repo.HasPrivateRef(string(Trail)) {
		return nil
	}
	state, err := Survey(s.owner)
	if err != nil || state.SharedTrail || !toWrite {
		s.repo = s.owner
		return err
	}
	return s.repo.Create()
}

// ShareTrail moves the private trail under the repository's own refs.
func ShareTrail(repo *git.Repo) error {
	if !repo.Private().HasPrivateRef(string(Trail)) {
		return nil
	}
	return moveTrail(repo, privateTrail(repo), sharedTrail(repo))
}

// HideTrail moves the trail out of the repository's own refs, and drops rein's copies of it there.
func HideTrail(repo *git.Repo) error {
	if err := repo.Private().Create(); err != nil {
		return err
	}
	return moveTrail(repo, sharedTrail(repo), privateTrail(repo))
}

// moveTrail deletes a ref only when its records are in the other place, and only if it
// has not moved since. So a kill, or a writer at the same moment, loses nothing.
func moveTrail(repo *git.Repo, from, to *Store) error {
	// Two moves in opposite directions would each delete what the other relies on.
	unlock, err := state.Lock(filepath.Join(repo.StateDir(), "trail.lock"), 0o666)
	if err != nil {
		return err
	}
	defer unlock()
	// The trail's own ref goes last: while it is there, a later call finishes the move.
	refs, err := from.repo.Refs("refs/rein/")
	if err != nil {
		return err
	}
	tip, err := from.repo.Resolve(string(Trail))
	if err != nil {
		return err
	}
	for _, ref := range append(refs, git.Ref{Name: string(Trail), ID: tip}) {
		if ref.ID == "" || !HoldsTrail(ref.Name) {
			continue
		}
		if err := to.copyFrom(from, ref.ID); err != nil {
			return err
		}
		if from.repo == repo {
			// Otherwise fsck would list the commit as dangling.
			if err := from.Keep(ref.ID); err != nil {
				return err
			}
		}
		from.repo.BreakStaleLock(ref.Name, staleAfter)
		if err := from.repo.DeleteRef(ref.Name, ref.ID); err != nil {
			return err
		}
	}
	return nil
}

// Adopt adds the records of a store in another repository.
func (s *Store) Adopt(other *Store) error {
	v, err := other.current()
	if err != nil || v.tip == "" {
		return err
	}
	return s.copyFrom(other, v.tip)
}

// copyFrom adds every line that another store has at a commit, whatever its kind or version.
func (s *Store) copyFrom(other *Store, tip ID) error {
	root, err := other.repo.TreeOf(tip)
	if err != nil {
		return err
	}
	texts, err := other.changedTexts(other.repo.EmptyTree, root)
	if err != nil {
		return err
	}
	return s.add(linesByTree(texts))
}
