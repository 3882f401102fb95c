package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rein/internal/patch"
)

// Show writes a file as it was before a step, or with staged as the index had it.
func (t Tree) Show(w io.Writer, id int, path Path, staged bool) error {
	step, err := t.Step(id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(step.Changes, func(c Change) bool { return c.Path == path && c.Staged == staged && c.Before.Exists() })
	if i < 0 {
		return Error(fmt.Sprintf("step %d replaced no such version of %s; see: rein undo diff %[1]d", id, path))
	}
	before := step.Changes[i].Before
	if before.NotKept != "" {
		return errors.New("there is no copy: " + before.NotKept)
	}
	from := t.sources([]Version{before})
	defer from.close()
	content, err := from.open(before)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, content)
	return errors.Join(err, content.Close())
}

// Diff writes changes as a patch that git can apply. Where a file's content cannot be had,
// or isHidden says so, a line says that in its place.
func (t Tree) Diff(w io.Writer, changes []Change, isHidden func(file string) bool) error {
	var versions []Version
	for _, c := range changes {
		versions = append(versions, c.Before, c.After)
	}
	from := t.sources(versions)
	defer from.close()
	for _, c := range changes {
		before, beforeErr := from.side(c.Path, c.Before)
		after, afterErr := from.side(c.Path, c.After)
		var err error
		switch missing := cmp.Or(beforeErr, afterErr); {
		case isHidden(t.File(c.Path)):
			_, err = fmt.Fprintf(w, "# %s %q: it may hold secrets\n", c.Verb(), c.Path)
		case missing != nil:
			_, err = fmt.Fprintf(w, "# %s %q: %s\n", c.Verb(), c.Path, reason(missing))
		case c.Staged:
			err = writeStaged(w, c, before, after)
		default:
			err = patch.Write(w, before, after)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeStaged comments the lines out, as they are no part of what happened to the files.
func writeStaged(w io.Writer, c Change, before, after *patch.File) error {
	var lines strings.Builder
	fmt.Fprintf(&lines, "%q, in the index:\n", c.Path)
	if err := patch.Write(&lines, before, after); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, "# "+strings.ReplaceAll(strings.TrimSuffix(lines.String(), "\n"), "\n", "\n# "))
	return err
}

// side returns nil for a file that does not exist.
func (s *sources) side(path Path, v Version) (*patch.File, error) {
	switch {
	case v.NotKept != "":
		return nil, errors.New("there is no copy: " + v.NotKept)
	case !v.Exists():
		return nil, nil
	}
	content, err := s.open(v)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	data, err := io.ReadAll(io.LimitReader(content, maxCompared+1))
	if len(data) > maxCompared {
		err = errors.New("it is too large to compare")
	}
	return &patch.File{Name: string(path), Mode: v.Mode, Content: data}, err
}
