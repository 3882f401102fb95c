// Package codeowners reads a CODEOWNERS file as GitHub, GitLab or Gitea does.
// Reading never fails, so show a file's Faults to whoever can mend it.
package codeowners

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"rein/internal/text"
)

// A Dialect is one forge's way to read the file. The empty one tells from the file's location and content.
type Dialect string

// The dialects. Gitea's is also Forgejo's.
const (
	GitHub Dialect = "github"
	GitLab Dialect = "gitlab"
	Gitea  Dialect = "gitea"
)

// MaxSize is the size in bytes of the largest file that is read. It is GitHub's limit.
const MaxSize = 3 << 20

// Locations lists where a forge looks for the file, in its order. The list for "" keeps every forge's order.
func Locations(d Dialect) []string {
	switch d {
	case GitHub:
		return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}
	case GitLab:
		return []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}
	case Gitea:
		return []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"}
	default:
		return append(Locations(GitHub), ".gitlab/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS")
	}
}

// A File is a parsed CODEOWNERS file. Goroutines may share it, and must not change it.
type File struct {
	Location string
	Dialect  Dialect
	Guessed  bool     // whether only the content told the dialect, so that an edit could change it
	Entries  []*Entry // every rule in the file's order, with those that ask for nothing

	index  index
	lists  ownerLists
	faults []Fault
}

// An Entry is one rule.
type Entry struct {
	Pattern, Section string
	Line             int
	Owners           []string // emails, "@login", "@org/team" and "@@role", in lower case
	Approvals        int      // how many of the owners must approve; at least 1

	glob       glob        // on GitHub and GitLab
	expression *expression // on Gitea
	section    *section    // on GitLab
	isNegated  bool
}

// A Fault is a line that is skipped, or that does not do what it seems to.
type Fault struct {
	Line    int
	Message string
	Loss    Loss
}

// A Loss says what a fault costs.
type Loss int

// The losses.
const (
	Nothing    Loss = iota // the rule holds, though perhaps not as it was meant
	Skipped                // the forge skips the line too
	Unreadable             // nobody can tell what the line says
)

// A line is neither blank nor a comment, and has no space around it.
type line struct {
	number int
	text   string
}

// Parse reads the file that is at a location in the repository.
func Parse(location string, data []byte, d Dialect) *File {
	f := &File{Location: location, Dialect: cmp.Or(d, dialectAt(location)), lists: ownerLists{}}
	lines := f.linesOf(data)
	if f.Dialect == "" {
		f.Dialect, f.Guessed = dialectOf(lines), true
	}
	f.Entries, f.index = make([]*Entry, 0, len(lines)), make(index, len(lines))
	switch f.Dialect {
	case GitLab:
		f.readGitLab(lines)
	case Gitea:
		f.readGitea(lines)
	default:
		f.readGitHub(lines)
	}
	return f
}

func (f *File) linesOf(data []byte) []line {
	if len(data) > MaxSize {
		f.report(1, "the file is not read, because it is larger than %d MB", MaxSize>>20)
		return nil
	}
	content := norm.NFC.String(text.Decode(data))
	lines := make([]line, 0, strings.Count(content, "\n")+1)
	number := 0
	for written := range strings.Lines(content) {
		number++
		written = strings.TrimSpace(written)
		if written == "" || written[0] == '#' {
			continue
		}
		lines = append(lines, line{number, withPlainSpace(written)})
		f.checkCharacters(number, written)
	}
	return lines
}

// withPlainSpace keeps a rule in force where a no-break space, or its like, ends the pattern. One inside a file's name stays.
func withPlainSpace(written string) string {
	i := strings.IndexFunc(written, unicode.IsSpace)
	if i < 0 || isBlank(written[i]) {
		return written
	}
	_, size := utf8.DecodeRuneInString(written[i:])
	rest := written[i+size:]
	if next, _ := cutWord(rest); next == "" || strings.Contains(next, "@") {
		return written[:i] + " " + rest
	}
	return written
}

// checkCharacters reports what an editor hides, and a forge takes for part of a name.
func (f *File) checkCharacters(number int, written string) {
	for i, r := range written {
		switch {
		case r == '#' && isBlank(written[i-1]):
			return
		case ' ' <= r && r <= '~', r == '\t':
		case r == utf8.RuneError, r == 0:
			f.faults = append(f.faults, Fault{number, "the line is not UTF-8 text; save the file as UTF-8", Unreadable})
			return
		case !unicode.IsPrint(r):
			f.report(number, "the line has the invisible character %U; remove it, or type a plain space", r)
			return
		}
	}
}

func (f *File) report(number int, format string, values ...any) {
	f.faults = append(f.faults, Fault{number, fmt.Sprintf(format, values...), Nothing})
}

func (f *File) skip(number int, cause string, values ...any) {
	f.faults = append(f.faults, Fault{number, "the line is skipped, because " + fmt.Sprintf(cause, values...), Skipped})
}

// add makes an entry a rule of the file. Every path that it matches must have all the keys.
func (f *File) add(e *Entry, keys []string) {
	f.Entries = append(f.Entries, e)
	f.index.add(e, keys)
}

// Faults lists the file's faults by line. It does work that Parse and For leave out, so it is slower.
func (f *File) Faults() []Fault {
	faults := slices.Concat(f.faults, f.expressionFaults(), f.doubts())
	slices.SortStableFunc(faults, func(a, b Fault) int { return a.Line - b.Line })
	return faults
}

// First returns the first fault that has the loss.
func (f *File) First(loss Loss) (Fault, bool) {
	for _, fault := range slices.Concat(f.faults, f.expressionFaults()) {
		if fault.Loss == loss {
			return fault, true
		}
	}
	return Fault{}, false
}

// For returns the entries that a change to a file must satisfy, in the order of their lines.
// The path is from the top of the repository, as git writes it.
func (f *File) For(path string) []*Entry {
	path = norm.NFC.String(path)
	names := strings.Split(path, "/")
	matches := slices.DeleteFunc(f.index.candidates(names), func(e *Entry) bool {
		if e.expression != nil {
			return !e.expression.applies(path, e.isNegated)
		}
		return !e.glob.match(names)
	})
	slices.SortFunc(matches, byLine)
	switch f.Dialect {
	case GitLab:
		matches = lastOfEachSection(matches)
	case Gitea: // every line that matches applies
	default:
		matches = matches[max(0, len(matches)-1):]
	}
	return slices.DeleteFunc(matches, func(e *Entry) bool { return len(e.Owners) == 0 })
}

func byLine(a, b *Entry) int { return a.Line - b.Line }
