// Package redact replaces secrets whose values are known, also where they are encoded for a URL or for JSON.
// To find an unknown secret by its name or shape, see gate/guard/ledger.
package redact

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Text replaces each secret in a text. Where several start at one place, the longest is replaced.
func Text(text string, secrets []string) string { return string(Bytes([]byte(text), secrets)) }

// Bytes is Text for bytes.
func Bytes(text []byte, secrets []string) []byte {
	clean, _ := formsOf(secrets).replace(text, true)
	return clean
}

// A Stream redacts a text that comes in pieces.
type Stream struct {
	forms *forms
	held  []byte // may be the start of a secret
}

// NewStream returns a Stream that replaces the secrets.
func NewStream(secrets []string) *Stream { return &Stream{forms: formsOf(secrets)} }

// Next takes a piece, and returns what is now safe to show.
func (s *Stream) Next(piece []byte) []byte {
	s.held = append(s.held, piece...)
	clean, rest := s.forms.replace(s.held, false)
	s.held = append(s.held[:0], rest...)
	return clean
}

// Last takes the last piece, and returns all that is left.
func (s *Stream) Last(piece []byte) []byte {
	clean, _ := s.forms.replace(append(s.held, piece...), true)
	s.held = nil
	return clean
}

// spellings lists the ways in which a program may write a secret.
func spellings(secret string) []string {
	all := []string{secret, url.QueryEscape(secret), url.PathEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20")}
	for _, escapeHTML := range []bool{false, true} {
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(secret)
		inJSON := strings.TrimSuffix(quoted.String()[1:], "\"\n")
		all = append(all, inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// forms holds every spelling of some secrets, by its first byte.
type forms [256][][]byte

func formsOf(secrets []string) *forms {
	var f forms
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		for _, form := range spellings(secret) {
			f[form[0]] = append(f[form[0]], []byte(form))
		}
	}
	return &f
}

// replace returns a redacted copy of text. Unless the text is whole, an end that may
// become a secret is left out of that copy, and returned as rest.
func (f *forms) replace(text []byte, whole bool) (clean, rest []byte) {
	copied, at := 0, 0
	for at < len(text) {
		if len(f[text[at]]) == 0 {
			at++
			continue
		}
		length, undecided := f.match(text[at:])
		if undecided && !whole {
			break
		}
		if length > 0 {
			clean = append(append(clean, text[copied:at]...), Mark...)
			copied = at + length
		}
		at += max(length, 1)
	}
	return append(clean, text[copied:at]...), text[at:]
}

// match returns the length of the longest form that starts text, and whether more text could make a longer one.
func (f *forms) match(text []byte) (length int, undecided bool) {
	for _, form := range f[text[0]] {
		switch {
		case bytes.HasPrefix(text, form):
			length = max(length, len(form))
		case bytes.HasPrefix(form, text):
			undecided = true
		}
	}
	return length, undecided
}
