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
	"rein/internal/text"
)

// maxSize is well above a ~/.claude.json of many years.
const maxSize = 32 << 20

type file struct {
	path, shown string
	mode        fs.FileMode
	text        string
	isTOML      bool
	reparsed    int // bytes, as each line of TOML is found by parsing it again
}

// look returns nil for a path that is missing, or has had its turn.
func (a *audit) look(path string) (*file, int64) {
	info, err := os.Stat(path)
	if err != nil && a.err == nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		a.err = err
	}
	if err != nil || a.seen[path] {
		return nil, 0
	}
	a.seen[path] = true
	f := &file{path: path, shown: a.scope.shown(path), mode: info.Mode()}
	if !info.IsDir() {
		a.Files = append(a.Files, f.shown)
	}
	return f, info.Size()
}

// load returns a file's settings, or nil if it has none or has become a finding.
func (a *audit) load(path string, parse func(*file) (*setting, error)) *setting {
	f, size := a.look(path)
	if f == nil {
		return nil
	}
	root, err := a.read(f, size, parse)
	if bad, ok := errors.AsType[*client.SyntaxError](err); ok {
		a.add(unparseable, f.shown, bad.Line, bad.Problem, "mend the file: nothing in it was checked")
		return nil
	} else if err != nil && a.err == nil {
		a.err = err
	}
	a.flagMode(openFile, f, 0o002)
	return root
}

func (a *audit) read(f *file, size int64, parse func(*file) (*setting, error)) (*setting, error) {
	if !f.mode.IsRegular() || size > maxSize {
		return nil, client.ErrorAt("", 0, "it is not a plain file of at most 32 MiB")
	}
	data, err := os.ReadFile(f.path)
	switch f.text = string(data); {
	case err != nil, strings.TrimSpace(strings.TrimPrefix(f.text, "\ufeff")) == "":
		return nil, err
	case strings.Contains(f.text, "\x00"):
		return nil, client.ErrorAt("", 0, "it is not UTF-8 text (is it UTF-16?)")
	}
	return parse(f)
}

// private checks files that are meant to hold keys, without reading them.
func (a *audit) private(dir string, names ...string) {
	for _, name := range names {
		if f, _ := a.look(filepath.Join(dir, name)); f != nil {
			a.flagMode(exposedFile, f, 0o077)
		}
	}
}

func (a *audit) folder(path string) {
	if f, _ := a.look(path); f != nil {
		a.flagMode(openFile, f, 0o002)
	}
}

func (a *audit) flagMode(c Check, f *file, bits fs.FileMode) {
	if f.mode&bits == 0 {
		return
	}
	command := "chmod go-rwx "
	if c == openFile {
		command = "chmod o-w "
	}
	a.add(c, f.shown, 1, fmt.Sprintf("%s: its mode is %04o", c.Summary, f.mode.Perm()), command+text.Shell(f.path)).repair = &repair{file: f, clear: bits}
}

// filesIn lists the paths in a folder that end in a suffix.
func filesIn(dir, suffix string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
