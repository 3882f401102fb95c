package git

import (
	"errors"
	"strconv"
	"strings"
	"sync"
)

// A FileDiff is what happened to one file, line by line.
type FileDiff struct {
	Change
	// From is the file's old path, if it has moved.
	From   string `json:"from,omitempty"`
	Binary bool   `json:"binary,omitempty"`
	Edits  []Hunk `json:"-"`
}

// A Hunk replaces some lines with others, and has no context. Lines count from 1, and lack their
// final "\n". Where a side has none, its number is that of the line which follows.
type Hunk struct {
	OldLine, NewLine int
	Removed, Added   []string
}

// Counts returns how many lines the file gains and loses.
func (f FileDiff) Counts() (added, removed int) {
	for _, h := range f.Edits {
		added, removed = added+len(h.Added), removed+len(h.Removed)
	}
	return added, removed
}

// FileDiffs compares two trees, and recognises moved files. No attribute or setting hides a line from it.
func (r *Repo) FileDiffs(from, to ID) ([]FileDiff, error) { return r.StartFileDiffs(from, to)() }

// StartFileDiffs has git work on FileDiffs while the caller does something else. The result must be asked for.
func (r *Repo) StartFileDiffs(from, to ID) func() ([]FileDiff, error) {
	options := []string{"-z", "--raw", "--no-abbrev", "--patch", "--unified=0", "--inter-hunk-context=0", "--find-renames", "--no-color"}
	diff, err := r.fullDiff(from, to, nil, options, nil)
	if err != nil {
		return func() ([]FileDiff, error) { return nil, err }
	}
	result := sync.OnceValues(func() ([]FileDiff, error) {
		out, err := diff.Output()
		if err != nil {
			return nil, err
		}
		return parseFileDiffs(string(out))
	})
	go func() { _, _ = result() }()
	return result
}

var errUnreadableDiff = errors.New("git printed a diff that rein cannot read")

// parseFileDiffs reads a list of files, and then their patches in the same order.
func parseFileDiffs(out string) ([]FileDiff, error) {
	field := func() (s string) {
		s, out, _ = strings.Cut(out, "\x00")
		return s
	}
	var files []FileDiff
	var owners []int // for each patch, its file
	for strings.HasPrefix(out, ":") {
		meta := strings.Fields(field()[1:])
		if len(meta) != 5 {
			return nil, errUnreadableDiff
		}
		f := FileDiff{Change: Change{Path: field(), Old: version(meta[0], meta[2]), New: version(meta[1], meta[3])}}
		switch meta[4][0] {
		case 'R':
			f.From, f.Path = f.Path, field()
		case 'T': // git shows a file that becomes a link as one deleted and one added
			owners = append(owners, len(files))
		}
		owners, files = append(owners, len(files)), append(files, f)
	}
	var f *FileDiff
	var h *Hunk
	for line := range strings.SplitSeq(strings.TrimPrefix(out, "\x00"), "\n") {
		switch {
		case strings.HasPrefix(line, "diff --git ") && len(owners) > 0:
			f, h, owners = &files[owners[0]], nil, owners[1:]
		case line == "":
		case f == nil || strings.HasPrefix(line, "diff --git "):
			return nil, errUnreadableDiff
		case strings.HasPrefix(line, "@@ -"):
			before, after, _ := strings.Cut(line[len("@@ -"):], " +")
			after, _, _ = strings.Cut(after, " ")
			f.Edits = append(f.Edits, Hunk{OldLine: firstLine(before), NewLine: firstLine(after)})
			h = &f.Edits[len(f.Edits)-1]
		case h == nil:
			f.Binary = f.Binary || strings.HasPrefix(line, "Binary files ")
		case line[0] == '-':
			h.Removed = append(h.Removed, line[1:])
		case line[0] == '+':
			h.Added = append(h.Added, line[1:])
		}
	}
	if len(owners) > 0 {
		return nil, errUnreadableDiff
	}
	return files, nil
}

// firstLine reads "LINE" or "LINE,COUNT". For no lines, git names the one before.
func firstLine(span string) int {
	start, count, _ := strings.Cut(span, ",")
	line, _ := strconv.Atoi(start)
	if count == "0" {
		line++
	}
	return line
}
