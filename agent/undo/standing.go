package undo

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"rein/internal/text"
)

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
	Step    int    `json:"step"`
	Kept    []Path `json:"kept"`
	Stashed []Path `json:"stashed,omitempty"` // kept too, and put in git's stash
	// Unstash is the command that brings those back.
	Unstash string    `json:"unstash,omitempty"`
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
func (t Tree) groupLosses(losses []loss) (groups []Loss) {
	for i, l := range losses {
		if i == 0 || l.Step != losses[i-1].Step {
			groups = append(groups, Loss{Step: l.Step})
		}
		switch g := &groups[len(groups)-1]; {
		case l.Was.NotKept != "":
			g.NotKept = append(g.NotKept, NotKept{l.Path, l.Was.NotKept})
		case l.Stashed:
			g.Stashed = append(g.Stashed, l.Path)
			if g.Unstash == "" {
				g.Unstash = t.unstashCommand(l.Entry, l.Step)
			}
		default:
			g.Kept = append(g.Kept, l.Path)
		}
	}
	return groups
}

func (l Loss) notice(step Step) string {
	lines := []string{"rein: uncommitted work that was here before this turn is gone (work-lost)"}
	if len(l.Kept) > 0 {
		lines = append(lines, "files: "+Names(l.Kept, 20))
	}
	if len(l.Stashed) > 0 {
		lines = append(lines, "stashed: "+Names(l.Stashed, 20))
	}
	if len(l.NotKept) > 0 {
		lines = append(lines, "gone, with no copy: "+Describe(l.NotKept))
	}
	switch {
	case step.IsBetweenCalls():
		lines = append(lines, fmt.Sprintf("it went between your calls, perhaps by the user's hand. If a job of yours did it: rein undo --lost %d --yes", l.Step))
	case len(l.Kept) > 0:
		lines = append(lines, fmt.Sprintf("unless the user asked for that, tell them, and bring it back: rein undo --lost %d --yes", l.Step))
	case len(l.Stashed) > 0:
		lines = append(lines, "before you stop, bring it back: "+l.Unstash)
	default:
		lines = append(lines, "tell the user")
	}
	for i, line := range lines {
		lines[i] = text.Safe(line)
	}
	return strings.Join(lines, "\n  ")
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
	open := slices.DeleteFunc(s.Losses, func(l loss) bool { return time.Since(l.Time) > lossLife || t.isBack(l) || t.isUnstashed(l) })
	return Standing{Lost: t.groupLosses(open), NotKept: s.notKept(), Failure: a.Failure}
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
		f := s.Files[path]
		isExpected := slices.Contains([]string{"", gitsOwn, built}, f.NotKept) || f.Kind.isRestless() || isToolsOwn(path)
		if !isExpected {
			all = append(all, NotKept{path, f.NotKept})
		}
	}
	return all
}
