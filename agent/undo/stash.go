package undo

import (
	"fmt"

	"rein/internal/git"
)

// Git brings stashed work back better than a copy does: it merges it with what was pulled meanwhile.

// latestStash returns the stash's newest entry and its content, if that may hold what has gone.
func (k *keeper) latestStash(gone []suspect, opaque bool) (entry git.ID, content map[git.ID]bool) {
	if len(gone) == 0 || !opaque || k.snapshot.Heads[""] == "" {
		return "", nil
	}
	changes, err := k.repository("").Stashed() // with no stash it fails
	if err != nil {
		return "", nil
	}
	return k.repository("").Commit("refs/stash"), newContent(changes)
}

// unstashCommand brings back what a step put in a stash entry, whatever has become of that entry.
func (t Tree) unstashCommand(entry git.ID, step int) string {
	switch repo := t.repository(""); {
	case entry == "" || repo.Commit(string(entry)) == "":
		return fmt.Sprintf("rein undo --lost %d --yes", step)
	case repo.Commit("refs/stash") == entry:
		return "git stash pop"
	default:
		return "git stash apply " + entry.Short()
	}
}

// isUnstashed reports whether a file holds the uncommitted part of a stashed version again, on whatever base.
func (t Tree) isUnstashed(l loss) (isBack bool) {
	if l.Base == "" || stampOf(t.File(l.Path)).isBefore(l.Time) {
		return false
	}
	was, now, ok := readBoth(t.store.object(l.Was.ID), t.File(l.Path))
	if !ok {
		return false
	}
	// Where git fails, the work still counts as lost.
	_ = t.repository("").ReadBlobs([]git.ID{l.Base}, maxCompared, func(_ int, base []byte, isRead bool) error {
		addsWords := remainingShare(base, was, base) == 0
		isBack = isRead && addsWords && remainingShare(base, was, now) >= 0.75
		return nil
	})
	return isBack
}
