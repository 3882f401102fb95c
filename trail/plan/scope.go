package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"rein/internal/config"
	"rein/internal/markdown"
)

// A scope is the ids that a plan's specs list.
type scope struct {
	listed []scopeID
	known  map[string]bool // by id in upper case
	exempt map[string]bool
}

type scopeID struct {
	id, place string
	line      int // in the plan
}

// A spec is a file, and the plan's line that brings it in.
type spec struct {
	file string
	line int
}

func (p *Plan) checkScope(top string) (all []Finding) {
	s := scope{known: map[string]bool{}, exempt: map[string]bool{}}
	specs := p.specs(top)
	if len(specs) > 0 || strings.Contains(strings.ToLower(p.text), "scope") {
		s.read(p.text, spec{})
	}
	for _, from := range specs {
		data, err := readRegular(from.file)
		var text string
		if err == nil {
			text, err = config.Text(from.file, data)
		}
		if err != nil {
			all = append(all, Finding{Line: from.line, Code: SpecUnreadable, Blocking: true, Message: "the spec cannot be read: " + err.Error()})
		}
		from.file, _ = filepath.Rel(filepath.Dir(p.File), from.file)
		s.read(text, from)
	}
	for _, t := range p.Tasks {
		for _, id := range t.Covers {
			if s.exempt[strings.ToUpper(id)] = true; !s.known[strings.ToUpper(id)] {
				f := t.fault(t.lines.covers, UnknownScope, "covers %q, which is no scope id of a spec", id)
				f.Blocking = len(s.listed) > 0
				all = append(all, f)
			}
		}
	}
	for _, one := range s.listed {
		if id := strings.ToUpper(one.id); !s.exempt[id] {
			s.exempt[id] = true
			all = append(all, Finding{Line: one.line, Code: Uncovered, Blocking: true,
				Message: fmt.Sprintf(`no task covers %s%s; add "- Covers: %[1]s" to one, or mark it "(deferred)"`, one.id, one.place)})
		}
	}
	return all
}

// specs lists the files of the plan's "Spec:" lines, and those of its OpenSpec change.
func (p *Plan) specs(top string) (all []spec) {
	folder := filepath.Dir(p.File)
	for n, line := range prose(p.text) {
		if !strings.Contains(line, "pec") && !strings.Contains(line, "PEC") {
			continue
		}
		item, _ := markdown.ListItem(strings.TrimSpace(line))
		label, value, _ := cutLabel(item)
		if label != "spec" && label != "specs" {
			continue
		}
		for _, name := range paths(value) {
			if _, target, ok := strings.Cut(name, "]("); ok {
				name, _, _ = strings.Cut(target, ")")
			}
			name, _, _ = strings.Cut(strings.TrimSpace(withoutRemark(name)), "#")
			if strings.Contains(name, "://") || !strings.EqualFold(filepath.Ext(name), ".md") && !strings.EqualFold(filepath.Ext(name), ".txt") {
				continue
			}
			if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
				name = filepath.Join(folder, name)
			} else if !filepath.IsAbs(name) {
				name = filepath.Join(top, name)
			}
			if !slices.ContainsFunc(all, func(s spec) bool { return s.file == name }) {
				all = append(all, spec{name, n})
			}
		}
	}
	if isChange(folder) {
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, _ error) error {
			if lower := strings.ToLower(name); slices.Contains([]string{"proposal.md", "design.md", "spec.md"}, lower) || strings.HasPrefix(lower, "specs/") && strings.HasSuffix(lower, ".md") {
				all = append(all, spec{filepath.Join(folder, name), 1})
			}
			return nil
		})
	}
	return all
}

// prose yields the lines outside code blocks and comments, with their numbers.
func prose(text string) func(func(int, string) bool) {
	return func(yield func(int, string) bool) {
		var blocks markdown.Blocks
		n := 0
		for line := range strings.Lines(text) {
			trimmed := strings.TrimSpace(line)
			if n++; trimmed != "" && !blocks.Skips(trimmed) && !yield(n, line) {
				return
			}
		}
	}
}

func isOut(label string) bool {
	return slices.Contains([]string{"out", "out of scope", "deferred", "non goals", "not in scope"}, label)
}

func (s *scope) read(text string, from spec) {
	var level int          // of the Scope heading that the line is under
	var explicit, out bool // that heading is "Scope IDs"; the line is in an "Out" part
	outIndent := -1        // of the "Out:" item that the line is under
	for n, line := range prose(text) {
		if heading, depth := markdown.Heading(strings.TrimSpace(line)); depth > 0 {
			name := plain(heading)
			if out, outIndent = isOut(name), -1; name == "scope" || name == "scope ids" || name == "in scope" {
				level, explicit = depth, name == "scope ids"
			} else if depth <= level {
				level = 0
			}
			continue
		}
		item, isItem := markdown.ListItem(strings.TrimSpace(line))
		if _, _, isBox := markdown.CutBox(item); isBox {
			continue
		}
		if indentOf(line) <= outIndent {
			outIndent = -1
		}
		if label, value, _ := cutLabel(item); isOut(label) || label == "in" || label == "in scope" {
			if item = value; !isItem {
				out = isOut(label)
			} else if isOut(label) {
				outIndent = indentOf(line)
			}
		} else if level == 0 && !out && !isItem && !strings.HasPrefix(item, "|") {
			continue
		}
		isExempt := out || outIndent >= 0
		if level == 0 && !isExempt && !isDeferred(item) {
			continue
		}
		found, sure := leadingIDs(item)
		for _, id := range found {
			s.known[strings.ToUpper(id)] = true
			if isExempt || isDeferred(item) {
				s.exempt[strings.ToUpper(id)] = true
			} else if numbered := strings.ContainsAny(id, "0123456789") && id == strings.ToUpper(id); explicit && (sure || numbered) || sure && numbered {
				one := scopeID{id: id, line: cmp.Or(from.line, n)}
				if from.file != "" {
					one.place = fmt.Sprintf(" (%s:%d)", from.file, n)
				}
				s.listed = append(s.listed, one)
			}
		}
	}
}

func isDeferred(item string) bool {
	item = strings.ToLower(item)
	return strings.Contains(item, "deferred") || strings.Contains(item, "out of scope") || strings.Contains(item, "out-of-scope")
}

// leadingIDs returns the ids that an item or a table's row starts with. They are sure
// if they are set off from the rest: "S3: buckets" has one, and "S3 buckets" may not.
func leadingIDs(item string) (found []string, sure bool) {
	words := strings.Fields(strings.ReplaceAll(strings.TrimLeft(item, "| "), "|", " | "))
	for i, word := range words {
		id := strings.Trim(word, decoration+";")
		if id == "" || !unicode.IsLetter(rune(id[0])) || !strings.ContainsAny(id, "0123456789-") ||
			strings.ContainsFunc(id, func(r rune) bool { return !isWordRune(r) && r != '-' && r != '.' }) {
			break
		}
		if found = append(found, id); !strings.HasSuffix(word, ",") {
			return found, id != word || i+1 == len(words) || slices.Contains([]string{"|", "-", "–", "—", ":"}, words[i+1])
		}
	}
	return found, false
}
