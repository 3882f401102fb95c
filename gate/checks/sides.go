package checks

import (
	"path"
	"slices"
	"strings"

	"rein/gate/checks/compare"
	"rein/gate/suite"
	"rein/internal/git"
	"rein/internal/text"
)

// sides is a change, with what it does to the tests set apart from what it does to the code.
type sides struct {
	repo       *git.Repo
	base, tree git.ID
	tests      []git.Change
	support    []git.Change
	inline     []inlineChange
	// mayTouchTests is what a merge can tell from the paths alone.
	mayTouchTests bool
	reachesAll    bool // a changed test file may change the others
	texts         compare.Texts
	code          []git.Change
	// renames are made in the base's tests before they run against the new code.
	renames compare.Renames
	// takesImports gives the base's tests the imports of their new versions.
	takesImports bool
}

// An inlineChange is one to a source file whose own tests have changed.
type inlineChange struct {
	git.Change
	old, new string
}

func splitChange(repo *git.Repo, base, tree git.ID) (*sides, error) {
	changes, err := repo.Diff(base, tree)
	if err != nil {
		return nil, err
	}
	s := &sides{repo: repo, base: base, tree: tree}
	expected, err := s.dataOfTests(changes)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		role := suite.RoleOf(c.Path)
		if expected[c.Path] {
			role = suite.Test
		}
		if err := s.add(c, role); err != nil {
			return nil, err
		}
		s.mayTouchTests = s.mayTouchTests || suite.MayHoldTests(c.Path)
	}
	return s, nil
}

func (s *sides) add(c git.Change, role suite.Role) error {
	var old, now string
	var err error
	if role == suite.Support || suite.CanInline(c.Path) || (role == suite.Test && suite.IsSource(c.Path)) {
		old, now, err = s.read(c)
	}
	switch {
	case err != nil:
		return err
	case role == suite.Test:
		s.tests = append(s.tests, c)
		s.reachesAll = s.reachesAll || suite.ReachesOtherTests(c.Path, now)
		s.texts.Old, s.texts.New = append(s.texts.Old, old), append(s.texts.New, now)
	case role == suite.Support && suite.ChangesHowTestsRun(c.Path, old, now):
		s.support = append(s.support, c)
	default:
		s.code = append(s.code, c)
		oldTests, newTests := suite.InlineTests(c.Path, old), suite.InlineTests(c.Path, now)
		if suite.CanInline(c.Path) && oldTests != newTests {
			s.inline = append(s.inline, inlineChange{c, old, now})
			s.texts.Old, s.texts.New = append(s.texts.Old, oldTests), append(s.texts.New, newTests)
		}
	}
	return nil
}

// maxSource is the largest file in which tests are looked for.
const maxSource = 4 << 20

func (s *sides) read(c git.Change) (old, now string, err error) {
	var texts [2]string
	for i, version := range []git.Version{c.Old, c.New} {
		if version.IsBlob() && err == nil {
			err = s.repo.ReadBlobs([]git.ID{version.ID()}, maxSource, func(_ int, data []byte, _ bool) error {
				texts[i] = string(text.WithoutBOM(data))
				return nil
			})
		}
	}
	return texts[0], texts[1], err
}

// dataOfTests finds the changed data files that the base's tests name and its code does not.
func (s *sides) dataOfTests(changes []git.Change) (map[string]bool, error) {
	var names []string
	for _, c := range changes {
		if c.Old != "" && suite.IsData(c.Path) && suite.RoleOf(c.Path) == suite.Code {
			names = append(names, path.Base(c.Path))
		}
	}
	// Most of a project is not tests, so look at the rest only for the names that a test has.
	inTests, err := s.repo.Mentions(s.base, names, "*test*", "*spec*")
	if err != nil {
		return nil, err
	}
	isTest := func(file string) bool { return suite.IsSource(file) && suite.RoleOf(file) != suite.Code }
	isCode := func(file string) bool { return suite.IsSource(file) && suite.RoleOf(file) == suite.Code }
	names = slices.DeleteFunc(names, func(name string) bool { return !slices.ContainsFunc(inTests[name], isTest) })
	anywhere, err := s.repo.Mentions(s.base, names)
	expected := map[string]bool{}
	for _, c := range changes {
		files := anywhere[path.Base(c.Path)]
		expected[c.Path] = c.Old != "" && len(files) > 0 && !slices.ContainsFunc(files, isCode)
	}
	return expected, err
}

