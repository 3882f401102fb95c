package guard

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MayHoldSecret reports whether a text that a model has typed could carry a secret. One
// of a few plain words and small numbers cannot.
func MayHoldSecret(typed string) bool {
	if len(typed) > 2000 || strings.Contains(typed, unknown) || passwordIn(typed) != "" {
		return true
	}
	words := strings.FieldsFunc(typed, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	fragments := 0
	for _, word := range words {
		isNumber := len(word) <= 4 && strings.Trim(word, "0123456789") == ""
		_, first := utf8.DecodeRuneInString(word)
		isPlain := len(word) <= 14 && !strings.ContainsFunc(word, unicode.IsDigit) && (word[first:] == strings.ToLower(word[first:]) || len(word) <= 4)
		if (!isNumber && !isPlain) || namesSecret(word) {
			return true
		}
		if isNumber || len(word) == 1 {
			fragments++
		}
	}
	// A secret can be spelled out in single letters, or as numbers.
	return fragments > 12
}
