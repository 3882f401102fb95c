package guard

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A rewrite says how a value was made of another's lines. It is carried out only if the
// lines turn out to matter, as the names of files to delete do.
type rewrite struct {
	from value
	// edit returns nil for a change that is not understood.
	edit func() lineEdit
}

func (s *scope) rewritten(r *rewrite) value {
	from := s.loaded(r.from)
	if !from.known() || !s.afford(strings.Count(from.text, "\n")+pathCost) {
		return unknownValue
	}
	edit := r.edit()
	if edit == nil {
		return unknownValue
	}
	var out strings.Builder
	for line := range strings.Lines(from.text) {
		printed, _ := edit(strings.TrimSuffix(line, "\n"))
		if out.Len() > maxText {
			return unknownValue
		}
		out.WriteString(printed + "\n")
	}
	return value{text: out.String()}
}

// rewriteBy returns what a filter makes of its input's lines, or nil for any other program.
func rewriteBy(c command) *rewrite {
	if !oneOf("sed gsed tr dos2unix cut sort uniq tac grep egrep fgrep", c.name) || c.stdin.glob {
		return nil
	}
	return &rewrite{c.stdin, func() lineEdit {
		switch {
		case showsNoValues(c), c.has("-l -L"):
			return nil
		case c.name == "dos2unix", c.name == "tr" && oneOf(`\n \r`, c.word(0)) && oneOf(`\0 \000 \n`, c.word(1)):
			return unchanged
		case c.name == "tr" && c.word(0) == "-d":
			unwanted := interpretEscapes(c.word(1))
			return func(line string) (string, bool) {
				kept := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(unwanted, r) })
				return strings.Join(kept, ""), true
			}
		default:
			return editOf(c)
		}
	}}
}

// edited is a variable after an expansion that changes its text.
func edited(whole value, edit lineEdit) value {
	part := whole.filtered()
	switch {
	case edit == nil || whole.glob:
	case whole.known():
		part.text, _ = edit(whole.text)
	default:
		part.rewrite = &rewrite{whole, func() lineEdit { return edit }}
	}
	return part
}

// trimming follows ${name#pattern}, ${name%pattern} and their doubled forms. It returns nil for any other operator.
func trimming(op syntax.ParExpOperator, pattern value) lineEdit {
	ofPrefix := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix
	ofSuffix := op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix
	if (!ofPrefix && !ofSuffix) || !pattern.known() || len(pattern.text) > maxTrimmed {
		return nil
	}
	// Here a wildcard crosses folders.
	flat := func(text string) string { return strings.ReplaceAll(text, "/", "\x01") }
	return func(line string) (string, bool) {
		if len(line) > maxTrimmed {
			return unknown, false
		}
		for n := range len(line) + 1 {
			if op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix {
				n = len(line) - n
			}
			cut, rest := line[:n], line[n:]
			if ofSuffix {
				cut, rest = line[len(line)-n:], line[:len(line)-n]
			}
			if matched, _ := path.Match(flat(pattern.text), flat(cut)); matched {
				return rest, true
			}
		}
		return line, false
	}
}

// maxTrimmed is the longest text on which a pattern is tried at every length.
const maxTrimmed = 300

// deleting follows ${name/text/} and ${name//text/}. It returns nil for any other replacement.
func deleting(r *syntax.Replace) lineEdit {
	if r == nil || r.Orig == nil || len(r.Orig.Parts) != 1 || (r.With != nil && len(r.With.Parts) > 0) {
		return nil
	}
	unwanted := unescape(r.Orig.Lit(), "")
	if quoted, ok := r.Orig.Parts[0].(*syntax.SglQuoted); ok {
		unwanted = singleQuoted(quoted).text
	}
	if unwanted == "" || strings.ContainsAny(unwanted, "*?[#%") {
		return nil
	}
	times := 1
	if r.All {
		times = -1
	}
	return func(line string) (string, bool) { return strings.Replace(line, unwanted, "", times), true }
}
