package history

import (
	"bytes"
	"path"
	"slices"

	"rein/gate/verify"
	"rein/internal/git"
)

// mayBeAll makes the cheap tests of whether some reviewed files are all that landed and matters.
func (s *search) mayBeAll(reviewed, landed []git.Change) (bool, error) {
	renamed := keep(landed, func(f git.Change) bool { return !hasPath(reviewed, f.Path) })
	if len(renamed) > len(keep(reviewed, func(f git.Change) bool { return !s.lands(f) })) {
		return false, nil
	}
	if slices.ContainsFunc(renamed, func(f git.Change) bool { return f.Old == "" }) {
		return false, nil
	}
	return s.mayBePart(reviewed)
}

// mayBePart makes the cheap tests of whether some reviewed files have all landed.
func (s *search) mayBePart(reviewed []git.Change) (bool, error) {
	var merged [][2]git.Change
	for _, f := range reviewed {
		landed, err := s.landingOf(f, reviewed)
		switch isEdit := f.Old != "" && f.New != ""; {
		case err != nil || landed.New == f.Old:
			return false, err
		case landed.New == f.New || landed.New == landed.Old:
		case isEdit && landed.Old == f.Old:
			return false, nil // the base left the file alone, so a replay would have kept it
		case f.Old == "" && slices.ContainsFunc(reviewed, s.deletesEdited):
			// It may be that file under a new name, and then lands with the base's lines too.
		default:
			merged = append(merged, [2]git.Change{f, landed})
		}
	}
	const maxCompared = 4
	for _, pair := range merged[:min(len(merged), maxCompared)] {
		if same, err := s.hasSameLines(pair); err != nil || !same {
			return false, err
		}
	}
	return true, nil
}

// deletesEdited reports whether a reviewed change deletes a file that the base has edited since.
func (s *search) deletesEdited(f git.Change) bool {
	landed, ok := verify.Find(s.landed, f.Path)
	return f.New == "" && ok && landed.Old != f.Old
}

// landingOf returns what the span does to one of the reviewed files. Where the base no
// longer has it, it is likeliest to be a file that landed and was not reviewed.
func (s *search) landingOf(f git.Change, reviewed []git.Change) (git.Change, error) {
	if landed, ok := verify.Find(s.landed, f.Path); ok {
		return landed, nil
	}
	version, err := s.Version(s.from, f.Path)
	if err != nil || version != "" || f.Old == "" {
		return git.Change{Path: f.Path, Old: version, New: version}, err
	}
	others := keep(s.landed, func(l git.Change) bool { return l.Old != "" && !hasPath(reviewed, l.Path) })
	if len(others) > 1 {
		others = keep(others, func(l git.Change) bool { return l.Old == f.Old || path.Base(l.Path) == path.Base(f.Path) })
	}
	if len(others) != 1 || (others[0].New == "") != (f.New == "") {
		return git.Change{Path: f.Path}, nil
	}
	return others[0], nil
}

// hasSameLines is false where a reviewed file and a landed one are at hand, and one
// lacks a line that the other's change adds.
func (r *Repo) hasSameLines(pair [2]git.Change) (bool, error) {
	if same, ok := r.sameLines[pair]; ok {
		return same, nil
	}
	if atHand, err := r.hasContent(pair[0].New); err != nil || !atHand {
		return true, err
	}
	var added [2][]string
	var texts [2][]byte
	err := r.Texts(pair[:], func(i int, before, after []byte, isText bool) {
		if isText {
			added[i], texts[i] = verify.AddedLines(before, after), after
		}
	})
	r.sameLines[pair] = mayHave(texts[0], added[1]) && mayHave(texts[1], added[0])
	return r.sameLines[pair], err
}

// mayHave looks in a text, if there is one, for the first and last of some lines.
func mayHave(text []byte, lines []string) bool {
	const maxLines = 64
	sample := slices.Concat(lines[:min(len(lines), maxLines)], lines[max(0, len(lines)-maxLines):])
	return text == nil || !slices.ContainsFunc(sample, func(line string) bool { return !bytes.Contains(text, []byte(line)) })
}

func (s *search) lands(f git.Change) bool { return hasPath(s.landed, f.Path) }

func hasPath(files []git.Change, path string) bool {
	_, ok := verify.Find(files, path)
	return ok
}
