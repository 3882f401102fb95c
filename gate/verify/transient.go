package verify

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"path"
	"slices"
	"strings"
)

// A Transient is content that a commit inside a range brings, and that the range's
// own diff does not show. It lands in history all the same.
type Transient struct {
	Commit *Commit
	File   File
	// Lines are those that the commit adds, and that neither end of the range has.
	Lines []string
	// Opaque is set where the new version is not a text, and no end of the range has it.
	Opaque bool
	// Restores is set where the commit takes the file back to an earlier state.
	Restores bool

	undone []string // the lines that it then puts back or, with none, takes out
}

// maxMarkedLines bounds a record's size. Past it, a version is marked as a whole.
const maxMarkedLines = 1000

// Marks returns the digests by which an approval says that its reviewer was shown the
// transients. Those of lines are the same after any clean rebase.
func Marks(transients []Transient) []string {
	var marks []string
	for _, t := range transients {
		marks = append(marks, t.marks()...)
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

// IsAmong reports whether the sorted marks say that the transient was shown.
func (t Transient) IsAmong(marks []string) bool {
	return !slices.ContainsFunc(t.marks(), func(mark string) bool {
		_, found := slices.BinarySearch(marks, mark)
		return !found
	})
}

func (t Transient) marks() []string {
	var marks []string
	if t.Restores && (len(t.undone) == 0 || len(t.undone) > maxMarkedLines) {
		return []string{mark("restores", path.Base(t.File.Path))}
	}
	for _, line := range t.undone {
		marks = append(marks, mark("restores line", strings.TrimSpace(line)))
	}
	if t.Opaque || len(t.Lines) > maxMarkedLines {
		return append(marks, mark("version", string(t.File.New.ID())))
	}
	for _, line := range t.Lines {
		marks = append(marks, mark("line", strings.TrimSpace(line)))
	}
	return marks
}

func mark(kind, content string) string {
	sum := sha256.Sum256([]byte(kind + "\x00" + content))
	return base64.RawStdEncoding.EncodeToString(sum[:15])
}

// showed reports whether the edges' reviewers were shown all that the span's inner commits hold.
func (v *Verifier) showed(edges []Edge, s Span, q Question) (bool, error) {
	if s.isOneCommit() {
		return true, nil
	}
	commits := s.Commits()
	var shown []string
	via := map[ID]bool{}
	for _, e := range edges {
		// Format 1 has no marks. Its range may be rebased, and may not grow.
		if e.Branch == "" && len(e.Via) > 0 && countChanges(commits) <= len(e.Via)+1 {
			return true, nil
		}
		for _, tree := range e.Via {
			via[tree] = true
		}
		shown = append(shown, e.Shown...)
	}
	if !slices.ContainsFunc(commits[:len(commits)-1], func(c *Commit) bool { return !via[c.Tree] }) {
		return true, nil // these are the very commits that were reviewed
	}
	net, err := v.history.Diff(s.From, s.To)
	if err != nil {
		return false, err
	}
	// The base may have taken a reviewed file's change since, and its lines are no news.
	var ends []File
	for _, e := range edges {
		for _, f := range e.Files {
			if _, lands := Find(net, f.Path); lands {
				continue
			}
			now, err := v.history.Version(s.From, f.Path)
			if err != nil {
				return false, err
			}
			ends = append(ends, File{New: now})
		}
	}
	if len(edges) > 1 {
		// One link of a chain may take out what another's diff showed.
		for _, e := range edges {
			err := v.history.Texts(e.Files, func(_ int, before, after []byte, _ bool) {
				shown = append(shown, Transient{Lines: AddedLines(before, after)}.marks()...)
			})
			if err != nil {
				return false, err
			}
		}
	}
	slices.Sort(shown)
	transients, err := v.Transients(s, ends...)
	isUnshown := func(t Transient) bool { return s.watches(q, t.File.Path) && !t.IsAmong(shown) }
	return err == nil && !slices.ContainsFunc(transients, isUnshown), err
}

func countChanges(commits []*Commit) int {
	count := 0
	for _, c := range commits {
		if len(c.Parents) < 2 {
			count++
		}
	}
	return count
}

// Transients lists what exists only inside the span, oldest first. Known files count as
// if the span ended on them too.
func (v *Verifier) Transients(s Span, known ...File) ([]Transient, error) {
	if s.isOneCommit() {
		return nil, nil
	}
	net, err := v.history.Diff(s.From, s.To)
	if err != nil {
		return nil, err
	}
	net = slices.Concat(net, known)
	found, err := v.innerChanges(s)
	if err != nil {
		return nil, err
	}
	atEnds := map[ID]bool{"": true}
	for _, f := range net {
		atEnds[f.Old.ID()], atEnds[f.New.ID()] = true, true
	}
	var inner []*Transient
	var files []File
	for i, t := range found {
		if !atEnds[t.File.New.ID()] || t.Restores {
			inner, files = append(inner, &found[i]), append(files, t.File)
		}
	}
	unshown, removesOnly := map[string]bool{}, map[*Transient]bool{}
	err = v.history.Texts(files, func(i int, before, after []byte, isText bool) {
		t, added := inner[i], AddedLines(before, after)
		switch {
		case t.Restores && len(added) == 0:
			t.undone, removesOnly[t] = AddedLines(after, before), true
		case t.Restores:
			t.undone = added // this version was there at the start, or is listed where it first came
		default:
			t.Lines, t.Opaque = added, !isText
		}
		for _, line := range t.Lines {
			unshown[strings.TrimSpace(line)] = true
		}
	})
	if err == nil && len(unshown) > 0 {
		err = v.history.Texts(net, func(_ int, before, after []byte, _ bool) {
			forgetLines(unshown, before)
			forgetLines(unshown, after)
		})
	}
	isUnshown := func(line string) bool { return unshown[strings.TrimSpace(line)] }
	for _, t := range inner {
		t.Lines = slices.DeleteFunc(t.Lines, func(line string) bool { return !isUnshown(line) })
		// Taking out again what is listed as added says nothing new, and whether that
		// restores a file can change with a clean rebase.
		if removesOnly[t] && slices.ContainsFunc(t.undone, isUnshown) {
			t.Restores = false
		}
	}
	return slices.DeleteFunc(found, func(t Transient) bool { return len(t.Lines) == 0 && !t.Opaque && !t.Restores }), err
}

// innerChanges lists each commit's own change to each file.
func (v *Verifier) innerChanges(s Span) ([]Transient, error) {
	var changes []Transient
	left := map[File]bool{} // a path, and as Old a version that it has had
	for _, c := range s.Commits() {
		own, err := v.Own(c)
		if err != nil {
			return nil, err
		}
		files, err := v.history.Diff(own.From, own.To)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			changes = append(changes, Transient{Commit: c, File: f, Restores: left[File{Path: f.Path, Old: f.New}]})
			left[File{Path: f.Path, Old: f.Old}] = true
		}
	}
	return changes, nil
}

// AddedLines returns the distinct lines that a change adds, less the blank ones.
func AddedLines(before, after []byte) []string {
	before, after = differingLines(before, after)
	known := map[string]bool{"": true}
	for line := range bytes.Lines(before) {
		known[string(bytes.TrimSpace(line))] = true
	}
	var added []string
	for line := range bytes.Lines(after) {
		if text := string(bytes.TrimSpace(line)); !known[text] {
			known[text] = true
			added = append(added, string(bytes.TrimRight(line, "\r\n")))
		}
	}
	return added
}

func forgetLines(lines map[string]bool, text []byte) {
	for line := range bytes.Lines(text) {
		delete(lines, string(bytes.TrimSpace(line)))
	}
}

// differingLines cuts off the whole lines that two texts start and end with.
func differingLines(a, b []byte) ([]byte, []byte) {
	const block = 256
	start, shorter := 0, min(len(a), len(b))
	for start+block <= shorter && bytes.Equal(a[start:start+block], b[start:start+block]) {
		start += block
	}
	start = bytes.LastIndexByte(a[:start], '\n') + 1
	a, b = a[start:], b[start:]

	end, shorter := 0, min(len(a), len(b))
	for end+block <= shorter && bytes.Equal(a[len(a)-end-block:len(a)-end], b[len(b)-end-block:len(b)-end]) {
		end += block
	}
	_, whole, _ := bytes.Cut(a[len(a)-end:], []byte("\n"))
	return a[:len(a)-len(whole)], b[:len(b)-len(whole)]
}
