package undo

import (
	"bytes"
	"hash/maphash"
	"os"
	"slices"
	"unicode"

	"rein/internal/git"
)

// maxCompared is the size of the largest file whose words are compared.
const maxCompared = 4 << 20

// vanished returns the differences in which work has gone, and has not just been edited.
// Without git it cannot tell a file's uncommitted part from the rest, and judges the whole.
func (k *keeper) vanished(suspects []difference, mayAskGit bool) (gone []difference) {
	needBase := map[Path][]difference{}
	for _, d := range suspects {
		switch {
		case d.Staged || !d.After.Exists() || (d.After.ID != "" && d.After.ID == d.old.Base):
			gone = append(gone, d)
		case d.Before.ID == d.After.ID && d.Before.ID != "":
		case d.old.Base != "" && mayAskGit:
			if before, after, ok := k.contents(d); ok && !bytes.Contains(after, before) {
				needBase[d.old.Repository] = append(needBase[d.old.Repository], d)
			}
		case k.isReplaced(d, nil):
			gone = append(gone, d)
		}
	}
	for repository, ds := range needBase {
		gone = append(gone, k.replacedOver(repository, ds)...)
	}
	if !mayAskGit {
		return gone
	}
	return k.withoutCommitted(gone)
}

func (k *keeper) replacedOver(repository Path, suspects []difference) (gone []difference) {
	bases := make([]git.ID, len(suspects))
	for i, d := range suspects {
		bases[i] = d.old.Base
	}
	// Where git fails, the snapshot has said so.
	_ = k.repository(repository).ReadBlobs(bases, maxCompared, func(i int, base []byte, _ bool) error {
		if k.isReplaced(suspects[i], base) {
			gone = append(gone, suspects[i])
		}
		return nil
	})
	return gone
}

// withoutCommitted drops the work that was committed before it went, as by a switch of branches.
func (k *keeper) withoutCommitted(gone []difference) []difference {
	committed := map[Path]map[git.ID]bool{}
	return slices.DeleteFunc(gone, func(d difference) bool {
		repository := d.old.Repository
		if _, asked := committed[repository]; !asked && k.snapshot.Heads[repository] != "" {
			committed[repository] = map[git.ID]bool{}
			changes, _ := k.repository(repository).LatelyCommitted()
			for _, c := range changes {
				committed[repository][c.New.ID()] = c.New != ""
			}
		}
		return committed[repository][d.Before.ID]
	})
}

// contents returns a file's two versions, if both can be read and are small enough.
func (k *keeper) contents(d difference) (before, after []byte, ok bool) {
	if d.Before.ID == "" || d.After.ID == "" || max(d.old.Stamp.Size, d.now.Stamp.Size) > maxCompared {
		return nil, nil, false
	}
	afterFile := k.store.object(d.After.ID)
	if d.After.isCommitted() && !d.After.isLink() {
		afterFile = k.File(d.Path)
	}
	before, beforeErr := os.ReadFile(k.store.object(d.Before.ID))
	after, afterErr := os.ReadFile(afterFile)
	return before, after, beforeErr == nil && afterErr == nil
}

func (k *keeper) isReplaced(d difference, base []byte) bool {
	before, after, ok := k.contents(d)
	if ok && bytes.IndexByte(before, 0) < 0 {
		return isRewritten(base, before, after)
	}
	// A database changes in every test run, and keeps its header and most of its size.
	const header = 16
	hasNewHeader := ok && !bytes.HasPrefix(after, before[:min(header, len(before))])
	return hasNewHeader || d.now.Stamp.Size < d.old.Stamp.Size/2
}

// isRewritten reports whether less than a third of what before adds to base is still in after.
// It compares pairs of neighbouring words, so a formatter or a corrected word loses little.
func isRewritten(base, before, after []byte) bool {
	seed := maphash.MakeSeed()
	inBase, inAfter := wordPairs(seed, base), wordPairs(seed, after)
	own, remaining := 0, 0
	for pair, n := range wordPairs(seed, before) {
		added := max(0, n-inBase[pair])
		own += added
		remaining += min(added, max(0, inAfter[pair]-inBase[pair]))
	}
	return remaining*3 < own
}

// wordPairs counts each word together with the one before it on its line.
func wordPairs(seed maphash.Seed, content []byte) map[[2]uint64]int {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	pairs := map[[2]uint64]int{}
	for line := range bytes.Lines(content) {
		var previous uint64
		for word := range bytes.FieldsFuncSeq(line, isGap) {
			next := maphash.Bytes(seed, word)
			pairs[[2]uint64{previous, next}]++
			previous = next
		}
	}
	return pairs
}
