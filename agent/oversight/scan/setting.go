package scan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rein/agent/client"
	"rein/internal/config"
)

// A setting is a value in a file of any of the formats.
type setting struct {
	file       *file
	parent     *setting
	name       string // "" in a list
	shape      shape
	text       string // a string's content, or a literal as written
	items      []*setting
	start, end int // of the value; unknown in TOML
}

type shape int

const (
	literal shape = iota
	str
	list
	object
)

func (s *setting) adopt(name string, item *setting) {
	item.parent, item.name = s, name
	s.items = append(s.items, item)
}

// members returns the items of that name, or all for *. An included file can repeat a name.
func (s *setting) members(name string) (found []*setting) {
	if s != nil {
		for _, item := range s.items {
			if name == "*" || item.name == name {
				found = append(found, item)
			}
		}
	}
	return found
}

// find takes dotted paths, with spaces between them.
func (s *setting) find(paths string) (found []*setting) {
	for path := range strings.FieldsSeq(paths) {
		level := []*setting{s}
		for name := range strings.SplitSeq(path, ".") {
			var next []*setting
			for _, parent := range level {
				next = append(next, parent.members(name)...)
			}
			level = next
		}
		found = append(found, level...)
	}
	return found
}

func (s *setting) texts(paths string) (texts []string) {
	for _, found := range s.find(paths) {
		texts = append(texts, found.text)
	}
	return texts
}

func (s *setting) walk(visit func(*setting)) {
	if s != nil {
		visit(s)
		for _, item := range s.items {
			item.walk(visit)
		}
	}
}

// label has no positions in it, so that it outlasts a change of order.
func (s *setting) label() string {
	var names []string
	for ; s != nil; s = s.parent {
		if s.name != "" {
			names = append(names, s.name)
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

func (s *setting) line() int {
	if !s.file.isTOML {
		return 1 + strings.Count(s.file.text[:s.start], "\n")
	}
	for at := s; at.parent != nil && s.file.reparsed < maxSize; at = at.parent {
		if at.name == "" || strings.Contains(at.name, ".") {
			continue
		}
		s.file.reparsed += len(s.file.text)
		if where, ok := errors.AsType[*config.Error](config.Fault("", []byte(s.file.text), at.label(), "")); ok && where.Line > 0 {
			return where.Line
		}
	}
	return 1
}

// canonical is the value without its layout, the order of its members, or its keys.
func (s *setting) canonical() string {
	parts := make([]string, len(s.items))
	for i, item := range s.items {
		parts[i] = strconv.Quote(item.name) + item.canonical()
	}
	if s.shape == object {
		slices.Sort(parts)
	}
	if s.shape >= list {
		return "(" + strings.Join(parts, ",") + ")"
	}
	return strconv.Quote(s.withoutKeys())
}

// maxDepth bounds the nesting of JSON and JSON5.
const maxDepth = 64

const tooDeep = "the settings are nested more than 64 deep"

func parseJSON(f *file) (*setting, error) {
	root, err := client.Parse(f.text)
	if err != nil {
		return nil, err
	}
	var convert func(*client.Node, int) *setting
	convert = func(n *client.Node, depth int) *setting {
		s := &setting{file: f, start: n.Open, end: n.End}
		switch {
		case depth > maxDepth:
			err = client.ErrorAt(f.text, n.Open, tooDeep)
			return s
		case n.Kind == '{':
			s.shape = object
		case n.Kind == '[':
			s.shape = list
		case n.Kind == '"':
			s.shape, s.text = str, n.Value
		default:
			s.text = f.text[n.Open:n.End]
		}
		for _, item := range n.Items {
			s.adopt(item.Name, convert(item, depth+1))
		}
		return s
	}
	s := convert(root, 0)
	return s, err
}

// A tomlFile takes in whatever the decoder has parsed.
type tomlFile struct {
	file *file
	root *setting
}

func (t *tomlFile) UnmarshalTOML(value any) error {
	t.root = t.convert(value)
	return nil
}

func (t *tomlFile) convert(value any) *setting {
	s := &setting{file: t.file, shape: list}
	switch v := value.(type) {
	case map[string]any:
		s.shape = object
		for _, name := range slices.Sorted(maps.Keys(v)) {
			s.adopt(name, t.convert(v[name]))
		}
	case []map[string]any:
		for _, item := range v {
			s.adopt("", t.convert(item))
		}
	case []any:
		for _, item := range v {
			s.adopt("", t.convert(item))
		}
	case string:
		s.shape, s.text = str, v
	default:
		s.shape, s.text = literal, fmt.Sprint(v)
	}
	return s
}

func parseTOML(f *file) (*setting, error) {
	f.isTOML = true
	if _, err := config.Text("", []byte(f.text)); err != nil {
		bad, _ := errors.AsType[*config.Error](err)
		return nil, &client.SyntaxError{Line: bad.Line, Problem: bad.Message}
	}
	// Once the text is parsed, Decode can object only to names, which are Codex's to judge.
	t := tomlFile{file: f}
	if bad, ok := errors.AsType[*config.Error](config.Decode("", []byte(f.text), &t)); ok && t.root == nil {
		// The decoder's own words can quote a key.
		return nil, &client.SyntaxError{Line: bad.Line, Problem: "not valid TOML, or nested too deep"}
	}
	return t.root, nil
}
