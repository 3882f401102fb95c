package history

import (
	"path"
	"slices"

	"rein/gate/history/rebuild"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// rebuildAll makes the reviewed trees again, which this repository may never have
// received: each is what the span would have been on the draft's base.
func (s *search) rebuildAll(drafts []draft) ([]verify.Original, error) {
	backwards := make([]git.ThreeWay, len(drafts))
	for i, d := range drafts {
		backwards[i] = git.ThreeWay{Base: s.Span.From, Ours: d.base, Theirs: s.Span.To}
	}
	if err := s.mergeAll(backwards); err != nil {
		return nil, err
	}
	var originals []verify.Original
	for i, d := range drafts {
		tree := s.merges[backwards[i]].Tree
		var err error
		if tree != d.tree && (s.Record != nil || len(s.Files) == len(s.landed)) {
			tree, err = s.assemble(d)
		}
		if err != nil {
			return nil, err
		}
		if tree != "" {
			originals = append(originals, verify.Original{Base: d.base, Tree: tree})
		}
	}
	return originals, nil
}

// assemble makes a draft's tree from its files. It returns "" if one cannot be had.
func (s *search) assemble(d draft) (ID, error) {
	versions := map[string]git.Version{}
	for _, f := range d.files {
		has, err := s.hasContent(f.New)
		if err == nil && !has && s.Span.Effort == verify.FullSearch {
			has, err = s.rebuildFile(f)
		}
		if err != nil || !has {
			return "", err
		}
		versions[f.Path] = f.New
	}
	return s.edited(d.base, versions), nil
}

// edited returns "" for what no tree can hold: anyone may have written the record.
func (s *search) edited(tree ID, versions map[string]git.Version) ID {
	tree, _ = s.git.Edited(tree, versions)
	return tree
}

func (r *Repo) hasContent(v git.Version) (bool, error) {
	if !v.IsBlob() {
		return true, nil
	}
	o, err := r.git.Stat(string(v.ID()))
	return o.Type == "blob", err
}

// rebuildFile finds a reviewed version that no merge gives back, because the base has
// made some of its edits too, or git's union driver has joined them to the base's.
func (s *search) rebuildFile(f git.Change) (bool, error) {
	from, err := s.Version(s.Span.From, f.Path)
	if err != nil {
		return false, err
	}
	to, err := s.Version(s.Span.To, f.Path)
	if err != nil || to == "" {
		return false, err
	}
	var texts [][]byte
	err = s.Texts([]git.Change{{Old: f.Old, New: from}, {Old: from, New: to}}, func(_ int, before, after []byte, isText bool) {
		if isText {
			texts = append(texts, before, after)
		}
	})
	if err != nil || len(texts) < 4 {
		return false, err
	}
	text, found := rebuild.File(texts[0], texts[1], texts[3], func(text []byte) bool { return s.git.BlobID(text) == f.New.ID() })
	if found {
		_, err = s.git.ScratchBlob(text)
	}
	return found, err
}

// ofRecord returns the one record's change between trees that are at hand, if the
// span may land it.
func (s *search) ofRecord() ([]verify.Original, error) {
	d := draftOf(s.Record)
	if may, err := s.mayLand(s.Record); err != nil || !may {
		return nil, err
	}
	hasBase, err := s.HasTree(d.base)
	if err != nil {
		return nil, err
	}
	if !hasBase {
		// The span's own base serves, with the files as they were before the change.
		before := map[string]git.Version{}
		for _, f := range d.files {
			if has, err := s.hasContent(f.Old); err != nil || !has {
				return nil, err
			}
			before[f.Path] = f.Old
		}
		if d.base = s.edited(s.Span.From, before); d.base == "" {
			return nil, nil
		}
	}
	if atHand, err := s.HasTree(d.tree); err != nil || (atHand && hasBase) {
		return []verify.Original{{Base: d.base, Tree: d.tree}}, err
	}
	return s.rebuildAll([]draft{d})
}

// mayLand makes the tests of a record that need no merge. Every change to a file meets
// all of that file's rejections, so nearly all must end here.
func (s *search) mayLand(e *notes.Entry) (bool, error) {
	if whole, err := s.landsWhole(e.Files); err != nil || !whole {
		return false, err
	}
	if same, err := s.hasSameLines(e.Files, s.landed); err != nil || !same {
		return false, err
	}
	part := keep(s.landed, func(landed git.Change) bool {
		return slices.ContainsFunc(e.Files, func(f git.Change) bool { return path.Base(f.Path) == path.Base(landed.Path) })
	})
	if growth, err := s.git.Growth(part); err != nil || growth == e.Growth {
		return true, err
	}
	// A rename, or a hunk that the base has too, changes the size. Look for
	// those only in the records of the last months.
	const months = 90 * 24 * 60 * 60
	return s.Span.Effort == verify.FullSearch && s.Span.Last().Committed-e.Time.Unix() < months, nil
}
