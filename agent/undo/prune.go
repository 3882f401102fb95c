package undo

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rein/internal/git"
	"rein/internal/state"
)

// pruneIfDue bounds the store. What cannot be removed now is left for the next time.
func (k *keeper) pruneIfDue() {
	if time.Since(k.Pruned) < min(12*time.Hour, k.limits.age) && k.Added < k.limits.total/16 {
		return
	}
	k.Pruned, k.Added = time.Now(), 0
	for _, e := range readFolder(k.store.path(scratchDir), -1) {
		_ = os.RemoveAll(filepath.Join(k.store.path(scratchDir), e.Name()))
	}
	size := k.pruneObjects(k.pruneSteps())
	k.pruneOtherStores(k.limits.total - size)
}

// pruneSteps removes the old steps, and returns when each version was last in one of the others.
func (k *keeper) pruneSteps() map[git.ID]time.Time {
	used, n := map[git.ID]time.Time{}, 0
	for step := range k.Steps() {
		if n++; n > maxSteps || time.Since(step.Time) > k.limits.age {
			_ = os.Remove(k.store.path(stepFile(step.ID)))
			continue
		}
		for _, c := range step.Changes {
			for _, v := range []Version{c.Before, c.After} {
				if v.isStored() && step.Time.After(used[v.ID]) {
					used[v.ID] = step.Time
				}
			}
		}
	}
	return used
}

// pruneObjects removes the copies that nothing needs, and then the costliest until the rest fit.
// The cost is size times age, so a database that changes in every step cannot push out
// a week's source files. It returns the size of what is left.
func (k *keeper) pruneObjects(used map[git.ID]time.Time) (total int64) {
	type object struct {
		file   string
		size   int64
		isLoss bool
		cost   float64
	}
	current, lost := map[git.ID]bool{}, map[git.ID]bool{}
	for _, f := range k.snapshot.Files {
		current[f.ID], current[f.Staged.Version.ID] = current[f.ID] || f.isStored() || f.Kind == committed, true
	}
	for _, l := range k.snapshot.Losses {
		lost[l.Was.ID] = true
	}
	var spare []object
	for _, e := range readFolder(k.store.path(objectsDir), -1) {
		id := git.ID(e.Name())
		file := k.store.object(id)
		last, isUsed := used[id]
		if !isUsed && !current[id] {
			_ = os.Remove(file)
			continue
		}
		size := stampOf(file).Size
		if total += size; !current[id] {
			spare = append(spare, object{file, size, lost[id], float64(size) * time.Since(last).Seconds()})
		}
	}
	slices.SortFunc(spare, func(a, b object) int { return cmp.Or(compareBool(a.isLoss, b.isLoss), cmp.Compare(b.cost, a.cost)) })
	for _, o := range spare {
		if total > k.limits.perTree() && os.Remove(o.file) == nil {
			total -= o.size
		}
	}
	return total
}

// pruneOtherStores removes the stores that have been unused for too long, and then the
// least recently used until the rest fit in the room.
func (k *keeper) pruneOtherStores(room int64) {
	root := filepath.Dir(k.store.dir)
	for _, e := range readFolder(filepath.Join(root, sessionsDir), -1) {
		if link := filepath.Join(root, sessionsDir, e.Name()); stampOf(link).isBefore(time.Now().Add(-k.limits.age)) {
			_ = os.Remove(link)
		}
	}
	var others []store
	used := map[store]time.Time{}
	for _, e := range readFolder(root, -1) {
		other := store{filepath.Join(root, e.Name())}
		if info, err := os.Stat(other.path(activityFile)); err == nil && other != k.store {
			others, used[other] = append(others, other), info.ModTime()
		}
	}
	slices.SortFunc(others, func(a, b store) int { return used[b].Compare(used[a]) })
	for _, other := range others {
		if size := other.size(); size <= room && time.Since(used[other]) <= k.limits.age {
			room -= size
		} else {
			other.removeIfIdle()
		}
	}
}

func (s store) size() (total int64) {
	for _, e := range readFolder(s.path(objectsDir), -1) {
		total += stampOf(s.object(git.ID(e.Name()))).Size
	}
	return total
}

func (s store) removeIfIdle() {
	if unlock, err := state.TryLock(s.path(lockFile), 0o600); err == nil {
		_ = os.RemoveAll(s.dir)
		unlock()
	}
}
