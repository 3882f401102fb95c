package editor

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"rein/internal/generated"
)

const (
	// sniffed is how much of a file is searched for the NUL that marks it as binary, as in git.
	sniffed = 8000
	// maxLine is how much of a line is viewed or searched.
	maxLine = 1 << 20
)

// A tree opens files by absolute path.
type tree interface {
	stat(path string) (fs.FileInfo, error)
	open(path string) (*os.File, error)
	close()
}

const readFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY

type anywhere struct{}

func (anywhere) stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
func (anywhere) open(path string) (*os.File, error)    { return os.OpenFile(path, readFlags, 0) }
func (anywhere) close()                                {}

type confined struct{ root *os.Root }

func (c confined) stat(path string) (fs.FileInfo, error) { return c.root.Stat(c.name(path)) }
func (c confined) open(path string) (*os.File, error) {
	return c.root.OpenFile(c.name(path), readFlags, 0)
}
func (c confined) close() { _ = c.root.Close() }

// name leaves it to the root to refuse a path outside it.
func (c confined) name(path string) string {
	if rel, err := filepath.Rel(c.root.Name(), path); err == nil {
		return rel
	}
	return path
}

func (e Editor) tree() (tree, error) {
	if e.Within == "" {
		return anywhere{}, nil
	}
	root, err := os.OpenRoot(e.Within)
	return confined{root}, err
}

// A textFile is an open file, read past any BOM.
type textFile struct {
	*bufio.Reader
	file *os.File
	info fs.FileInfo
	bom  string
}

func openText(t tree, path string) (*textFile, error) {
	info, err := t.stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a pipe, socket or device, not a regular file", path)
	}
	file, err := t.open(path)
	if err != nil {
		return nil, err
	}
	f := &textFile{Reader: bufio.NewReaderSize(file, 2*sniffed), file: file, info: info}
	start, err := f.Peek(sniffed)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		err = fmt.Errorf("%s is in UTF-16 or UTF-32; read or convert it with iconv", path)
	case bytes.IndexByte(start, 0) >= 0:
		err = fmt.Errorf("%s is a binary file", path)
	case bytes.IndexByte(start, '\n') < 0 && bytes.Count(start, []byte("\r")) > 1:
		err = fmt.Errorf("%s ends its lines with CR alone; read or convert it with tr '\\r' '\\n'", path)
	default:
		if bytes.HasPrefix(start, []byte(bom)) {
			f.bom = bom
			_, _ = f.Discard(len(bom))
		}
		return f, nil
	}
	f.close()
	return nil, err
}

func (f *textFile) close() { _ = f.file.Close() }

// line reads a line into buf, without its ending and cut at about maxLine bytes.
func (f *textFile) line(buf []byte) ([]byte, error) {
	buf = buf[:0]
	for started := false; ; started = true {
		part, more, err := f.ReadLine()
		if started && errors.Is(err, io.EOF) {
			return buf, nil
		}
		if len(buf) < maxLine {
			buf = append(buf, part...)
		}
		if !more {
			return buf, err
		}
	}
}

// entries lists a folder by name, without .git and installed packages.
func entries(t tree, path string) ([]fs.DirEntry, error) {
	dir, err := t.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	all, err := dir.ReadDir(-1)
	all = slices.DeleteFunc(all, func(e fs.DirEntry) bool {
		return e.Name() == ".git" || generated.IsFolder(e.Name(), generated.Packages)
	})
	slices.SortFunc(all, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return all, err
}
