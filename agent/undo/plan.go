package undo

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"rein/internal/disk"
)

// A Plan is what an undo would do.
type Plan struct {
	Request Request `json:"-"`
	// Steps are those that it takes back, newest first.
	Steps []Step `json:"-"`
	// Changes lead from each file as it is to what it will be.
	Changes []Change `json:"changes"`
	// Left are the files that cannot go back, or not all the way.
	Left []Left `json:"left,omitempty"`
}

// Left is a file that an undo leaves out.
type Left struct {
	Path Path   `json:"path"`
	Why  string `json:"why"`
	// Step, if set, has the version that was asked for, which Tree.Show can give.
	Step   int  `json:"step,omitzero"`
	Staged bool `json:"staged,omitzero"`
}

// Refresh takes a snapshot, so that a call that never reported its end has its step.
func (t Tree) Refresh() error {
	if !disk.Exists(t.store.path(snapshotFile)) {
		return nil
	}
	return t.keep(func(k *keeper) error { return k.retake(false) })
}

// A link is a change with its step.
type link struct {
	Change
	step int
}

// Plan works out an undo, and changes nothing.
func (t Tree) Plan(r Request) (Plan, error) {
	steps, err := t.Select(r)
	p := Plan{Request: r, Steps: steps, Changes: []Change{}}
	chains := map[Path][]link{}
	for _, step := range steps {
		for _, c := range step.Changes {
			switch l := (link{c, step.ID}); {
			case c.Staged && c.Before.ID != "" && !c.After.Exists():
				p.Left = append(p.Left, Left{c.Path, "the index had another version, which an undo does not stage again", step.ID, true})
			case !c.Staged && !slices.Contains(chains[c.Path], l):
				chains[c.Path] = append(chains[c.Path], l)
			}
		}
	}
	folders := reader{tree: t, folders: map[Path]stamp{}}
	for _, path := range slices.Sorted(maps.Keys(chains)) {
		p.add(t, path, t.versionNow(&folders, path), chains[path])
	}
	return p, err
}

// versionNow reads a file, and keeps nothing.
func (t Tree) versionNow(folders *reader, path Path) Version {
	s := stampOf(t.File(path))
	if !folders.folder(path.parent()).isFolder() || !s.isFile() {
		return Version{}
	}
	if s.Size > t.limits.perFile() {
		return Version{NotKept: "it is larger than " + mebibytes(t.limits.perFile())}
	}
	id, err := hashFile(io.Discard, t.File(path), s)
	if err != nil {
		return Version{NotKept: reason(err)}
	}
	return Version{ID: id, Mode: s.fileMode()}
}

// add follows a file's changes back from how it is now, as far as each ends where the next begins.
// A gap is somebody's later work.
func (p *Plan) add(t Tree, path Path, now Version, chain []link) {
	oldest := chain[len(chain)-1]
	if now.equals(oldest.Before) {
		return
	}
	target, left := now, Left{Path: path}
	for _, l := range chain {
		left.Why = obstacle(target, l, len(p.Request.Paths) > 0 || p.Request.Lost != 0)
		if left.Why != "" {
			break
		}
		target = l.Before
	}
	if left.Why != "" && p.Request.Lost != 0 {
		target = now // half of the way back may hold less of the work than the file does
	}
	if target != now {
		if why := t.whyUnavailable(target); why != "" {
			target, left.Why = now, why
		}
	}
	if !target.equals(now) && target != now {
		p.Changes = append(p.Changes, Change{Path: path, Before: now, After: target})
	}
	if left.Why == "" {
		return
	}
	if oldest.Before.ID != "" && t.whyUnavailable(oldest.Before) == "" {
		left.Step = oldest.step
	}
	p.Left = append(p.Left, left)
}

// obstacle says why a change cannot be taken back from a file that is in the given version.
// A file that is asked for by name may come back after a later deletion, as that replaces nothing.
func obstacle(v Version, l link, isNamed bool) string {
	switch {
	case l.Before.NotKept != "":
		return fmt.Sprintf("there is no copy from before step %d: %s", l.step, l.Before.NotKept)
	case v.NotKept != "":
		return "there would be no way back: " + v.NotKept
	case v.equals(l.After), v.equals(l.Before), isNamed && !v.Exists():
		return ""
	default:
		return fmt.Sprintf("it has changed since step %d", l.step)
	}
}

func (t Tree) whyUnavailable(v Version) string {
	if !v.isStored() {
		return ""
	}
	if _, err := t.store.verified(v.ID); err != nil {
		return reason(err)
	}
	return ""
}
