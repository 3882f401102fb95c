package document

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"rein/internal/config"
)

// TOML is a Format.
func TOML(text string) (*Value, error) {
	if _, err := config.Text("", []byte(text)); err != nil {
		bad, _ := errors.AsType[*config.Error](err)
		return nil, &SyntaxError{bad.Line, bad.Message}
	}
	// Once the text is parsed, Decode can object only to names, which are the other program's to judge.
	file := tomlFile{&Document{Text: text, isTOML: true}}
	if bad, ok := errors.AsType[*config.Error](config.Decode("", []byte(text), &file)); ok && file.document.root == nil {
		// The decoder's own words can quote a key.
		return nil, &SyntaxError{bad.Line, "not valid TOML, or nested too deep"}
	}
	return file.document.root, nil
}

// A tomlFile takes in whatever the decoder has parsed.
type tomlFile struct{ document *Document }

func (t *tomlFile) UnmarshalTOML(parsed any) error {
	t.document.root = t.convert(parsed)
	return nil
}

func (t *tomlFile) convert(parsed any) *Value {
	v := &Value{Document: t.document, Kind: List}
	switch parsed := parsed.(type) {
	case map[string]any:
		v.Kind = Object
		for _, name := range slices.Sorted(maps.Keys(parsed)) {
			v.Adopt(name, t.convert(parsed[name]))
		}
	case []map[string]any:
		for _, item := range parsed {
			v.Adopt("", t.convert(item))
		}
	case []any:
		for _, item := range parsed {
			v.Adopt("", t.convert(item))
		}
	case string:
		v.Kind, v.Text = String, parsed
	default:
		v.Kind, v.Text = Literal, fmt.Sprint(parsed)
	}
	return v
}
