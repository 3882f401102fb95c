package detect

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/jsonc"

	"rein/detect/tasks"
	"rein/internal/config"
)

// A tree answers questions about Files. It keeps the first failure in err and
// goes on as if that file were empty.
type tree struct {
	Files
	err        error
	packages   map[string]*nodePackage // by folder
	books      map[bookKey]tasks.Book
	workspaces map[string][]string // the members, by the top folder
	solutions  *string             // the text of all .NET solutions
}

func newTree(files Files) *tree {
	return &tree{Files: files, packages: map[string]*nodePackage{}, books: map[bookKey]tasks.Book{}, workspaces: map[string][]string{}}
}

// under returns the paths below dir.
func (t *tree) under(dir string) []string {
	if dir == "." {
		return t.Paths
	}
	return t.Paths[sort.SearchStrings(t.Paths, dir+"/"):sort.SearchStrings(t.Paths, dir+"0")] // '0' follows '/'
}

// first returns the path of the first of those files that is in dir, or "".
func (t *tree) first(dir string, names ...string) string {
	for _, name := range names {
		file := path.Join(dir, name)
		if _, ok := slices.BinarySearch(t.Paths, file); ok {
			return file
		}
	}
	return ""
}

// nearest is first, for dir and then each folder above it.
func (t *tree) nearest(dir string, names ...string) string {
	for ; ; dir = folder(dir) {
		if file := t.first(dir, names...); file != "" || dir == "." {
			return file
		}
	}
}

// children returns the paths of the files directly in dir.
func (t *tree) children(dir string) (files []string) {
	for rest := t.under(dir); len(rest) > 0; {
		if sub, _, nested := strings.Cut(relative(dir, rest[0]), "/"); nested {
			rest = rest[sort.SearchStrings(rest, path.Join(dir, sub)+"0"):]
		} else {
			files, rest = append(files, rest[0]), rest[1:]
		}
	}
	return files
}

// text returns a file without its BOM and with Unix line ends, or "" if there is none.
func (t *tree) text(file string) string {
	if !fs.ValidPath(file) {
		return ""
	}
	data, err := t.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.fail(file, 0, err.Error())
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		if !strings.HasSuffix(file, ".txt") { // pip reads UTF-16, and package names are ASCII
			t.fail(file, 1, "the file is UTF-16: save it as UTF-8")
			return ""
		}
		data = bytes.ReplaceAll(data[2:], []byte{0}, nil)
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), "\r", "\n")
}

// within is text for a file that must keep to its format's limits.
func (t *tree) within(limits func(file, text string) *config.Error, file string) string {
	text := t.text(file)
	if err := limits(file, text); err != nil {
		t.fail(file, err.Line, err.Message)
		return ""
	}
	return text
}

func (t *tree) fail(file string, line int, message string) {
	if t.err == nil {
		t.err = &ManifestError{file, line, message}
	}
}

func (t *tree) failWith(fault *config.Error) {
	if fault != nil {
		t.fail(fault.File, fault.Line, fault.Message)
	}
}

// Text and Children make a tree the Files of a task runner's reader.
func (t *tree) Text(file string) string      { return t.text(file) }
func (t *tree) Children(dir string) []string { return t.children(dir) }

// readable runs a question whose files decide no command, and reports whether
// they could be read.
func (t *tree) readable(question func(*tree)) bool {
	aside := newTree(t.Files)
	question(aside)
	return aside.err == nil
}

func decodeJSON[T any](t *tree, file string) (v T) {
	data := jsonc.ToJSON([]byte(t.text(file))) // keeps every offset
	if len(bytes.TrimSpace(data)) == 0 && base(file) != "package.json" {
		return v
	}
	line := func(offset int64) int {
		return 1 + bytes.Count(data[:max(0, min(int(offset), len(data))-1)], []byte("\n"))
	}
	err := json.Unmarshal(data, &v)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		t.fail(file, line(bad.Offset), bad.Error())
	} else if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		t.fail(file, line(bad.Offset), strings.TrimSuffix("unexpected "+bad.Value+" in "+bad.Field, " in "))
	} else if err != nil {
		t.fail(file, 0, err.Error())
	}
	return v
}

func decodeTOML[T any](t *tree, file string) (v T, keys toml.MetaData) {
	keys, err := toml.Decode(t.within(config.CheckTOML, file), &v)
	if bad, ok := errors.AsType[toml.ParseError](err); ok {
		t.fail(file, bad.Position.Line, bad.Message)
	} else if err != nil {
		t.failWith(config.ErrorAtLine(file, strings.TrimPrefix(err.Error(), "toml: ")))
	}
	return v, keys
}

func decodeYAML[T any](t *tree, file string) T {
	v, fault := config.DecodeYAML[T](file, t.text(file))
	t.failWith(fault)
	return v
}

// tomlStrings is a TOML string, or the strings in an array.
type tomlStrings []string

func (s *tomlStrings) UnmarshalTOML(value any) error {
	switch v := value.(type) {
	case string:
		*s = append(*s, v)
	case []any:
		for _, item := range v {
			_ = s.UnmarshalTOML(item)
		}
	}
	return nil
}
