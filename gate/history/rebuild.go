package history

import (
	"path"
	"slices"

	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// originalsOf returns, as trees that are at hand, up to n of the drafts that may be what landed.
func (s *search) originalsOf(drafts []draft, n int) ([]verify.Original, error) {
	const maxExamined = 4 * maxDrafts
	var originals []verify.Original
	for _, d := range drafts[:min(len(drafts), maxExamined)] {
		trees := [2]ID{d.base(), d.tree()}
		if len(originals) >= n || d.base() == s.from || s.tried[trees] {
			continue
		}
		s.tried[trees] = true
		for _, rebuilt := range []func(draft) (verify.Original, bool, error){s.wholeOf, s.watchedPartOf} {
			o, ok, err := rebuilt(d)
			if err != nil {
				return nil, err
			}
			if ok {
				originals = append(originals, o)
			}
		}
	}
	return originals, nil
}

func (s *search) wholeOf(d draft) (verify.Original, bool, error) {
	files := d.files()
	if may, err := s.mayBeAll(files, s.landed); err != nil || !may {
		return verify.Original{}, false, err
	}
	return s.treesOf(d, files)
}

// watchedPartOf returns what landed, with the files that matter as they were reviewed.
// The other files may have been changed in any way since.
func (s *search) watchedPartOf(d draft) (verify.Original, bool, error) {
	if len(s.watched) == len(s.landed) {
		return verify.Original{}, false, nil
	}
	reviewed := d.files()
	var files []git.Change
	after := map[string]git.Version{}
	for _, f := range reviewed {
		landed, err := s.landingOf(f, reviewed)
		if err != nil {
			return verify.Original{}, false, err
		}
		if hasPath(s.watched, landed.Path) {
			files = append(files, f)
			after[landed.Path] = ""
			after[f.Path] = f.New
		}
	}
	if may, err := s.mayBeAll(files, s.watched); err != nil || !may {
		return verify.Original{}, false, err
	}
	base, err := s.standInBase(files)
	if err != nil || base == "" {
		return verify.Original{}, false, err
	}
	if has, err := s.recoverTexts(files, base, nil); err != nil || !has {
		return verify.Original{}, false, err
	}
	tree := s.edited(s.to, after)
	return verify.Original{Base: base, Tree: tree}, tree != "", nil
}

// ofRecord returns one record's change, if the span may land it as a whole or as a part.
func (s *search) ofRecord(e *notes.Entry) (verify.Original, bool, error) {
	if may, err := s.mayBePart(e.Files); err != nil || !may {
		return verify.Original{}, false, err
	}
	// Every change to a file meets all of that file's rejections, so nearly all must end here.
	part := keep(s.landed, func(landed git.Change) bool {
		return slices.ContainsFunc(e.Files, func(f git.Change) bool { return path.Base(f.Path) == path.Base(landed.Path) })
	})
	growth, err := s.git.Growth(part)
	// A rename, or a hunk that the base has too, changes the size. Look for
	// those only in the records of the last months.
	const months = 90 * 24 * 60 * 60
	isRecent := s.effort == verify.FullSearch && s.last().Committed-e.Time.Unix() < months
	if err != nil || (growth != e.Growth && !isRecent) {
		return verify.Original{}, false, err
	}
	return s.treesOf(draft{e}, e.Files)
}

// treesOf makes a draft's trees again, which this repository may never have received.
func (s *search) treesOf(d draft, files []git.Change) (o verify.Original, ok bool, err error) {
	hasBase, err := s.HasTree(d.base())
	if o.Base = d.base(); err == nil && !hasBase {
		o.Base, err = s.standInBase(files)
	}
	if err != nil || o.Base == "" {
		return o, false, err
	}
	if atHand, err := s.HasTree(d.tree()); err != nil || (atHand && hasBase) {
		return verify.Original{Base: d.base(), Tree: d.tree()}, true, err
	}
	if has, err := s.recoverTexts(files, o.Base, d); err != nil || !has {
		return o, false, err
	}
	after := map[string]git.Version{}
	for _, f := range files {
		after[f.Path] = f.New
	}
	o.Tree = s.edited(o.Base, after)
	return o, o.Tree != "", nil
}

// standInBase returns the span's own base, with the files as they were before a reviewed
// change. It returns "" if one of those is not at hand.
func (s *search) standInBase(files []git.Change) (ID, error) {
	before := map[string]git.Version{}
	for _, f := range files {
		if has, err := s.hasContent(f.Old); err != nil || !has {
			return "", err
		}
		landed, err := s.landingOf(f, files)
		if err != nil {
			return "", err
		}
		before[landed.Path] = ""
		before[f.Path] = f.Old
	}
	return s.edited(s.from, before), nil
}

// edited returns "" for what no tree can hold: anyone may have written the record.
func (s *search) edited(tree ID, versions map[string]git.Version) ID {
	tree, _ = s.git.Edited(tree, versions)
	return tree
}
