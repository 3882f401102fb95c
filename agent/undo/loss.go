package undo

import (
	"cmp"
	"slices"
	"time"

	"rein/internal/generated"
	"rein/internal/git"
)

// lossLife is how long a loss that nobody has answered is reported.
const lossLife = 7 * 24 * time.Hour

// A loss is work that was there before an agent's turn, and has vanished.
type loss struct {
	Step int       `json:"step"` // in which it went
	Time time.Time `json:"time"`
	Path Path      `json:"path"`
	// Was is the version to bring back, which step Since replaced.
	Was     Version `json:"was"`
	Since   int     `json:"since"`
	Stashed bool    `json:"stashed,omitzero"`
	// Entry is the commit that the stash made of it, and Base the blob that it was an edit of.
	Entry git.ID `json:"entry,omitzero"`
	Base  git.ID `json:"base,omitzero"`
}

// noteLosses finds the losses among a step's differences, and returns them in the order of their paths.
func (k *keeper) noteLosses(step Step, in *turn, found []difference, opaque bool) (losses []loss) {
	moved, key := movedContent(found), ""
	if in != nil {
		key = in.key()
	}
	var suspects []suspect
	for _, d := range found {
		isTurnsOwn := key != "" && d.old.Turn == key
		if !isTurnsOwn && !moved[d.Before.ID] && isWorthTelling(d, opaque) {
			suspects = append(suspects, k.suspect(d, step.ID, key))
		}
	}
	gone := k.withoutExpendable(k.vanished(suspects))
	entry, stashed := k.latestStash(gone, opaque)
	slices.SortStableFunc(gone, func(a, b suspect) int { return cmp.Or(cmp.Compare(a.Path, b.Path), compareBool(a.Staged, b.Staged)) })
	for _, s := range slices.CompactFunc(gone, func(a, b suspect) bool { return a.Path == b.Path }) {
		l := loss{Step: step.ID, Time: time.Now(), Path: s.Path, Was: s.Before, Since: s.since, Stashed: stashed[s.latest.ID]}
		if l.Stashed {
			l.Entry, l.Base = entry, s.old.Base
		}
		if k.isMostlyIn(s.Before, s.latest) {
			l.Was, l.Since = s.latest, step.ID // with the agent's edits, which took little away
		}
		losses = append(losses, l)
		k.credit(s.difference, credit{Turn: key})
	}
	if len(losses) > 0 {
		k.snapshot.Losses, k.snapshot.edited = append(k.snapshot.Losses, losses...), true
	}
	return losses
}

// A suspect is a difference whose Before is the file as the turn found it.
type suspect struct {
	difference
	since  int     // the step that replaced that version
	latest Version // before this step
}

// suspect also notes how the turn found the file, for its later steps.
func (k *keeper) suspect(d difference, step int, turn string) suspect {
	s := suspect{d, step, d.Before}
	if d.Staged {
		return s
	}
	if first := d.old.Found; first.Turn == turn && first.Step != 0 {
		s.Before, s.since = first.Version, first.Step
	} else if f, known := k.snapshot.Files[d.Path]; known {
		f.Found = firstSeen{turn, step, d.Before}
		k.snapshot.put(d.Path, f)
	}
	return s
}

func (k *keeper) tell(in *turn, step Step, losses []loss) {
	if in != nil && len(losses) > 0 {
		in.tell(k.groupLosses(losses)[0].notice(step))
	}
}

// movedContent returns the content that has left one path, and arrived at another.
func movedContent(found []difference) map[git.ID]bool {
	arrived, moved := map[git.ID]Path{}, map[git.ID]bool{}
	for _, d := range found {
		if d.After.ID != "" && d.After.ID != d.Before.ID && !d.Staged {
			arrived[d.After.ID] = d.Path
		}
	}
	for _, d := range found {
		if to, ok := arrived[d.Before.ID]; ok && to != d.Path {
			moved[d.Before.ID] = true
		}
	}
	return moved
}

// isWorthTelling leaves out what tools make, an agent's edit of an agent's work, and a staged
// version that a newer one has replaced.
func isWorthTelling(d difference, opaque bool) bool {
	isAgentsRevision := d.old.Turn != "" && d.After.Exists() && (!opaque || d.old.Kind == ignored)
	switch {
	case !d.Before.isWork() || d.Before.NotKept == notSeen || d.Minor || isReins(d.Path) || isAgentsRevision:
		return false
	case d.Staged:
		return !d.After.Exists() && !d.now.isWork()
	default:
		return d.old.Base != "" || !isToolsOwn(d.Path)
	}
}

// isToolsOwn reports what a tool makes again, whether or not git ignores it.
func isToolsOwn(path Path) bool {
	return generated.Always(string(path)) || (path.isFolder() && generated.Likely(string(path)))
}

// forgetRestored drops the losses whose work is back, or that are too old to matter. Work that has just come back
// is not that turn's own, so losing it again is a loss too.
func (k *keeper) forgetRestored(found []difference) {
	s := k.snapshot
	before := len(s.Losses)
	s.Losses = slices.DeleteFunc(s.Losses, func(l loss) bool {
		now := s.Files[l.Path]
		i := slices.IndexFunc(found, func(d difference) bool { return d.Path == l.Path && !d.Staged })
		isBack := now.Exists() && (now.ID == l.Was.ID || (i >= 0 && k.isUnstashed(l)))
		if isBack && i >= 0 {
			k.credit(found[i], credit{})
		}
		return isBack || time.Since(l.Time) > lossLife
	})
	s.edited = s.edited || len(s.Losses) != before
}

// forgetUndone drops the losses whose work an undo has brought back, if not to the byte.
func (k *keeper) forgetUndone(found []difference) {
	undone := map[Path]Version{}
	for _, d := range found {
		undone[d.Path] = d.After
	}
	k.snapshot.Losses = slices.DeleteFunc(k.snapshot.Losses, func(l loss) bool {
		return undone[l.Path].isStored() && k.isMostlyIn(l.Was, undone[l.Path])
	})
	k.snapshot.edited = true
}