func (s *sides) touchesTests() bool { return len(s.tests)+len(s.support)+len(s.inline) > 0 }

func (s *sides) editsOldTests() bool {
	return slices.ContainsFunc(s.tests, func(c git.Change) bool { return c.Old != "" })
}

// oldTestsOnNewCode returns the tree with the tests that the base had, and perhaps its support for them.
func (s *sides) oldTestsOnNewCode(withOldSupport bool) (git.ID, error) {
	files := map[string]git.Version{}
	for _, c := range s.tests {
		var err error
		if files[c.Path], err = s.renamed(c); err != nil {
			return "", err
		}
	}
	// A test that has only moved stays where it is now, as the code beside it may have moved too.
	removed := map[git.Version]string{}
	for _, c := range s.tests {
		if c.New == "" && suite.HoldsCases(c.Path) {
			removed[c.Old] = c.Path
		}
	}
	for _, c := range s.tests {
		if from, wasMoved := removed[c.New]; wasMoved && c.Old == "" && suite.HoldsCases(c.Path) && s.leftNothing(from) {
			delete(files, from)
			delete(files, c.Path)
		}
	}
	for _, c := range s.support {
		if withOldSupport {
			files[c.Path] = c.Old
		}
	}
	return s.spliced(s.tree, files, func(c inlineChange) (git.Version, string) {
		return c.New, suite.Splice(c.Path, s.renames.Apply(c.old), c.new)
	})
}

// findRenames reports whether any name has changed in the code and in the tests alike.
func (s *sides) findRenames(didNotBuild bool) (bool, error) {
	var code compare.Texts
	for _, c := range s.code {
		if !suite.IsSource(c.Path) {
			continue
		}
		old, now, err := s.read(c)
		if err != nil {
			return false, err
		}
		code.Old, code.New = append(code.Old, old), append(code.New, now)
	}
	tests, err := s.textsWithMoves()
	s.renames = compare.FindRenames(code, tests, didNotBuild)
	return len(s.renames) > 0, err
}

// store returns a version with the mode of another.
func (s *sides) store(like git.Version, source string) (git.Version, error) {
	blob, err := s.repo.StoreBlob([]byte(source))
	return git.Version(like.Mode() + " " + string(blob)), err
}

// leftNothing reports whether the folder of a file is gone from the tree.
func (s *sides) leftNothing(file string) bool {
	id, err := s.repo.Resolve(string(s.tree) + ":" + path.Dir(file))
	return err == nil && id == "" && path.Dir(file) != "."
}

// newTestsOnOldCode returns the base with the tests that the change has.
func (s *sides) newTestsOnOldCode() (git.ID, error) {
	if len(s.code) == 0 {
		return s.tree, nil
	}
	files := map[string]git.Version{}
	for _, c := range slices.Concat(s.tests, s.support) {
		files[c.Path] = c.New
	}
	return s.spliced(s.base, files, func(c inlineChange) (git.Version, string) { return c.Old, suite.Splice(c.Path, c.new, c.old) })
}

// spliced edits a tree. For each file with inline tests, splice gives the version that the tree has, and the text to put there.
func (s *sides) spliced(tree git.ID, files map[string]git.Version, splice func(inlineChange) (git.Version, string)) (git.ID, error) {
	for _, c := range s.inline {
		version, source := splice(c)
		if !version.IsBlob() {
			continue
		}
		var err error
		if files[c.Path], err = s.store(version, source); err != nil {
			return "", err
		}
	}
	if len(files) == 0 {
		return tree, nil
	}
	return s.repo.TreeWithVersions(tree, files)
}

// touched returns the files of a tree whose tests the change may have touched. With all, any test may have been.
func (s *sides) touched(files []string) (touched []string, all bool) {
	if len(s.support)+len(s.inline) > 0 || s.reachesAll {
		return nil, true
	}
	for _, c := range s.tests {
		_, isThere := slices.BinarySearch(files, c.Path)
		switch {
		case isThere:
			touched = append(touched, c.Path)
		case !suite.HoldsCases(c.Path):
			return nil, true
		case path.Ext(c.Path) == ".go": // the tests of a package are one program
			isBeside := func(file string) bool {
				return strings.HasSuffix(file, "_test.go") && path.Dir(file) == path.Dir(c.Path)
			}
			if at := slices.IndexFunc(files, isBeside); at >= 0 {
				touched = append(touched, files[at])
			}
		}
	}
	return touched, false
}
