package comments

import (
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
)

// maxFile is the size of the largest file in which lines are followed.
const maxFile = 16 << 20

// A placer follows threads into two trees. It reads and compares each version once.
type placer struct {
	repo     *git.Repo
	from, to gate.ID
	versions map[gate.ID]version
	fates    map[[2]gate.ID][]fate
}

// PlaceIn returns the threads as they lie in the difference between two trees.
func PlaceIn(p *project.Project, threads []Thread, from, to gate.ID) ([]Thread, error) {
	pl := placer{p.Repo, from, to, map[gate.ID]version{}, map[[2]gate.ID][]fate{}}
	threads = slices.Clone(threads)
	for i := range threads {
		if err := pl.place(&threads[i]); err != nil {
			return nil, err
		}
	}
	return threads, nil
}

// read returns nil for a blob that is not here, or too large.
func (pl placer) read(blob gate.ID) (version, error) {
	if v, ok := pl.versions[blob]; ok {
		return v, nil
	}
	err := pl.repo.ReadBlobs([]gate.ID{blob}, maxFile, func(_ int, data []byte, _ bool) error {
		pl.versions[blob] = versionOf(data)
		return nil
	})
	return pl.versions[blob], err
}

func (pl placer) place(t *Thread) error {
	a, tree := t.anchor, pl.to
	if a.Blob == "" {
		return nil
	}
	if a.Removed {
		tree = pl.from
	}
	t.Spot, t.Outdated = Spot{a.Path, a.Line, a.EndLine, a.Removed, ""}, true
	before, err := pl.read(a.Blob)
	if err != nil {
		return err
	}
	if a.Line > 0 && a.Line <= len(before) {
		t.Quote = text.Cut(before[a.Line-1], 200)
		before.describe(&a)
	}
	now, err := pl.repo.VersionAt(tree, a.Path)
	if err != nil {
		return err
	}
	if now != "" {
		t.Spot, t.Outdated, err = pl.follow(a, a.Path, now.ID())
		return err
	}
	return pl.followMove(t, a)
}

// followMove looks for the lines of a file that is gone among the files that the change adds.
func (pl placer) followMove(t *Thread, a notes.Anchor) error {
	const mostFiles = 200
	changes, err := pl.repo.Diff(pl.from, pl.to)
	if err != nil || a.Removed {
		return err
	}
	added := slices.DeleteFunc(changes, func(c git.Change) bool { return c.Old != "" || !c.New.IsBlob() })
	if i := slices.IndexFunc(added, func(c git.Change) bool { return c.New.ID() == a.Blob }); i >= 0 {
		t.Path, t.Blob, t.Outdated = added[i].Path, a.Blob, false
		return nil
	}
	inAnother := a
	inAnother.Unique = false // in another file, the line alone proves nothing
	for _, c := range added[:min(len(added), mostFiles)] {
		v, err := pl.read(c.New.ID())
		if err != nil {
			return err
		}
		if _, found := byDigests(inAnother, v); found || v.hasMostOf(pl.versions[a.Blob]) {
			t.Spot, t.Outdated, err = pl.follow(a, c.Path, c.New.ID())
			return err
		}
	}
	return nil
}

// follow finds an anchor in another version of its file.
func (pl placer) follow(a notes.Anchor, path string, blob gate.ID) (s Spot, outdated bool, err error) {
	s = Spot{path, a.Line, a.EndLine, a.Removed, blob}
	if blob == a.Blob || a.Line == 0 {
		return s, false, nil
	}
	after, err := pl.read(blob)
	if err != nil {
		return s, true, err
	}
	if before := pl.versions[a.Blob]; a.Line <= len(before) {
		pair := [2]gate.ID{a.Blob, blob}
		if pl.fates[pair] == nil {
			pl.fates[pair] = fates(before, after)
		}
		if line, end, found := byDiff(a, before, pl.fates[pair]); found {
			s.Line, s.EndLine = line, end
			return s, false, nil
		}
		s.Line = pl.fates[pair][a.Line-1].line
		if !a.Unique { // its like elsewhere in the file is not the line that the diff removed
			a.Around = [5]uint16{}
		}
	}
	if line, found := byDigests(a, after); found {
		s.Line, s.EndLine = line, line+min(a.EndLine-a.Line, len(after)-line)
		return s, false, nil
	}
	s.Line = min(s.Line, len(after))
	s.EndLine = s.Line
	return s, true, nil
}
