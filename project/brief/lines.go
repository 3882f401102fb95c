package brief

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"rein/gate/suite"
	"rein/internal/text"
)

// A sign is words that give a reason where a change adds them to source.
type sign struct {
	kind   Kind
	lead   string
	words  []string
	inTest bool // it counts only in tests
}

var signs = []sign{
	{kind: SkippedTest, lead: "skips or singles out a test", inTest: true, words: []string{
		"t.Skip(", "t.Skipf(", "t.SkipNow(", "it.skip(", "test.skip(", "describe.skip(", "it.only(", "test.only(", "describe.only(",
		"xit(", "xdescribe(", "pytest.mark.skip", "pytest.mark.xfail", "pytest.skip(", "unittest.skip", "#[ignore", "@Disabled", "@Ignore",
	}},
	{kind: Stub, lead: "a stub", words: []string{
		"TODO", "FIXME", "XXX", "HACK", "todo!(", "unimplemented!(", "raise NotImplementedError", "NotImplementedException(",
		"not implemented", "Not implemented", "not yet implemented", "Not yet implemented", `"unimplemented"`,
	}},
	{kind: Silenced, lead: "silences a check", words: []string{
		"nolint", "eslint-disable", "biome-ignore", "@ts-ignore", "@ts-nocheck", "type: ignore", "noqa", "nosec", "pylint: disable",
		"rubocop:disable", "#[allow(", "@SuppressWarnings",
	}},
}

// isIn wants a word to stand by itself, so that neither exit( nor context.TODO() is a sign.
func (s sign) isIn(line string) bool {
	isName := func(c byte) bool {
		return c == '_' || c == '.' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
	}
	return slices.ContainsFunc(s.words, func(word string) bool {
		before, after, found := strings.Cut(line, word)
		if !found || (before != "" && isName(before[len(before)-1])) {
			return false
		}
		return after == "" || after[0] == '.' || !isName(after[0]) || strings.ToUpper(word) != word || !isName(word[len(word)-1])
	})
}

// isHidden reports the characters that reorder a line on the screen, or that hold text which no screen shows.
func isHidden(r rune) bool {
	return (r >= 0x202a && r <= 0x202e) || (r >= 0x2066 && r <= 0x2069) || (r >= 0xe0000 && r <= 0xe0061)
}

// noteLines gives one reason for each sign in the added lines. A line that has only moved gives none.
func (f *File) noteLines() {
	if f.Folded == LockFile || f.Folded == Generated {
		return
	}
	f.noteAdded(HiddenText, "characters that hide or reorder text", func(line string) bool { return strings.ContainsFunc(line, isHidden) })
	if !suite.IsSource(f.Path) || f.Folded != "" {
		return
	}
	for _, s := range signs {
		if !s.inTest || suite.MayHoldTests(f.Path) {
			f.noteAdded(s.kind, s.lead, s.isIn)
		}
	}
}

func (f *File) noteAdded(kind Kind, lead string, matches func(line string) bool) {
	var found []Reason
	for _, h := range f.Edits {
		for i, line := range h.Added {
			if matches(line) {
				found = append(found, Reason{Kind: kind, Path: f.Path, Line: h.NewLine + i, adds: strings.TrimSpace(line)})
			}
		}
	}
	if len(found) == 0 {
		return
	}
	removed := map[string]bool{}
	for _, h := range f.Edits {
		for _, line := range h.Removed {
			removed[strings.TrimSpace(line)] = true
		}
	}
	if found = slices.DeleteFunc(found, func(r Reason) bool { return removed[r.adds] }); len(found) == 0 {
		return
	}
	r := found[0]
	r.Text = fmt.Sprintf("%s at line %d: %s", lead, r.Line, text.Cut(r.adds, 60))
	if len(found) > 1 {
		r.Text += fmt.Sprintf(" (and %d more)", len(found)-1)
	}
	f.Reasons = append(f.Reasons, r)
}
