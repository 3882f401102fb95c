// Package config reads rein's TOML files strictly: a setting that rein does not
// know is an error, since a misspelt one would otherwise be a silent default.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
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

// Read reads no more of a file than Text needs to refuse it, and closes it. It takes
// the results of a call that opens one.
func Read(f *os.File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, MaxSize+1))
}

// ReadFile is Read for a path.
func ReadFile(file string) ([]byte, error) { return Read(os.Open(file)) }

// Text returns a settings file without its byte order mark, or says why it is
// not text that rein reads.
func Text(file string, data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", &Error{file, 0, tooLarge}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", &Error{file, 1, "the file is not UTF-8 text (is it UTF-16?); save it as UTF-8"}
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; bytes.IndexByte(bytes.TrimSpace(line), '\r') >= 0 {
			return "", &Error{file, number, "a line ends in a carriage return alone; save the file with LF or CRLF line ends"}
		}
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
	if err := CheckTOML(file, text); err != nil {
		return err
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
		folded := strings.ToUpper(strings.ToLower(strings.Join(key, "\x00")))
		if first, ok := spelling[folded]; ok && first != name {
			return &Error{file, lineOf(text, key), name + " is set twice"}
		}
		spelling[folded] = name
	}
	return nil
}

// Fault reports a bad value of a setting in a file that Decode has accepted.
func Fault(file string, data []byte, setting, message string) error {
	text, err := Text(file, data)
	if err != nil {
		return err
	}
	return &Error{file, lineOf(text, strings.Split(setting, ".")), setting + ": " + message}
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
	if strings.Contains(err.Error(), "has type map[") {
		return &Error{file, 0, `a section stands where a value belongs; put a name that holds a dot in quotes, as in "git.force-push"`}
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
		var exact bool
		if value, exact = table[name]; !exact {
			for spelling, v := range table {
				if strings.EqualFold(spelling, name) {
					value = v
				}
			}
		}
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
		if field.Anonymous {
			all = append(all, keys(field.Type, prefix)...)
		}
		if name == "" || name == "-" {
			continue
		}
		all = append(all, prefix+name)
		inner := field.Type
		if inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			all = append(all, keys(inner, prefix+name+".")...)
		}
	}
	return all
}

func suggest(word string, known []string) string {
	last := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
	distance := func(key string) int { return smetrics.WagnerFischer(last(strings.ToLower(word)), last(key), 1, 1, 1) }
	whole := func(key string) int { return smetrics.WagnerFischer(strings.ToLower(word), key, 1, 1, 1) }
	// One slip within the right section is likelier than the right name in another section.
	if nearest := slices.MinFunc(known, func(a, b string) int { return whole(a) - whole(b) }); whole(nearest) <= 1 {
		return "; did you mean " + nearest + "?"
	}
	best := slices.MinFunc(known, func(a, b string) int { return cmp.Or(distance(a)-distance(b), whole(a)-whole(b)) })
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
