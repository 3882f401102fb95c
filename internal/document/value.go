// Package document reads other programs' settings into a tree that knows where each value stands.
// A finding can then name its line, and an edit can leave every other byte as it was.
package document

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/internal/config"
)

// A Format parses a text. Its error is a SyntaxError.
type Format func(text string) (*Value, error)

// A Document is the text that values were read from.
type Document struct {
	Text string
	Path string // for the caller to fill in

	root     *Value
	isTOML   bool
	reparsed int // bytes, as each line of TOML is found by parsing it again
}

// A Value is a setting in any of the formats. A nil Value is one that is not there, and has no members.
type Value struct {
	Document *Document
	Parent   *Value
	Name     string // "" in a list
	Kind     Kind
	Text     string // a string's content, or a literal as written
	Items    []*Value

	// Offsets are unknown in TOML. A member starts at its name, and opens at its value.
	start, open, end int
}

// Kind says what a value is.
type Kind int

// The kinds.
const (
	Literal Kind = iota
	String
	List
	Object
)

// A SyntaxError is where, and why, a text stops being settings.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

func (d *Document) lineAt(offset int) int {
	return 1 + strings.Count(d.Text[:min(offset, len(d.Text))], "\n")
}

// Fault returns a SyntaxError on the value's line.
func (v *Value) Fault(problem string) error { return &SyntaxError{v.Line(), problem} }

// Adopt adds an item to a list, or a member to an object.
func (v *Value) Adopt(name string, item *Value) {
	item.Parent, item.Name = v, name
	v.Items = append(v.Items, item)
}

// Members returns the items of that name, or all for *. An included file can repeat a name.
func (v *Value) Members(name string) (found []*Value) {
	if v == nil {
		return nil
	}
	for _, item := range v.Items {
		if name == "*" || item.Name == name {
			found = append(found, item)
		}
	}
	return found
}

// Member returns an object's first member of that name.
func (v *Value) Member(name string) *Value {
	if found := v.Members(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

// StringAt returns a member's content if it is a string.
func (v *Value) StringAt(name string) string {
	if member := v.Member(name); member != nil && member.Kind == String {
		return member.Text
	}
	return ""
}

// ListAt returns a member's items if it is a list.
func (v *Value) ListAt(name string) []*Value {
	if member := v.Member(name); member != nil && member.Kind == List {
		return member.Items
	}
	return nil
}

// Find takes dotted paths, with spaces between them. A * stands for every item.
func (v *Value) Find(paths string) (found []*Value) {
	for path := range strings.FieldsSeq(paths) {
		level := []*Value{v}
		for name := range strings.SplitSeq(path, ".") {
			var next []*Value
			for _, parent := range level {
				next = append(next, parent.Members(name)...)
			}
			level = next
		}
		found = append(found, level...)
	}
	return found
}

// Texts returns the text of each value that Find finds.
func (v *Value) Texts(paths string) (texts []string) {
	for _, found := range v.Find(paths) {
		texts = append(texts, found.Text)
	}
	return texts
}

// Walk visits a value and all that it holds.
func (v *Value) Walk(visit func(*Value)) {
	if v == nil {
		return
	}
	visit(v)
	for _, item := range v.Items {
		item.Walk(visit)
	}
}

// Label is the value's dotted path. It has no positions in it, so that it outlasts a change of order.
func (v *Value) Label() string {
	var names []string
	for ; v != nil; v = v.Parent {
		if v.Name != "" {
			names = append(names, v.Name)
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

// maxReparsed bounds the work of finding lines in one TOML file.
const maxReparsed = 32 << 20

// Line counts from 1. In TOML it is that of the nearest named value.
func (v *Value) Line() int {
	d := v.Document
	if !d.isTOML {
		return d.lineAt(v.open)
	}
	for at := v; at.Parent != nil && d.reparsed < maxReparsed; at = at.Parent {
		if at.Name == "" || strings.Contains(at.Name, ".") {
			continue
		}
		d.reparsed += len(d.Text)
		where, ok := errors.AsType[*config.Error](config.Fault("", []byte(d.Text), at.Label(), ""))
		if ok && where.Line > 0 {
			return where.Line
		}
	}
	return 1
}
