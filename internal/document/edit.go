package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Newline returns the line end that a text uses.
func Newline(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// indent returns the indentation of the line on which a value starts.
func (v *Value) indent() string {
	before := v.Document.Text[:v.start]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// With returns the JSON text with a last item added to an object or list, laid out like the rest.
func With[T any](parent *Value, name string, value T) (string, error) {
	text, root := parent.Document.Text, parent.Document.root
	step := "  "
	if len(root.Items) > 0 {
		step = cmp.Or(root.Items[0].indent(), step)
	}
	data, err := json.Marshal(value, jsontext.WithIndent(step))
	item := string(data)
	if parent.Kind == Object {
		item = `"` + name + `": ` + item
	}
	lines := func(indent string) string { return strings.ReplaceAll("\n"+item, "\n", Newline(text)+indent) }
	if len(parent.Items) == 0 {
		indent := parent.indent()
		comments := strings.TrimRight(text[parent.open+1:parent.end-1], " \t\r\n")
		return text[:parent.open+1] + comments + lines(indent+step) + Newline(text) + indent + text[parent.end-1:], err
	}
	last := parent.Items[len(parent.Items)-1]
	return text[:last.end] + "," + lines(last.indent()) + text[last.end:], err
}

// Without returns the JSON text less the dropped values, which undoes With.
func (d *Document) Without(drop map[*Value]bool) string {
	var out strings.Builder
	out.WriteString(d.Text[:d.root.start])
	d.writeWithout(&out, d.root, drop)
	out.WriteString(d.Text[d.root.end:])
	return out.String()
}

func (d *Document) writeWithout(out *strings.Builder, v *Value, drop map[*Value]bool) {
	if len(v.Items) == 0 {
		out.WriteString(d.Text[v.start:v.end])
		return
	}
	firstKept := slices.IndexFunc(v.Items, func(item *Value) bool { return !drop[item] })
	if firstKept < 0 {
		out.WriteString(d.Text[v.start : v.open+1])
		if comments := strings.TrimRight(d.Text[v.open+1:v.Items[0].start], " \t\r\n"); comments != "" {
			out.WriteString(comments + Newline(d.Text) + v.indent())
		}
		out.WriteString(d.Text[v.end-1 : v.end])
		return
	}
	out.WriteString(d.Text[v.start:v.Items[0].start])
	for i, item := range v.Items {
		if drop[item] {
			continue
		}
		if i > firstKept {
			out.WriteString(d.Text[v.Items[i-1].end:item.start])
		}
		d.writeWithout(out, item, drop)
	}
	out.WriteString(d.Text[v.Items[len(v.Items)-1].end:v.end])
}

// An Edit replaces a stretch of a document's text.
type Edit struct {
	start, end int
	with       string
}

// Replace returns the edit that gives a string or a literal another value, spelt as in JSON.
// It returns nil where the value's place is not certain.
func (v *Value) Replace(with string) *Edit {
	if !v.Document.isTOML {
		return &Edit{v.open, v.end, with}
	}
	lines := strings.SplitAfter(v.Document.Text, "\n")
	number := v.Line() - 1
	code, _, _ := strings.Cut(lines[number], "#")
	if strings.Count(code, v.Text) != 1 || !strings.Contains(code, v.Name) {
		return nil
	}
	start := len(strings.Join(lines[:number], "")) + strings.Index(code, v.Text)
	return &Edit{start, start + len(v.Text), strings.Trim(with, `"`)}
}

// Apply returns a text after edits that were made for it.
func Apply(text string, edits []*Edit) string {
	lastFirst := func(a, b *Edit) int { return cmp.Compare(b.start, a.start) }
	for _, e := range slices.SortedFunc(slices.Values(edits), lastFirst) {
		text = text[:e.start] + e.with + text[e.end:]
	}
	return text
}
