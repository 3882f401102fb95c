package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const bom = "\ufeff"

// JSON is a Format. The library judges the syntax, and the reader of JSON5 then finds the values.
func JSON(text string) (*Value, error) {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, &SyntaxError{1, "it is saved as UTF-16, not UTF-8"}
	}
	d := &Document{Text: strings.TrimPrefix(text, bom)}
	decoder := jsontext.NewDecoder(strings.NewReader(d.Text), jsontext.AllowInvalidUTF8(true))
	if err := decoder.SkipValue(); err != nil {
		offset := int(decoder.InputOffset())
		if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = int(bad.ByteOffset), bad.Err
		}
		return nil, &SyntaxError{d.lineAt(offset), fmt.Sprint("not valid JSON: ", err)}
	}
	rest := strings.TrimLeft(d.Text[decoder.InputOffset():], " \t\r\n")
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, &SyntaxError{d.lineAt(len(d.Text) - len(rest)), "not valid JSON: text follows the end"}
	}
	r := newReader(text, "valid JSON", "//")
	root := r.root()
	if r.err == nil && root.Kind != Object {
		return nil, root.Fault("the settings must be an object")
	}
	return root, r.err
}

// JSON5 is a Format.
func JSON5(text string) (*Value, error) {
	r := newReader(text, "valid JSON5", "//")
	root := r.root()
	if root.Kind != Object || r.more() {
		r.fail("it must hold one object")
	}
	return root, r.err
}

// Calls is the Format of lines such as rule(name = ["a"]), with # before a comment.
// Each call is an object that is named for its function, with its arguments as members.
func Calls(text string) (*Value, error) {
	r := newReader(text, "a plain list of rules", "#")
	root := &Value{Document: r.document, Kind: List}
	for r.more() {
		call := &Value{Document: r.document, Kind: Object, start: r.at, open: r.at}
		root.Adopt(r.word(), call)
		r.need("(")
		r.members(call, "=", ")", 0)
	}
	return root, r.err
}
