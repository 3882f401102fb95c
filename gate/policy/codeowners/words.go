package codeowners

import (
	"slices"
	"strings"
	"unicode"
)

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// indexUnescaped is strings.IndexAny for ASCII characters that no backslash escapes.
func indexUnescaped(s, characters string) int {
	var isWanted [256]bool
	for _, c := range []byte(characters) {
		isWanted[c] = true
	}
	for i := 0; i < len(s); i++ {
		if isWanted[s[i]] {
			return i
		}
		if s[i] == '\\' {
			i++
		}
	}
	return -1
}

// cutWord splits s at the first space or tab that no backslash escapes.
func cutWord(s string) (word, rest string) {
	end := indexUnescaped(s, " \t")
	if end < 0 {
		return s, ""
	}
	return s[:end], strings.TrimLeft(s[end:], " \t")
}

// An ownerList is what follows a pattern.
type ownerList struct {
	owners    []string
	plainWord string // the first word that names nobody
	oddWord   string // the first word that names somebody and has more in it, such as a comma
}

// ownerLists holds each list that has been read, since a long file repeats a few of them.
type ownerLists map[string]ownerList

func (known ownerLists) read(written string) ownerList {
	list, isKnown := known[written]
	if !isKnown {
		list = readOwners(written)
		known[written] = list
	}
	return list
}

// readOwners finds the names and emails in a text. It keeps one that no forge could know,
// because a rule that waits for an unknown owner is noticed, and one that has vanished is not.
func readOwners(written string) ownerList {
	var list ownerList
	for word := range strings.FieldsSeq(strings.ToLower(written)) {
		before := len(list.owners)
		for piece := range strings.FieldsFuncSeq(word, separatesOwners) {
			piece = strings.TrimRight(strings.TrimLeft(piece, "'./"), "'./@")
			if strings.Contains(piece, "@") {
				list.owners = append(list.owners, piece)
			}
		}
		switch found := list.owners[before:]; {
		case len(found) == 0 && list.plainWord == "":
			list.plainWord = word
		case len(found) > 0 && found[0] != word && list.oddWord == "":
			list.oddWord = word
		}
	}
	list.owners = slices.Clip(list.owners)
	return list
}

func separatesOwners(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@-/._+%'=", r)
}

func withoutComment(s string) string {
	s, _, _ = strings.Cut(s, "#")
	return s
}
