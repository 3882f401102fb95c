package brief

import (
	"path"
	"slices"
	"strings"

	"rein/gate/suite"
	"rein/internal/git"
	"rein/internal/text"
)

// noteTests names the files that hold weakened tests, and those that lose tests.
func (b *Brief) noteTests(repo *git.Repo) error {
	var weakened []string
	for _, tests := range b.Work.Tests {
		for _, w := range tests.Weakened {
			weakened = append(weakened, w.Test)
		}
	}
	versions := make([]git.Version, len(b.Files))
	for i, f := range b.Files {
		if len(weakened) > 0 && (suite.MayHoldTests(f.oldPath()) || suite.CanInline(f.Path)) {
			versions[i] = f.Old
		}
	}
	isPlaced := false
	err := readBlobs(repo, versions, func(i int, before string) {
		isPlaced = b.Files[i].noteWeakened(weakened, before) || isPlaced
	})
	for i := range b.Files {
		f := &b.Files[i]
		wasTest := f.Old != "" && suite.RoleOf(f.oldPath()) == suite.Test
		switch {
		case f.has(WeakenedTest):
		case len(weakened) > 0 && !isPlaced && f.Folded != Moved && suite.RoleOf(f.oldPath()) != suite.Code:
			f.note(WeakenedTest, "may be what weakens "+text.Count(len(weakened), "test"))
		case wasTest && f.New == "":
			f.note(DeletedTest, "deletes a test file")
		case wasTest && suite.HoldsCases(f.oldPath()) && suite.RoleOf(f.Path) != suite.Test:
			f.note(DeletedTest, "a test file is renamed so that it no longer runs")
		case wasTest && f.Removed > f.Added && len(b.Work.Tests) == 0:
			f.note(ShrunkTest, "tests lose "+text.Count(f.Removed-f.Added, "line"))
		}
	}
	return err
}

func (f *File) has(kind Kind) bool {
	return slices.ContainsFunc(f.Reasons, func(r Reason) bool { return r.Kind == kind })
}

// noteWeakened reports whether the file's old text has any of the tests.
func (f *File) noteWeakened(tests []string, before string) bool {
	var own []string
	for _, test := range tests {
		if name := ownName(test); name != "" && containsWord(before, name) && !slices.Contains(own, name) {
			own = append(own, name)
		}
	}
	if len(own) == 0 {
		return false
	}
	verb := "weakens "
	if f.New == "" {
		verb = "deletes the file, and so weakens "
	}
	r := Reason{Kind: WeakenedTest, Text: verb + text.Some(own, 3), Path: f.Path}
	if i := slices.IndexFunc(f.Edits, func(h git.Hunk) bool { return len(h.Removed) > 0 }); i >= 0 {
		r.removes = strings.TrimSpace(f.Edits[i].Removed[0])
	}
	f.Reasons = append(f.Reasons, r)
	return true
}

// ownName is the part of a runner's name for a test that its source spells out: no package, class or case.
func ownName(test string) string {
	for _, separator := range []string{": ", "::", " > ", " › ", "#"} {
		if i := strings.LastIndex(test, separator); i >= 0 {
			test = test[i+len(separator):]
		}
	}
	if !strings.Contains(test, " ") {
		test, _, _ = strings.Cut(test, "/")
		test, _, _ = strings.Cut(test, "[")
		test = strings.TrimSuffix(test[strings.LastIndex(test, ".")+1:], "()")
	}
	return test
}

// containsWord tells TestTotal from TestTotals.
func containsWord(content, word string) bool {
	for _, after := range strings.Split(content, word)[1:] {
		if after == "" || strings.ContainsAny(after[:1], "(\"'`: <\r\n,") {
			return true
		}
	}
	return false
}

// noteUntested names code that gains lines while no test does: in the same commit, in its folder, or under its name.
func (b *Brief) noteUntested(withTests map[string]bool) {
	const fewestLines = 3
	folders, names := map[string]bool{}, ""
	for _, f := range b.Files {
		if f.Added > 0 && suite.RoleOf(f.Path) == suite.Test {
			folders[path.Dir(f.Path)], names = true, names+" "+strings.ToLower(path.Base(f.Path))
		}
	}
	for i := range b.Files {
		f := &b.Files[i]
		if f.Folded != "" || withTests[f.Path] || !suite.IsSource(f.Path) || suite.RoleOf(f.Path) != suite.Code {
			continue
		}
		stem, _, _ := strings.Cut(strings.ToLower(path.Base(f.Path)), ".")
		lines, hasTest := f.addedCode()
		if lines >= fewestLines && !hasTest && !folders[path.Dir(f.Path)] && !strings.Contains(names, stem) {
			f.note(Untested, "code changed with no test")
		}
	}
}

// addedCode counts the added lines that are neither blank nor comments, and looks for a test among them.
func (f *File) addedCode() (lines int, hasTest bool) {
	for _, h := range f.Edits {
		for _, line := range h.Added {
			line = strings.TrimSpace(line)
			startsWith := func(start string) bool { return strings.HasPrefix(line, start) }
			if slices.ContainsFunc([]string{"#[test]", "#[tokio::test", ">>> "}, startsWith) {
				return 0, true
			}
			if line != "" && !slices.ContainsFunc([]string{"//", "# ", "/*", "* ", "*/", "-- "}, startsWith) {
				lines++
			}
		}
	}
	return lines, false
}
