package reviewer

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"rein/gate"
	"rein/internal/git"
)

const (
	partSize    = 128 << 10 // of the diff that one reviewer gets
	maxMaterial = 2 << 20
	maxRead     = 16 << 20 // of a file that is read whole to count its lines
)

// A material is a difference as a reviewer reads it.
type material struct {
	diff  string
	paths []string
	lines map[string]int // the greater length of each file's two versions, at least 1
}

// A capped keeps the start of what is written to it, and then fails.
type capped struct {
	data  []byte
	limit int
	full  bool
}

func (c *capped) Write(p []byte) (int, error) {
	n := min(len(p), c.limit-len(c.data))
	if c.data = append(c.data, p[:n]...); n < len(p) {
		c.full = true
		return n, errTooLarge
	}
	return n, nil
}

var errTooLarge = errors.New("too large")

// readMaterial returns errTooLarge, and all but the diff, for one past the limit.
func readMaterial(repo *git.Repo, p gate.Patch) (material, error) {
	changes, err := repo.Diff(p.From, p.To)
	if err != nil {
		return material{}, err
	}
	if len(p.Paths) > 0 {
		changes = slices.DeleteFunc(changes, func(c git.Change) bool { return !slices.Contains(p.Paths, c.Path) })
	}
	shapes, err := measure(repo, changes)
	if err != nil {
		return material{}, err
	}
	m, out := material{lines: map[string]int{}}, capped{limit: maxMaterial}
	var texts []string
	var growth int64
	for _, c := range changes {
		before, after := shapes[c.Old.ID()], shapes[c.New.ID()]
		m.paths, m.lines[c.Path] = append(m.paths, c.Path), max(before.lines, after.lines, 1)
		if after.binary || before.binary && c.New == "" {
			_, _ = fmt.Fprintf(&out, "%s%q\nBinary file, not shown: %s before, %s after\n", fileHeader, c.Path, before, after)
		} else {
			texts, growth = append(texts, c.Path), growth+after.size-before.size
		}
	}
	// The diff is at least this long, and git would hold whole files to make it.
	if max(growth, -growth) > maxMaterial {
		return m, errTooLarge
	}
	err = repo.WritePatch(&out, p.From, p.To, texts)
	for _, t := range p.OnlyInHistory {
		m.lines[t.Path] = max(m.lines[t.Path], 1)
		_, _ = fmt.Fprintf(&out, "%s%q\nOnly in history, which lands too: %s\n%s", fileHeader, t.Path, t.Heading(), t.Added())
	}
	if out.full {
		return m, errTooLarge
	}
	m.diff = strings.ReplaceAll(strings.ToValidUTF8(string(out.data), "\ufffd"), "\x00", "\u2400")
	return m, err
}

// A shape is what one version of a file is like.
type shape struct {
	exists, binary bool
	size           int64
	lines          int
}

func (s shape) String() string {
	if !s.exists {
		return "absent"
	}
	return fmt.Sprintf("%d bytes", s.size)
}

// measure returns the shape of each blob in the changes.
func measure(repo *git.Repo, changes []git.Change) (map[git.ID]shape, error) {
	var ids []git.ID
	for _, c := range changes {
		for _, v := range []git.Version{c.Old, c.New} {
			if v.IsBlob() {
				ids = append(ids, v.ID())
			}
		}
	}
	sizes, err := repo.Sizes(ids)
	if err != nil {
		return nil, err
	}
	shapes := map[git.ID]shape{}
	var small []git.ID
	for i, id := range ids {
		if sizes[i] <= maxRead {
			small = append(small, id)
			continue
		}
		head := capped{limit: 64 << 10}
		if err := repo.WriteBlob(&head, id); !head.full {
			return nil, err
		}
		shapes[id] = shape{true, isBinary(head.data), sizes[i], math.MaxInt}
	}
	return shapes, repo.ReadAll(small, func(_ int, o git.Object) error {
		shapes[o.ID] = shape{true, isBinary(o.Data), o.Size, bytes.Count(o.Data, []byte("\n")) + 1}
		return nil
	})
}

// isBinary goes by content alone, and a stray NUL is not enough: either an
// attribute or a NUL in a comment would otherwise hide source from the reviewer.
func isBinary(data []byte) bool {
	odd := bytes.Count(data, []byte{0})
	if odd == 0 {
		return false
	}
	odd += len(data) - len(bytes.ToValidUTF8(data, nil))
	return odd > 1 && odd*20 > len(data)
}

const fileHeader = "diff --git "

// split cuts a diff into parts of about the size, between files where it can. A
// file that goes on in the next part has its name and line number repeated.
func split(diff string, size int) []string {
	var parts []string
	var part strings.Builder
	flush := func() {
		parts = append(parts, part.String())
		part.Reset()
	}
	for diff != "" {
		end := strings.Index(diff, "\n"+fileHeader) + 1
		if end == 0 {
			end = len(diff)
		}
		file := diff[:end]
		if diff = diff[end:]; part.Len() > 0 && part.Len()+len(file) > size && len(file) <= size {
			flush()
		}
		header, _, _ := strings.Cut(file, "\n")
		number := 0
		for line := range strings.Lines(file) {
			if strings.HasPrefix(line, "@@ ") {
				_, after, _ := strings.Cut(line, " +")
				_, _ = fmt.Sscanf(after, "%d", &number)
			}
			for rest := line; rest != ""; {
				n := min(len(rest), size)
				for n < len(rest) && !utf8.RuneStart(rest[n]) {
					n++
				}
				if part.Len() > 0 && part.Len()+n > size {
					flush()
					fmt.Fprintf(&part, "%s\n@@ continued at line %d @@\n", header, number)
				}
				part.WriteString(rest[:n])
				rest = rest[n:]
			}
			if line[0] == '+' || line[0] == ' ' {
				number++
			}
		}
	}
	flush()
	return parts
}
