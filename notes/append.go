package notes

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"time"

	"rein/internal/git"
	"rein/internal/state"
)

// Append adds the records in one commit: all of them or none. When it returns
// nil they are stored, whatever other writers did meanwhile.
func (s *Store) Append(records ...Signed) error {
	added := map[ID][][]byte{}
	for _, r := range records {
		if !wellFormed(r.Tree) || bytes.ContainsRune(r.Line, '\n') {
			return fmt.Errorf("not a record on a tree: %q", r.Tree)
		}
		added[r.Tree] = append(added[r.Tree], r.Line)
	}
	return s.add(added)
}

// add stores lines by the tree that they are on.
func (s *Store) add(added map[ID][][]byte) error {
	if err := s.followTrail(true); err != nil {
		return err
	}
	err := s.update(func(v *view) error {
		edits, err := s.union(v, added)
		if err != nil || len(edits) == 0 {
			return err
		}
		return s.repo.CommitEdits(string(s.ref), []ID{v.tip}, "Add records", edits)
	})
	if err == nil && s.owner != nil && s.repo != s.owner {
		_ = s.repo.Compact() // the records are stored either way
	}
	return err
}

// AppendVerdict stores the records of one verdict, and keeps the tree of the first. They come
// last of all that can fail, so a verdict that was reported as failed does not count.
func (s *Store) AppendVerdict(records ...Signed) error {
	if err := s.Keep(records[0].Tree); err != nil {
		return err
	}
	if err := s.Append(records...); err != nil {
		return err
	}
	// Bringing the index up to date now keeps that out of the commit's time.
	_, _ = s.HasObjections()
	return nil
}

const kept = "refs/rein/kept"

// Keep saves reviewed trees from git's garbage collector for a while, so that
// a later change can be compared with them line by line. They are never pushed.
func (s *Store) Keep(trees ...ID) error {
	return s.retry(kept, func() error { return s.repo.Keep(kept, trees...) })
}

// update runs a compare-and-swap on the ref's newest state until it succeeds.
func (s *Store) update(swap func(*view) error) error {
	defer s.Reload()
	return s.retry(string(s.ref), func() error {
		spare, err := s.repo.Resolve(s.spare())
		if err == nil {
			err = s.onNewest(func(v *view) error { return s.absorb(v, spare) })
		}
		if err == nil {
			err = s.onNewest(swap)
		}
		if err != nil {
			return err
		}
		return s.renewSpare(spare)
	})
}

func (s *Store) onNewest(swap func(*view) error) error {
	v, err := s.newest()
	if err != nil {
		return err
	}
	return swap(v)
}

// spare names a copy of the ref. It exists where the user's refspecs let
// `git fetch` overwrite records that were not sent yet.
func (s *Store) spare() string { return "refs/rein/spare/" + path.Base(string(s.ref)) }

func (s *Store) renewSpare(old ID) error {
	if exposed, err := s.repo.FetchOverwrites(string(s.ref)); err != nil || !exposed && old == "" {
		return err
	}
	tip, err := s.repo.Resolve(string(s.ref))
	if err != nil || tip == old {
		return err
	}
	s.repo.BreakStaleLock(s.spare(), staleAfter)
	return s.repo.UpdateRef(s.spare(), tip, old)
}

// staleAfter is the age at which a lock on one of rein's refs has no living owner.
const staleAfter = 2 * time.Second

// retry queues rein's writers behind a lock that dies with its process. The
// retries are for writers that do not take it, such as `git notes` or a push,
// so they end soon where there is no sign of one.
func (s *Store) retry(ref string, write func() error) error {
	const maxUnexplained = 3
	unlock, err := state.Lock(filepath.Join(s.repo.StateDir(), "notes.lock"), 0o666)
	if err != nil {
		return err
	}
	defer unlock()
	deadline := time.Now().Add(2 * staleAfter)
	for attempt, unexplained := 1, 0; ; attempt++ {
		s.repo.BreakStaleLock(ref, staleAfter)
		before, _ := s.repo.Resolve(ref)
		err := write()
		if err == nil {
			return nil
		}
		if after, _ := s.repo.Resolve(ref); after == before && !s.repo.IsLocked(ref) {
			unexplained++
		}
		if unexplained == maxUnexplained || attempt >= 5 && time.Now().After(deadline) {
			return err
		}
		backOff(attempt)
	}
}

func backOff(attempt int) {
	time.Sleep(rand.N(10 * time.Millisecond << min(attempt, 6)))
}

// texts returns each tree's note, with the files of one tree joined.
func (s *Store) texts(found []note) (map[ID][]byte, error) {
	texts := map[ID][]byte{}
	err := s.repo.ReadAll(blobs(found), func(i int, o git.Object) error {
		texts[found[i].tree] = append(append(texts[found[i].tree], o.Data...), '\n')
		return nil
	})
	return texts, err
}

// union returns the edits that make v hold the lines, leaving out notes that
// hold them already.
func (s *Store) union(v *view, added map[ID][][]byte) ([]git.Edit, error) {
	trees := slices.Sorted(maps.Keys(added))
	found, err := s.locate(v, trees)
	if err != nil {
		return nil, err
	}
	texts, err := s.texts(found)
	if err != nil {
		return nil, err
	}
	var removals, writes []git.Edit
	grown := map[ID]bool{}
	for _, tree := range trees {
		merged := lines(append(texts[tree], bytes.Join(added[tree], []byte("\n"))...))
		if len(merged) == len(lines(texts[tree])) {
			continue
		}
		data := append(bytes.Join(merged, []byte("\n")), '\n')
		if len(data) > git.MaxObjectSize {
			return nil, fmt.Errorf("the note on %s would pass the limit of %d MiB", tree.Short(), git.MaxObjectSize>>20)
		}
		grown[tree] = true
		writes = append(writes, git.Edit{Path: string(tree[:2] + "/" + tree[2:]), Data: data})
	}
	for _, n := range found {
		if grown[n.tree] {
			removals = append(removals, git.Edit{Path: n.path})
		}
	}
	return append(removals, writes...), nil
}

// lacking returns the edits that give v every record of other.
func (s *Store) lacking(v, other *view) ([]git.Edit, error) {
	if other.tip == "" {
		return nil, nil // without listing all that v has
	}
	found, err := s.changed(v.root, other.root)
	if err != nil {
		return nil, err
	}
	texts, err := s.texts(found)
	if err != nil {
		return nil, err
	}
	return s.union(v, linesByTree(texts))
}

func linesByTree(texts map[ID][]byte) map[ID][][]byte {
	byTree := make(map[ID][][]byte, len(texts))
	for tree, text := range texts {
		byTree[tree] = lines(text)
	}
	return byTree
}

// Dropped counts the notes that would lose a line if the ref moved from one
// commit to another. An empty to is the ref's deletion.
func (s *Store) Dropped(from, to ID) (int, error) {
	before, err := s.viewAt(from)
	if err != nil {
		return 0, err
	}
	after, err := s.viewAt(to)
	if err != nil {
		return 0, err
	}
	edits, err := s.lacking(after, before)
	return len(slices.DeleteFunc(edits, func(e git.Edit) bool { return e.Data == nil })), err
}
