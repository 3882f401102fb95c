package marks

import (
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/project"
	"rein/project/approval"
)

// Verdicts is approval.ToRead's answer, file by file.
type Verdicts struct {
	approval.Reading

	// isNarrowed is false where no verdict of the user's spares them anything.
	isNarrowed bool
	// unread holds, for each path, the steps that they have yet to read, oldest first.
	unread map[string][]git.Change
}

func readVerdicts(p *project.Project, c gate.Change, warn func(line string)) (Verdicts, error) {
	reading, err := approval.ToRead(p, c, false, warn)
	v := Verdicts{Reading: reading, unread: map[string][]git.Change{}}
	v.isNarrowed = len(v.Patches) == 0 || slices.ContainsFunc(v.Patches, func(p gate.Patch) bool { return p.Narrowed })
	if err != nil || !v.isNarrowed {
		return v, err
	}
	for _, patch := range v.Patches {
		changes, err := p.Repo.Diff(patch.From, patch.To)
		if err != nil {
			return v, err
		}
		for _, change := range changes {
			if shows(patch, change.Path) {
				v.unread[change.Path] = append(v.unread[change.Path], change)
			}
		}
	}
	return v, nil
}

func shows(p gate.Patch, path string) bool {
	return len(p.Paths) == 0 || slices.Contains(p.Paths, path)
}

// lastSeen returns the version from which the unread steps lead to the file as it is now.
func (v Verdicts) lastSeen(d git.FileDiff) (git.Version, bool) {
	if !v.isNarrowed || len(v.unread[d.From]) > 0 {
		return "", false
	}
	at := d.New
	for _, step := range slices.Backward(v.unread[d.Path]) {
		if step.New != at {
			return "", false
		}
		at = step.Old
	}
	return at, true
}

// HasSeen reports whether a verdict of the user's covered some content that is only in history.
func (v Verdicts) HasSeen(t gate.Transient) bool {
	isSame := func(other gate.Transient) bool { return other.Commit == t.Commit && other.Path == t.Path }
	isUnread := func(p gate.Patch) bool { return p.Commit == t.Commit || slices.ContainsFunc(p.OnlyInHistory, isSame) }
	return v.isNarrowed && !slices.ContainsFunc(v.Patches, isUnread)
}

// Dropped returns what there is to read in files that the change leaves alone: an edit that was taken
// back since the user's verdict, or the side of a conflict that a merge passed over.
func (m *Memory) Dropped(c gate.Change, diffs []git.FileDiff) ([]git.FileDiff, error) {
	changed := map[string]bool{}
	for _, d := range diffs {
		changed[d.Path], changed[d.From] = true, true
	}
	var dropped []git.FileDiff
	for _, patch := range m.Patches {
		if patch.Commit != "" || patch.From == c.Base {
			continue
		}
		all, err := m.repo.FileDiffs(patch.From, patch.To)
		if err != nil {
			return nil, err
		}
		dropped = append(dropped, slices.DeleteFunc(all, func(d git.FileDiff) bool { return changed[d.Path] || !shows(patch, d.Path) })...)
	}
	return dropped, nil
}
