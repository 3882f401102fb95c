// Package config reads rein's TOML files strictly: a setting that rein does not
// know is an error, since a misspelt one would otherwise be a silent default.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/xrash/smetrics"
)

// MaxSize is the largest settings file that rein reads.
const MaxSize = 1 << 20

// An Error is a fault in a settings file. Line is 0 if no one line holds it.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Text returns a settings file without its byte order mark, or says why it is
// not text that rein reads.
func Text(file string, data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", &Error{file, 0, "the file is larger than the limit of 1 MiB"}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", &Error{file, 1, "the file is not UTF-8 text (is it UTF-16?); save it as UTF-8"}
	}
	return strings.TrimPrefix(string(data), "\ufeff"), nil
}

// Decode fills the struct that into points to. A field checks its own value by
// implementing encoding.TextUnmarshaler, whose error then gets a line number.
func Decode[T any](file string, data []byte, into *T) error {
	text, err := Text(file, data)
	if err != nil {
		return err
	}
	if line := tooDeep(text); line > 0 {
		return &Error{file, line, fmt.Sprintf("the line has more than %d dots or brackets", maxNesting)}
	}
	meta, err := toml.Decode(text, into)
	if err != nil {
		return locate(file, err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		key := unknown[0]
		return &Error{file, lineOf(text, key), "unknown setting " + key.String() + suggest(key.String(), keys(reflect.TypeFor[T](), ""))}
	}
	// The decoder matches names in any case, and would pick one twin at random.
	spelling := map[string]string{}
	for _, key := range meta.Keys() {
		name := key.String()
		if first, ok := spelling[strings.ToLower(name)]; ok && first != name {
			return &Error{file, lineOf(text, key), name + " is set twice"}
		}
		spelling[strings.ToLower(name)] = name
	}
	return nil
}

const maxNesting = 500

// tooDeep bounds the parser's work, which grows with the square of a key's depth.
func tooDeep(text string) int {
	for i, line := range strings.Split(text, "\n") {
		key, _, _ := strings.Cut(line, "=")
		if strings.Count(line, "{")+strings.Count(line, "[") > maxNesting || !strings.Contains(key, `",`) && strings.Count(key, ".") > maxNesting {
			return i + 1
		}
	}
	return 0
}

func locate(file string, err error) *Error {
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		if parse.LastKey != "" {
			return &Error{file, parse.Position.Line, parse.LastKey + ": " + parse.Message}
		}
		return &Error{file, parse.Position.Line, parse.Message}
	}
	// A value of the wrong type is reported as text alone.
	var line int
	var key string
	if _, scan := fmt.Sscanf(err.Error(), "toml: line %d (last key %q)", &line, &key); scan == nil {
		return &Error{file, line, key + ": " + wanted(err.Error())}
	}
	return &Error{file, 0, err.Error()}
}

func wanted(message string) string {
	switch {
	case strings.HasSuffix(message, "boolean"):
		return "the value must be true or false, without quotes"
	case strings.HasSuffix(message, "slice"):
		return `the value must be a list, as in ["a", "b"]`
	case strings.HasSuffix(message, "string"):
		return "the value must be text in quotes"
	case strings.Contains(message, "expected table"):
		return "this is a section, not a setting"
	}
	_, reason, _ := strings.Cut(message, "): ")
	return reason
}

// lineOf makes the decoder fail at the key, the only way to learn its position.
func lineOf(text string, key toml.Key) int {
	var value toml.Primitive
	meta, err := toml.Decode(text, &value)
	for _, name := range key {
		var table map[string]toml.Primitive
		if err != nil || meta.PrimitiveDecode(value, &table) != nil || table == nil {
			break
		}
		value = table[name]
	}
	if err := meta.PrimitiveDecode(value, &tripwire{}); err != nil {
		return locate("", err).Line
	}
	return 0
}

type tripwire struct{}

func (*tripwire) UnmarshalTOML(any) error { return errors.New("here") }

func keys(t reflect.Type, prefix string) []string {
	var all []string
	for field := range t.Fields() {
		name := field.Tag.Get("toml")
		if name == "" || name == "-" {
			continue
		}
		all = append(all, prefix+name)
		if field.Type.Kind() == reflect.Struct {
			all = append(all, keys(field.Type, prefix+name+".")...)
		}
	}
	return all
}

func suggest(word string, known []string) string {
	last := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
	distance := func(key string) int { return smetrics.WagnerFischer(last(strings.ToLower(word)), last(key), 1, 1, 1) }
	best := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(best) > 3 {
		return ""
	}
	return "; did you mean " + best + "?"
}

// OneOf sets a value to the choice that text names, in any letter case.
func OneOf[T ~string](value *T, text []byte, choices ...T) error {
	names := make([]string, len(choices))
	for i, c := range choices {
		if strings.EqualFold(string(c), strings.TrimSpace(string(text))) {
			*value = c
			return nil
		}
		names[i] = string(c)
	}
	return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
}
