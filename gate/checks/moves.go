package checks

import (
	"maps"
	"path"
	"slices"

	"rein/gate/checks/compare"
	"rein/gate/suite"
	"rein/internal/git"
)

// followMoves reports whether the change moves any code. If so, the base's tests go where the change has moved them, and
// import the code from where it is now.
func (s *sides) followMoves() (bool, error) {
	files, err := s.repo.FileDiffs(s.base, s.tree)
	if err != nil {
		return false, err
	}
	renames, moved, hasMovedCode := compare.Renames{}, map[string]git.Change{}, false
	maps.Copy(renames, s.renames)
	for _, f := range withNamesakes(files) {
		switch {
		case f.From == "" || !suite.IsSource(f.Path):
		case suite.RoleOf(f.From) == suite.Code && suite.RoleOf(f.Path) == suite.Code:
			hasMovedCode = true
			renames.AddMove(f.From, f.Path)
		case suite.RoleOf(f.From) == suite.Test && suite.HoldsCases(f.From) == suite.HoldsCases(f.Path):
			moved[f.From] = f.Change
		}
	}
	if !hasMovedCode {
		return false, nil
	}
	s.renames, s.takesImports = renames, true
	// A move was two changes, and becomes one at the new path.
	s.tests = slices.DeleteFunc(s.tests, func(c git.Change) bool { return moved[c.Path].Path != "" })
	for _, move := range moved {
		if i := slices.IndexFunc(s.tests, func(c git.Change) bool { return c.Path == move.Path }); i >= 0 {
			s.tests[i] = move
		} else {
			s.tests = append(s.tests, move)
		}
	}
	return true, nil
}

// textsWithMoves returns the tests' texts, with each file that has moved paired with its old self too.
func (s *sides) textsWithMoves() (compare.Texts, error) {
	texts := compare.Texts{Old: slices.Clone(s.texts.Old), New: slices.Clone(s.texts.New)}
	var added, removed []git.Change
	for _, c := range s.tests {
		if c.Old == "" && suite.HoldsCases(c.Path) {
			added = append(added, c)
		} else if c.New == "" && suite.HoldsCases(c.Path) {
			removed = append(removed, c)
		}
	}
	if len(added) == 0 || len(removed) == 0 {
		return texts, nil
	}
	files, err := s.repo.FileDiffs(s.base, s.tree)
	if err != nil {
		return texts, err
	}
	moves := []git.Change{{Old: removed[0].Old, New: added[0].New}} // git sees no move where most lines have the new name
	for _, f := range withNamesakes(files) {
		if f.From != "" && suite.HoldsCases(f.From) {
			moves = append(moves, f.Change)
		}
	}
	for _, move := range moves {
		old, now, err := s.read(move)
		if err != nil {
			return texts, err
		}
		texts.Old, texts.New = append(texts.Old, old), append(texts.New, now)
	}
	return texts, nil
}

// withNamesakes takes an added file for a deleted one of its name. Git sees no move where a short file has changed too.
func withNamesakes(files []git.FileDiff) []git.FileDiff {
	deleted := map[string]git.Change{}
	for _, f := range files {
		if f.New == "" {
			deleted[path.Base(f.Path)] = f.Change
		}
	}
	for i, f := range files {
		if was, ok := deleted[path.Base(f.Path)]; ok && f.Old == "" {
			files[i].From, files[i].Old = was.Path, was.Old
			delete(deleted, path.Base(f.Path))
		}
	}
	return files
}

// renamed returns the base's version of a test, with the renames made in it.
func (s *sides) renamed(c git.Change) (git.Version, error) {
	if (len(s.renames) == 0 && !s.takesImports) || !c.Old.IsBlob() || !suite.IsSource(c.Path) {
		return c.Old, nil
	}
	old, now, err := s.read(c)
	adapted := s.renames.Apply(old)
	if s.takesImports {
		adapted = compare.WithImportsOf(adapted, now)
	}
	if err != nil || adapted == old {
		return c.Old, err
	}
	return s.store(c.Old, adapted)
}
