// Package patch writes the difference between two texts that git need not have, in git's format.
package patch

import (
	"bytes"
	"io"
	"io/fs"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	format "github.com/go-git/go-git/v5/plumbing/format/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// A File is one side of a patch.
type File struct {
	Name    string
	Mode    fs.FileMode
	Content []byte
}

// Write writes a unified diff. A side is nil where there is no file.
func Write(w io.Writer, from, to *File) error {
	return format.NewUnifiedEncoder(w, format.DefaultContextLines).Encode(filePatch{from, to})
}

// Hunks returns a unified diff without its headers, or "" for texts that are the same or binary.
func Hunks(from, to []byte) string {
	var whole strings.Builder
	_ = Write(&whole, &File{Content: from}, &File{Content: to}) // a Builder takes every write
	if at := strings.Index(whole.String(), "\n@@ "); at >= 0 {
		return whole.String()[at+1:]
	}
	return ""
}

// The types below are what go-git's encoder asks for.

type filePatch struct{ from, to *File }

func (p filePatch) Message() string                 { return "" }
func (p filePatch) FilePatches() []format.FilePatch { return []format.FilePatch{p} }
func (p filePatch) Files() (from, to format.File)   { return sideOf(p.from), sideOf(p.to) }

func (p filePatch) IsBinary() bool {
	return bytes.IndexByte(p.from.content(), 0) >= 0 || bytes.IndexByte(p.to.content(), 0) >= 0
}

func (p filePatch) Chunks() (chunks []format.Chunk) {
	if p.IsBinary() {
		return nil
	}
	for _, d := range compare(string(p.from.content()), string(p.to.content())) {
		chunks = append(chunks, chunk{d})
	}
	return chunks
}

func (f *File) content() []byte {
	if f == nil {
		return nil
	}
	return f.Content
}

type side struct{ file *File }

func sideOf(f *File) format.File {
	if f == nil {
		return nil
	}
	return side{f}
}

func (s side) Path() string        { return s.file.Name }
func (s side) Hash() plumbing.Hash { return plumbing.ComputeHash(plumbing.BlobObject, s.file.Content) }

func (s side) Mode() filemode.FileMode {
	mode, _ := filemode.NewFromOSFileMode(s.file.Mode) // only a device or the like has none
	return mode
}

type chunk struct{ diff diffmatchpatch.Diff }

func (c chunk) Content() string { return c.diff.Text }

func (c chunk) Type() format.Operation {
	switch c.diff.Type {
	case diffmatchpatch.DiffInsert:
		return format.Add
	case diffmatchpatch.DiffDelete:
		return format.Delete
	default:
		return format.Equal
	}
}
