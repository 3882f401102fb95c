package undo

import (
	"bytes"
	"hash/maphash"
	"iter"
	"slices"
	"unicode"

	"rein/internal/disk"
	"rein/internal/git"
)

// maxCompared is the size of the largest file whose words are compared.
const maxCompared = 4 << 20

// vanished returns the suspects whose work has gone, and has not just been edited or committed.
func (k *keeper) vanished(suspects []suspect) (gone []suspect) {
	needBase := map[Path][]suspect{}
	for _, s := range suspects {
		switch {
		case s.Staged || !s.After.Exists() || (s.After.ID != "" && s.After.ID == s.old.Base):
			gone = append(gone, s)
		case s.Before.ID == s.After.ID && s.Before.ID != "":
		case s.old.Base != "":
			if before, after, ok := k.contents(s.difference); ok && !bytes.Contains(after, before) {
				needBase[s.old.Repository] = append(needBase[s.old.Repository], s)
			}
		case k.isReplaced(s.difference, nil):
			gone = append(gone, s)
		}
	}
	for repository, tracked := range needBase {
		gone = append(gone, k.replacedOver(repository, tracked)...)
	}
	return slices.DeleteFunc(gone, func(s suspect) bool { return k.isCommitted(s.old.Repository, s.latest.ID) || k.isResolved(s) })
}

// isResolved reports a file that was in conflict, and still exists. Git wrote the markers, and commits hold both sides.
func (k *keeper) isResolved(s suspect) bool {
	if !s.After.Exists() {
		return false
	}
	before, err := disk.ReadFile(k.store.object(s.Before.ID), maxCompared>>20)
	hasLine := func(start string) bool {
		return bytes.HasPrefix(before, []byte(start)) || bytes.Contains(before, []byte("\n"+start))
	}
	return err == nil && hasLine("<<<<<<< ") && hasLine(">>>>>>> ")
}

// replacedOver judges tracked files by their uncommitted parts alone.
func (k *keeper) replacedOver(repository Path, suspects []suspect) (gone []suspect) {
	bases := make([]git.ID, len(suspects))
	for i, s := range suspects {
		bases[i] = s.old.Base
	}
	// Where git fails, the snapshot has said so.
	_ = k.repository(repository).ReadBlobs(bases, maxCompared, func(i int, base []byte, _ bool) error {
		if k.isReplaced(suspects[i].difference, base) {
			gone = append(gone, suspects[i])
		}
		return nil
	})
	return gone
}

// isCommitted reports content that one of the latest commits on a branch holds.
func (k *keeper) isCommitted(repository Path, content git.ID) bool {
	if _, asked := k.committed[repository]; !asked && k.snapshot.Heads[repository] != "" {
		changes, _ := k.repository(repository).LatelyCommitted()
		k.committed[repository] = newContent(changes)
	}
	return k.committed[repository][content]
}

func newContent(changes []git.Change) map[git.ID]bool {
	ids := map[git.ID]bool{}
	for _, c := range changes {
		ids[c.New.ID()] = c.New != ""
	}
	return ids
}

// withDroppedCommits settles what became of work that the turn had committed. If its commit
// is on no branch, it is uncommitted again. If it is, a switch of branches is no step.
func (k *keeper) withDroppedCommits(found []difference) (kept []difference) {
	for _, d := range found {
		if d.old.Kind == committed && !d.After.isWork() && d.now.Base == "" {
			if k.isCommitted(d.old.Repository, d.Before.ID) || !k.store.has(d.Before.ID, d.old.Stamp.Size) {
				continue
			}
			d.Before.Committed = origin{}
		}
		kept = append(kept, d)
	}
	return kept
}

// contents returns a file's two versions, if both can be read and are small enough.
func (k *keeper) contents(d difference) (before, after []byte, ok bool) {
	afterFile := k.store.object(d.After.ID)
	if d.After.isCommitted() && !d.After.isLink() {
		afterFile = k.File(d.Path)
	}
	return readBoth(k.store.object(d.Before.ID), afterFile)
}

func readBoth(fileA, fileB string) (a, b []byte, ok bool) {
	a, errA := disk.ReadFile(fileA, maxCompared>>20)
	b, errB := disk.ReadFile(fileB, maxCompared>>20)
	return a, b, errA == nil && errB == nil
}

// isMostlyIn reports whether one kept version has at least three quarters of another's words.
func (k *keeper) isMostlyIn(part, whole Version) bool {
	if part.ID == whole.ID {
		return true
	}
	before, after, ok := readBoth(k.store.object(part.ID), k.store.object(whole.ID))
	return ok && remainingShare(nil, before, after) >= 0.75
}

func (k *keeper) isReplaced(d difference, base []byte) bool {
	before, after, ok := k.contents(d)
	if ok && bytes.IndexByte(before, 0) < 0 {
		return remainingShare(base, before, after) < 1.0/3
	}
	// A database changes in every test run, and keeps its header and most of its size.
	const header = 16
	hasNewHeader := ok && !bytes.HasPrefix(after, before[:min(header, len(before))])
	return hasNewHeader || d.now.Stamp.Size < d.old.Stamp.Size/2
}

// remainingShare returns how much of what before adds to base is still in after, from 0 to 1.
// It compares pairs of neighbouring words, so a formatter or a corrected word loses little.
func remainingShare(base, before, after []byte) float64 {
	seed := maphash.MakeSeed()
	inBase, inAfter := wordPairs(seed, base), wordPairs(seed, after)
	own, remaining := 0, 0
	for pair, n := range wordPairs(seed, before) {
		added := max(0, n-inBase[pair])
		own += added
		remaining += min(added, max(0, inAfter[pair]-inBase[pair]))
	}
	if own == 0 {
		return 1
	}
	return float64(remaining) / float64(own)
}

// wordPairs counts each word together with the one before it on its line.
func wordPairs(seed maphash.Seed, content []byte) map[[2]uint64]int {
	pairs := map[[2]uint64]int{}
	for line := range bytes.Lines(content) {
		var previous uint64
		for word := range words(line) {
			next := maphash.Bytes(seed, word)
			pairs[[2]uint64{previous, next}]++
			previous = next
		}
	}
	return pairs
}

// words takes each character for a word in the scripts that are written without spaces.
func words(line []byte) iter.Seq[[]byte] {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	isUnspaced := func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	return func(yield func([]byte) bool) {
		for run := range bytes.FieldsFuncSeq(line, isGap) {
			parts := [][]byte{run}
			if bytes.ContainsFunc(run, isUnspaced) {
				parts = bytes.Split(run, nil)
			}
			if slices.ContainsFunc(parts, func(word []byte) bool { return !yield(word) }) {
				return
			}
		}
	}
}
