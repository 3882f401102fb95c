package client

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
	root *Node
}

// A Node is a JSON value, and where it is in the text.
type Node struct {
	Kind       jsontext.Kind
	Name       string // of an object's member
	Value      string // of a string
	Start, End int    // a member starts at its name
	Open       int    // where the value starts
	Items      []*Node
}

// A SyntaxError is where, and why, a text stops being settings.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// ErrorAt returns a SyntaxError for an offset in a text.
func ErrorAt(text string, offset int, problem string) *SyntaxError {
	return &SyntaxError{1 + strings.Count(text[:min(offset, len(text))], "\n"), problem}
}

// Parse reads a client's JSON settings. Its error is a SyntaxError.
func Parse(text string) (*Node, error) {
	d, err := parse(text)
	return d.root, err
}

// get returns an object's member. Nothing has no members.
func (n *Node) get(name string) *Node {
	if n != nil && n.Kind == '{' {
		for _, item := range n.Items {
			if item.Name == name {
				return item
			}
		}
	}
	return nil
}

func (n *Node) text(name string) string {
	if member := n.get(name); member != nil {
		return member.Value
	}
	return ""
}

func (n *Node) list(name string) []*Node {
	if member := n.get(name); member != nil && member.Kind == '[' {
		return member.Items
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
	if d.root, err = readNode(dec, text, new(int)); errors.Is(err, errTooMany) {
		return d, d.errorAt(int(dec.InputOffset()), err.Error())
	} else if err != nil {
		offset := int(dec.InputOffset())
		if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = int(bad.ByteOffset), bad.Err
		}
		return d, d.errorAt(offset, fmt.Sprint("not valid JSON: ", err))
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return d, d.errorAt(len(text)-len(strings.TrimLeft(text[d.root.End:], space)), "not valid JSON: text follows the end")
	}
	if d.root.Kind != '{' {
		return d, d.errorAt(d.root.Start, "the settings must be an object")
	}
	return d, nil
}

// maxNodes bounds memory, as a node can take a hundred times its text.
const maxNodes = 1_000_000

var errTooMany = errors.New("it has more than the limit of 1,000,000 names and values")

func readNode(dec *jsontext.Decoder, text string, count *int) (*Node, error) {
	if *count++; *count > maxNodes {
		return nil, errTooMany
	}
	start := len(text) - len(strings.TrimLeft(text[dec.InputOffset():], space+",:"))
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &Node{Kind: token.Kind(), Start: start, Open: start}
	if n.Kind == '"' {
		n.Value = token.String()
	}
	if n.Kind == '{' || n.Kind == '[' {
		for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
			item, err := readNode(dec, text, count)
			if key := item; err == nil && n.Kind == '{' {
				if item, err = readNode(dec, text, count); err == nil {
					item.Name, item.Start = key.Value, key.Start
				}
			}
			if err != nil {
				return nil, err
			}
			n.Items = append(n.Items, item)
		}
		_, err = dec.ReadToken()
	}
	n.End = int(dec.InputOffset())
	return n, err
}

func (d document) errorAt(offset int, problem string) error {
	return ErrorAt(d.text, offset, problem)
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
func with[T any](d document, parent *Node, name string, value T) (string, error) {
	step := "  "
	if len(d.root.Items) > 0 {
		step = cmp.Or(d.indentAt(d.root.Items[0].Start), step)
	}
	data, err := json.Marshal(value, jsontext.WithIndent(step))
	item := string(data)
	if parent.Kind == '{' {
		item = `"` + name + `": ` + item
	}
	lines := func(indent string) string { return strings.ReplaceAll("\n"+item, "\n", newlineOf(d.text)+indent) }
	if len(parent.Items) == 0 {
		indent := d.indentAt(parent.Start)
		return d.text[:parent.Open+1] + lines(indent+step) + newlineOf(d.text) + indent + d.text[parent.End-1:], err
	}
	last := parent.Items[len(parent.Items)-1]
	return d.text[:last.End] + "," + lines(d.indentAt(last.Start)) + d.text[last.End:], err
}

// without returns a node's text less the dropped nodes down to a depth, which undoes with.
func (d document) without(n *Node, drop map[*Node]bool, depth int) string {
	if len(n.Items) == 0 || depth == 0 {
		return d.text[n.Start:n.End]
	}
	if !slices.ContainsFunc(n.Items, func(item *Node) bool { return !drop[item] }) {
		return d.text[n.Start:n.Open+1] + d.text[n.End-1:n.End]
	}
	var b strings.Builder
	b.WriteString(d.text[n.Start:n.Items[0].Start])
	first := true
	for i, item := range n.Items {
		if drop[item] {
			continue
		}
		if !first {
			b.WriteString(d.text[n.Items[i-1].End:item.Start])
		}
		b.WriteString(d.without(item, drop, depth-1))
		first = false
	}
	return b.String() + d.text[n.Items[len(n.Items)-1].End:n.End]
}
