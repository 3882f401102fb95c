package marks

import (
	"slices"
	"strconv"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

// Progress is how much of one file's change the user has read.
type Progress struct {
	// Proof is empty if they have read none of it.
	Proof Proof
	// Rest is what has changed since they read it, or nil if nothing has.
	Rest *git.FileDiff
	// Relayed is set where the mark was made in a coding agent's session.
	Relayed bool
	// Stale is set where they marked a version that cannot be compared with this one.
	Stale bool
}

// Done reports whether nothing is left to read.
func (p Progress) Done() bool { return p.Proof != "" && p.Rest == nil }

// A Memory is what the user's marks and verdicts say about one change.
type Memory struct {
	Verdicts
	Drafts Drafts

	repo  *git.Repo
	marks map[string][]mark
}

// Recall reads the user's marks and verdicts. Marks that cannot be read cost a warning.
func Recall(p *project.Project, c gate.Change, warn func(line string)) (*Memory, error) {
	book, err := Of(p, c)
	if err != nil {
		return nil, err
	}
	s, err := book.read()
	if err != nil {
		warn(err.Error())
	}
	verdicts, err := readVerdicts(p, c, warn)
	return &Memory{verdicts, s.Drafts, p.Repo, s.Files}, err
}

// A sighting is what a file would be now, if its change were only what the user has read.
type sighting struct {
	file    int
	version git.Version
	proof   Proof
	relayed bool
}

// Progress returns the user's progress in each file of the whole change.
func (m *Memory) Progress(diffs []git.FileDiff) ([]Progress, error) {
	all := make([]Progress, len(diffs))
	sightings, err := m.replay(diffs)
	if err != nil {
		return nil, err
	}
	for i, d := range diffs {
		all[i].Stale = len(m.marksOf(d)) > 0
		if version, ok := m.lastSeen(d); ok {
			sightings = append(sightings, sighting{i, version, Verdict, false})
		}
	}
	var partial []sighting
	for _, s := range sightings {
		switch d, p := diffs[s.file], &all[s.file]; {
		case p.Done():
		case s.version == d.New:
			*p = Progress{Proof: s.proof, Relayed: s.relayed}
		case s.version == d.Old:
			p.Stale = false // what they read is part of the base by now
		case s.version != "" && d.New != "":
			partial = append(partial, s)
		}
	}
	partial = slices.DeleteFunc(partial, func(s sighting) bool { return all[s.file].Done() })
	rests, err := m.rests(partial, diffs)
	for n, rest := range rests {
		s := partial[n]
		if p := &all[s.file]; p.Rest == nil || size(*rest) < size(*p.Rest) {
			*p = Progress{Proof: s.proof, Rest: rest, Relayed: s.relayed}
		}
	}
	return all, err
}

// ProgressInCommit is Progress for the files of one commit, each of which is either marked or not.
func (m *Memory) ProgressInCommit(diffs []git.FileDiff) []Progress {
	all := make([]Progress, len(diffs))
	for i, d := range diffs {
		if way, ok := wayTo(m.marksOf(d), d.New, d.Old); ok && way.Old == d.Old {
			all[i] = Progress{Proof: Marked, Relayed: way.Relayed}
		}
	}
	return all
}

func size(d git.FileDiff) int {
	added, removed := d.Counts()
	return added + removed
}

func (m *Memory) marksOf(d git.FileDiff) []mark {
	isOtherMove := func(k mark) bool { return k.From != text.Safe(d.From) }
	return slices.DeleteFunc(slices.Clone(m.marks[text.Safe(d.Path)]), isOtherMove)
}

// wayTo joins marks that follow on from each other into one that ends at a version. It goes back as far
// as it can, and no further than start.
func wayTo(marks []mark, end, start git.Version) (way mark, ok bool) {
	marks = slices.Clone(marks)
	slices.Reverse(marks)
	for at := end; !ok || at != start; at = way.Old {
		i := slices.IndexFunc(marks, func(k mark) bool { return k.New == at && k.Old == start })
		if i < 0 {
			i = slices.IndexFunc(marks, func(k mark) bool { return k.New == at })
		}
		if i < 0 {
			break
		}
		if !ok {
			way, ok = marks[i], true
		}
		way.Old, way.Relayed = marks[i].Old, way.Relayed || marks[i].Relayed
		marks = slices.Delete(marks, i, i+1)
	}
	return way, ok
}

// replay puts each file's marked change on the base that the file has now. One that conflicts is left out.
func (m *Memory) replay(diffs []git.FileDiff) (sightings []sighting, err error) {
	var rebased []sighting
	var bases, ours, theirs []git.Version
	for i, d := range diffs {
		marks := m.marksOf(d)
		if len(marks) == 0 {
			continue
		}
		way, ok := wayTo(marks, d.New, d.Old)
		if !ok || way.Old != d.Old {
			way, _ = wayTo(marks, marks[len(marks)-1].New, d.Old)
		}
		s := sighting{i, way.New, Marked, way.Relayed}
		switch {
		case way.Old == d.Old || way.New == d.Old:
			sightings = append(sightings, s)
		case m.has(way.Old) && m.has(way.New) && m.has(d.Old):
			rebased = append(rebased, s)
			bases, ours, theirs = append(bases, way.Old), append(ours, d.Old), append(theirs, way.New)
		}
	}
	if len(rebased) == 0 {
		return sightings, nil
	}
	trees, err := m.trees(bases, ours, theirs)
	if err != nil {
		return nil, err
	}
	merged, err := m.repo.MergeTrees(git.ThreeWay{Base: trees[0], Ours: trees[1], Theirs: trees[2]})
	if err != nil {
		return nil, err
	}
	for n, s := range rebased {
		s.version, err = m.repo.VersionAt(merged[0].Tree, strconv.Itoa(n))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(merged[0].Conflicts, strconv.Itoa(n)) {
			sightings = append(sightings, s)
		}
	}
	return sightings, nil
}

// has reports whether a version is an ordinary file that git has not thrown away.
func (m *Memory) has(v git.Version) bool {
	if v.Mode() != "100644" && v.Mode() != "100755" {
		return false
	}
	id, isID := git.ParseID(string(v.ID()))
	if !isID {
		return false
	}
	found, _ := m.repo.Has(id)
	return found
}

// rests compares each sighting with its file as it is now. The result is by the sighting's index.
func (m *Memory) rests(sightings []sighting, diffs []git.FileDiff) (map[int]*git.FileDiff, error) {
	if len(sightings) == 0 {
		return nil, nil
	}
	seen, now := make([]git.Version, len(sightings)), make([]git.Version, len(sightings))
	for n, s := range sightings {
		if m.has(s.version) {
			seen[n], now[n] = s.version, diffs[s.file].New
		}
	}
	trees, err := m.trees(seen, now)
	if err != nil {
		return nil, err
	}
	found, err := m.repo.FileDiffs(trees[0], trees[1])
	rests := map[int]*git.FileDiff{}
	for _, rest := range found {
		n, _ := strconv.Atoi(rest.Path)
		rest.Path = diffs[sightings[n].file].Path
		rests[n] = &rest
	}
	return rests, err
}

// trees makes a tree of each list, with the indexes as names, so that one run of git serves every file.
func (m *Memory) trees(lists ...[]git.Version) ([]git.ID, error) {
	trees := make([]git.ID, len(lists))
	for i, versions := range lists {
		files := map[string]git.Version{}
		for n, v := range versions {
			files[strconv.Itoa(n)] = v
		}
		var err error
		if trees[i], err = m.repo.Edited(m.repo.EmptyTree, files); err != nil {
			return nil, err
		}
	}
	return trees, nil
}
