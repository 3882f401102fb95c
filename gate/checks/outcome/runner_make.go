package outcome

import (
	"slices"
	"strings"
)

// makeNotes reads make's word that it ran no recipe:
//
//	make: 'test' is up to date.
//	make: Nothing to be done for 'test'.
//
// Of a product such as bin/app that is good news. Of a target named like a
// check, it means that a file or folder of that name stands in the way.
type makeNotes struct {
	idle     string
	nested   bool // idle is from a sub-make, which may have been one step of many
	noTest   bool
	noRecipe bool
	others   bool // something other than make has printed
}

var (
	testWords  = []string{"test", "tests", "check", "spec", "unit", "integration", "e2e"}
	checkWords = []string{"lint", "vet", "typecheck", "types", "build", "compile", "dist"}
)

func (m *makeNotes) read(l *line) {
	message, nested, ok := fromMake(l.text)
	if !ok {
		if m.others = true; m.nested {
			m.idle, m.nested = "", false
		}
		return
	}
	target, current := strings.CutSuffix(message, " is up to date.")
	if !current {
		if target, ok = strings.CutPrefix(message, "Nothing to be done for "); !ok {
			return
		}
	}
	target = strings.Trim(target, "`'‘’.")
	tests := namedFor(target, testWords)
	if current && (tests || namedFor(target, checkWords)) && m.idle == "" {
		m.idle, m.nested = "make took "+printable(target)+" for a file or folder that is up to date; list it under .PHONY", nested
	}
	if !nested {
		m.noRecipe, m.noTest = true, m.noTest || tests
	}
}

func (m *makeNotes) ranNoTest() bool { return m.noTest || m.noRecipe && !m.others }

func namedFor(target string, words []string) bool {
	return !strings.ContainsAny(target, "./") && slices.ContainsFunc(strings.Split(target, "-"), func(w string) bool { return slices.Contains(words, w) })
}

func fromMake(text string) (message string, nested, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(text, "g"), "make")
	if !ok {
		return "", false, false
	}
	level, message, ok := strings.Cut(rest, ": ")
	return message, level != "", ok && (level == "" || level[0] == '[')
}
