package undo

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"rein/internal/generated"
	"rein/internal/git"
	"rein/internal/text"
)

// lossLife is how long a loss that nobody has answered is reported.
const lossLife = 7 * 24 * time.Hour

// A loss is work that was there before an agent's turn, and has vanished.
type loss struct {
	Step int       `json:"step"`
	Time time.Time `json:"time"`
	Path Path      `json:"path"`
	Was  Version   `json:"was"`
}

// noteLosses finds the losses among a step's differences, and leaves word for the agent.
func (k *keeper) noteLosses(step Step, in *turn, found []difference, mayAskGit bool) {
	moved := movedContent(found)
	lost := slices.DeleteFunc(slices.Clone(found), func(d difference) bool {
		isTurnsOwn := in != nil && d.old.Turn == in.key()
		return isTurnsOwn || moved[d.Before.ID] || !isWorthTelling(d)
	})
	if lost = k.vanished(lost, mayAskGit); len(lost) == 0 {
		return
	}
	var losses []loss
	for _, d := range lost {
		losses = append(losses, loss{step.ID, time.Now(), d.Path, d.Before})
		if in != nil {
			k.credit(d, in.key())
		}
	}
	slices.SortFunc(losses, func(a, b loss) int { return cmp.Compare(a.Path, b.Path) })
	k.snapshot.Losses, k.snapshot.edited = append(k.snapshot.Losses, losses...), true
	if in != nil {
		in.tell(groupLosses(losses)[0].notice())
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

// isWorthTelling leaves out what tools make, and a staged version that a newer one has replaced.
func isWorthTelling(d difference) bool {
	isToolsOutput := d.old.Kind == ignored && d.old.Turn != "" && d.After.Exists()
	switch {
	case !d.Before.isWork() || d.Before.NotKept == notSeen || isReins(d.Path) || isToolsOutput:
		return false
	case d.Staged:
		return !d.After.Exists() && !d.now.isWork()
	case d.Path.isOutside():
		return !d.After.Exists()
	default:
		return d.old.Base != "" || !isToolsOwn(d.Path)
	}
}

// isToolsOwn reports what a tool makes again, whether or not git ignores it.
func isToolsOwn(path Path) bool {
	return generated.Always(string(path)) || (path.isFolder() && generated.Likely(string(path)))
}

// forgetRestored drops the losses whose work is back, or that are too old to matter.
func (k *keeper) forgetRestored() {
	s := k.snapshot
	before := len(s.Losses)
	s.Losses = slices.DeleteFunc(s.Losses, func(l loss) bool {
		now := s.Files[l.Path]
		return time.Since(l.Time) > lossLife || (now.Exists() && now.ID == l.Was.ID)
	})
	s.edited = s.edited || len(s.Losses) != before
}

// forgetLosses drops the losses at the paths that an undo has changed.
func (k *keeper) forgetLosses(found []difference) {
	undone := map[Path]bool{}
	for _, d := range found {
		undone[d.Path] = true
	}
	k.snapshot.Losses = slices.DeleteFunc(k.snapshot.Losses, func(l loss) bool { return undone[l.Path] })
	k.snapshot.edited = true
}

// Dismiss stops the losses so far from being reported. Their steps can still be undone.
func (t Tree) Dismiss() error {
	return t.keep(func(k *keeper) error {
		s := k.current()
		s.Losses, s.edited = nil, true
		return nil
	})
}

// A Loss is the work that vanished in one step.
type Loss struct {
	Step    int       `json:"step"`
	Kept    []Path    `json:"kept"`
	NotKept []NotKept `json:"not_kept,omitempty"`
}

// NotKept is a file or folder that there is no copy of.
type NotKept struct {
	Path Path   `json:"path"`
	Why  string `json:"why"`
}

func (n NotKept) String() string { return string(n.Path) + " (" + n.Why + ")" }

// Names lists the first few paths, and counts the rest.
func Names(paths []Path, n int) string {
	all := make([]string, len(paths))
	for i, path := range paths {
		all[i] = string(path)
	}
	return text.Some(all, n)
}

// Describe lists the first few files with their reasons.
func Describe(notKept []NotKept) string {
	all := make([]string, len(notKept))
	for i, n := range notKept {
		all[i] = n.String()
	}
	return text.Some(all, 5)
}

// groupLosses takes losses in the order of their steps.
func groupLosses(losses []loss) (groups []Loss) {
	for i, l := range losses {
		if i == 0 || l.Step != losses[i-1].Step {
			groups = append(groups, Loss{Step: l.Step})
		}
		switch g := &groups[len(groups)-1]; {
		case l.Was.NotKept != "":
			g.NotKept = append(g.NotKept, NotKept{l.Path, l.Was.NotKept})
		case i == 0 || l.Path != losses[i-1].Path || len(g.Kept) == 0:
			g.Kept = append(g.Kept, l.Path)
		}
	}
	return groups
}

func (l Loss) notice() string {
	notice := "rein: uncommitted work that was here before this turn is gone (work-lost)"
	if len(l.Kept) > 0 {
		notice += "\n  files: " + text.Safe(Names(l.Kept, 20))
	}
	if len(l.NotKept) > 0 {
		notice += "\n  gone, with no copy: " + text.Safe(Describe(l.NotKept))
	}
	if len(l.Kept) == 0 {
		return notice + "\n  Tell the user."
	}
	return notice + fmt.Sprintf("\n  unless the user asked for that, tell them, and bring it back: rein undo --step %d --yes", l.Step)
}

// A Standing is what a person should know of a tree's uncommitted work.
type Standing struct {
	Lost    []Loss    `json:"lost,omitempty"`
	NotKept []NotKept `json:"not_kept,omitempty"`
	Failure string    `json:"snapshot_failed,omitempty"`
}

// Standing reads the store as the last hook left it. It takes no snapshot, and writes nothing.
func (t Tree) Standing() Standing {
	a, _ := load[activity](t.store, activityFile)
	s, err := t.store.loadSnapshot()
	if err = cmp.Or(t.store.checkWritable(), err); err != nil {
		a.Failure = err.Error()
	}
	open := slices.DeleteFunc(s.Losses, func(l loss) bool { return time.Since(l.Time) > lossLife || t.isBack(l) })
	return Standing{Lost: groupLosses(open), NotKept: s.notKept(), Failure: a.Failure}
}

func (t Tree) isBack(l loss) bool {
	now := stampOf(t.File(l.Path))
	if l.Was.ID == "" || !now.isFile() {
		return l.Was.ID == "" && now != stamp{} && l.Path.isFolder()
	}
	if now.Size != stampOf(t.store.object(l.Was.ID)).Size {
		return false
	}
	id, _ := hashFile(io.Discard, t.File(l.Path), now)
	return id == l.Was.ID
}

// notKept lists what a person might expect to be kept, and is not.
func (s *snapshot) notKept() (all []NotKept) {
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		why := s.Files[path].NotKept
		isExpected := slices.Contains([]string{"", gitsOwn, ownWorktree, builtProgram}, why) || isToolsOwn(path)
		if !isExpected {
			all = append(all, NotKept{path, why})
		}
	}
	return all
}
