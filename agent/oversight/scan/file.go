package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"rein/agent/client"
	"rein/internal/document"
	"rein/internal/text"
)

// maxSize is well above what a client's own records reach in many years.
const maxSize = 32 << 20

type file struct {
	path, shown string
	mode        fs.FileMode
	text        string
}

// look returns nil for a path that is missing, or has had its turn.
func (a *audit) look(path string) (*file, int64) {
	info, err := os.Stat(path)
	if err != nil && a.err == nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		a.err = err
	}
	if err != nil || a.files[path] != nil {
		return nil, 0
	}
	f := &file{path: path, shown: a.scope.shown(path), mode: info.Mode()}
	a.files[path] = f
	if !info.IsDir() {
		a.Files = append(a.Files, f.shown)
	}
	return f, info.Size()
}

func (a *audit) Load(path string, parse document.Format) *document.Value {
	f, size := a.look(path)
	if f == nil {
		return nil
	}
	root, err := a.read(f, size, parse)
	if bad, ok := errors.AsType[*document.SyntaxError](err); ok {
		a.add(client.Unparseable, f.shown, bad.Line, bad.Problem, "mend the file: nothing in it was checked")
		return nil
	} else if err != nil && a.err == nil {
		a.err = err
	}
	a.flagMode(openFile, f, 0o002)
	return root
}

func (a *audit) read(f *file, size int64, parse document.Format) (*document.Value, error) {
	if !f.mode.IsRegular() || size > maxSize {
		return nil, &document.SyntaxError{Line: 1, Problem: "it is not a plain file of at most 32 MiB"}
	}
	data, err := os.ReadFile(f.path)
	switch f.text = string(data); {
	case err != nil, strings.TrimSpace(strings.TrimPrefix(f.text, "\ufeff")) == "":
		return nil, err
	case strings.Contains(f.text, "\x00"):
		return nil, &document.SyntaxError{Line: 1, Problem: "it is not UTF-8 text (is it UTF-16?)"}
	}
	root, err := parse(f.text)
	if err == nil {
		root.Document.Path = f.path
	}
	return root, err
}

func (r *Report) fileOf(s *document.Value) *file {
	return r.files[s.Document.Path]
}

func (a *audit) Private(dir string, names ...string) {
	for _, name := range names {
		if f, _ := a.look(filepath.Join(dir, name)); f != nil {
			a.flagMode(exposedFile, f, 0o077)
		}
	}
}

func (a *audit) Folder(path string) {
	if f, _ := a.look(path); f != nil {
		a.flagMode(openFile, f, 0o002)
	}
}

func (a *audit) flagMode(c client.Check, f *file, bits fs.FileMode) {
	if f.mode&bits == 0 {
		return
	}
	command := "chmod go-rwx "
	if c == openFile {
		command = "chmod o-w "
	}
	message := fmt.Sprintf("%s: its mode is %04o", describe(c).Summary, f.mode.Perm())
	a.add(c, f.shown, 1, message, command+text.Shell(f.path)).repair = &repair{file: f, clear: bits}
}
