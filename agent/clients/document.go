package clients

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A document is JSON text, and where each of its values is.
type document struct {
	text string
	root *node
}

type node struct {
	kind       jsontext.Kind
	name       string // of an object's member
	value      string // of a string
	start, end int    // a member starts at its name
	open       int    // where the value starts
	items      []*node
}

// get returns an object's member. Nothing has no members.
func (n *node) get(name string) *node {
	if n != nil && n.kind == '{' {
		for _, item := range n.items {
			if item.name == name {
				return item
			}
		}
	}
	return nil
}

func (n *node) text(name string) string {
	if member := n.get(name); member != nil {
		return member.value
	}
	return ""
}

func (n *node) list(name string) []*node {
	if member := n.get(name); member != nil && member.kind == '[' {
		return member.items
	}
	return nil
}

const (
	bom   = "\ufeff"
	space = " \t\r\n"
)

func parse(text string) (d document, err error) {
	d.text = text
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return d, errors.New("it is saved as UTF-16, not UTF-8")
	}
	// Spaces in place of the mark keep the offsets true.
	if rest, ok := strings.CutPrefix(text, bom); ok {
		text = strings.Repeat(" ", len(bom)) + rest
	}
	dec := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true))
	if d.root, err = readNode(dec, text); err != nil {
		offset := int(dec.InputOffset())
		if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = int(bad.ByteOffset), bad.Err
		}
		return d, d.errorAt(offset, fmt.Sprint("not valid JSON: ", err))
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return d, d.errorAt(len(text)-len(strings.TrimLeft(text[d.root.end:], space)), "not valid JSON: text follows the end")
	}
	if d.root.kind != '{' {
		return d, d.errorAt(d.root.start, "the settings must be an object")
	}
	return d, nil
}

func readNode(dec *jsontext.Decoder, text string) (*node, error) {
	start := len(text) - len(strings.TrimLeft(text[dec.InputOffset():], space+",:"))
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{kind: token.Kind(), start: start, open: start}
	if n.kind == '"' {
		n.value = token.String()
	}
	if n.kind == '{' || n.kind == '[' {
		for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
			item, err := readNode(dec, text)
			if key := item; err == nil && n.kind == '{' {
				if item, err = readNode(dec, text); err == nil {
					item.name, item.start = key.value, key.start
				}
			}
			if err != nil {
				return nil, err
			}
			n.items = append(n.items, item)
		}
		_, err = dec.ReadToken()
	}
	n.end = int(dec.InputOffset())
	return n, err
}

func (d document) errorAt(offset int, problem string) error {
	return fmt.Errorf("line %d: %s", 1+strings.Count(d.text[:min(offset, len(d.text))], "\n"), problem)
}

// indentAt returns the indentation of the line that holds an offset.
func (d document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func newlineOf(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// with adds a last item to an object or array, laid out like the rest of the text.
func with[T any](d document, parent *node, name string, value T) (string, error) {
	step := "  "
	if len(d.root.items) > 0 {
		step = cmp.Or(d.indentAt(d.root.items[0].start), step)
	}
	data, err := json.Marshal(value, jsontext.WithIndent(step))
	item := string(data)
	if parent.kind == '{' {
		item = `"` + name + `": ` + item
	}
	lines := func(indent string) string { return strings.ReplaceAll("\n"+item, "\n", newlineOf(d.text)+indent) }
	if len(parent.items) == 0 {
		indent := d.indentAt(parent.start)
		return d.text[:parent.open+1] + lines(indent+step) + newlineOf(d.text) + indent + d.text[parent.end-1:], err
	}
	last := parent.items[len(parent.items)-1]
	return d.text[:last.end] + "," + lines(d.indentAt(last.start)) + d.text[last.end:], err
}

// without returns a node's text less the dropped nodes down to a depth, which undoes with.
func (d document) without(n *node, drop map[*node]bool, depth int) string {
	if len(n.items) == 0 || depth == 0 {
		return d.text[n.start:n.end]
	}
	if !slices.ContainsFunc(n.items, func(item *node) bool { return !drop[item] }) {
		return d.text[n.start:n.open+1] + d.text[n.end-1:n.end]
	}
	var b strings.Builder
	b.WriteString(d.text[n.start:n.items[0].start])
	first := true
	for i, item := range n.items {
		if drop[item] {
			continue
		}
		if !first {
			b.WriteString(d.text[n.items[i-1].end:item.start])
		}
		b.WriteString(d.without(item, drop, depth-1))
		first = false
	}
	return b.String() + d.text[n.items[len(n.items)-1].end:n.end]
}
