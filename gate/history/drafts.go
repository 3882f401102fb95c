package history

import (
	"maps"
	"slices"
	"strings"

	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// A draft is a reviewed change that a span may be the replay of: one record, or
// several in a row.
type draft struct {
	base, tree ID
	files      []git.Change // their net effect
}

func draftOf(e *notes.Entry) draft { return draft{e.Base, e.Tree, e.Files} }

func draftsOf(entries []*notes.Entry) []draft {
	drafts := make([]draft, len(entries))
	for i, e := range entries {
		drafts[i] = draftOf(e)
	}
	return drafts
}

// Bounds on the search for records in a row.
const (
	maxLinks = 1000 // in one row
	maxIdle  = 20   // in a row that touch none of the span's files
)

// rows follows records back from the last of a row. It returns the drafts that change
// exactly as many bytes as the span, and then others that at least have its files.
func (s *search) rows(last *notes.Entry, visited map[*notes.Entry]bool) (exact, loose []draft, err error) {
	net := netChange{}
	growth, idle := int64(0), 0
	for e, links := last, 1; e != nil && links <= maxLinks && idle < maxIdle; links++ {
		visited[e] = true
		net.prepend(e.Files)
		growth += e.Growth
		if idle++; slices.ContainsFunc(e.Files, s.lands) {
			idle = 0
		}
		before, err := s.linkBefore(e)
		if err != nil {
			return nil, nil, err
		}
		switch {
		case growth == s.growth && e.Branch != "" && len(exact) < maxDrafts:
			exact = append(exact, draft{e.Base, last.Tree, net.files()})
		case before == nil, links == 1:
			loose = append(loose, draft{e.Base, last.Tree, net.files()})
		}
		e = before
	}
	return exact, loose, nil
}

// linkBefore returns the record of unlanded work that e builds on, or nil.
func (s *search) linkBefore(e *notes.Entry) (*notes.Entry, error) {
	if e.Base == s.Span.From {
		return nil, nil
	}
	earlier, err := s.recordsOn([]ID{e.Base}, func(link *notes.Entry) bool { return link.Base != link.Tree && s.Consider(link) })
	if err != nil {
		return nil, err
	}
	for _, link := range earlier {
		if landed, err := s.hasLanded(link, s.Span.From); err != nil || !landed {
			return link, err
		}
	}
	return nil, nil
}

// hasLanded guesses whether a tree descends from a record's change: records lead from
// what it made of its first file to that file's version there.
func (r *Repo) hasLanded(e *notes.Entry, tree ID) (bool, error) {
	i := slices.IndexFunc(e.Files, func(f git.Change) bool { return f.New != "" })
	if i < 0 {
		return false, nil
	}
	version, err := r.Version(tree, e.Files[i].Path)
	if err != nil || version == e.Files[i].Old {
		return false, err
	}
	line, err := r.lineage(e.Files[i].Path, version)
	return line[notes.DigestOf(e.Files[i].New)], err
}

// lineage returns the versions of a file from which approvals lead to v.
func (r *Repo) lineage(path string, v git.Version) (map[notes.Digest]bool, error) {
	key := git.Change{Path: path, New: v}
	if line, ok := r.lineages[key]; ok {
		return line, nil
	}
	leads, err := r.reviews.Leads(path)
	if err != nil {
		return nil, err
	}
	from := map[notes.Digest][]notes.Digest{}
	for _, lead := range leads {
		from[lead.New] = append(from[lead.New], lead.Old)
	}
	line, absent := map[notes.Digest]bool{}, notes.DigestOf("")
	for queue := []notes.Digest{notes.DigestOf(v)}; len(queue) > 0; queue = queue[1:] {
		if d := queue[0]; !line[d] {
			line[d] = true
			if d != absent || v == "" {
				queue = append(queue, from[d]...)
			}
		}
	}
	// Absence starts every file's line, and must not make each deletion look landed.
	line[absent] = v == ""
	if len(r.lineages) > 4*maxFiles {
		clear(r.lineages)
	}
	r.lineages[key] = line
	return line, nil
}

// A netChange is the effect of several changes, by path.
type netChange map[string]git.Change

// prepend adds a change that came before the others.
func (net netChange) prepend(files []git.Change) {
	for _, f := range files {
		if later, ok := net[f.Path]; ok {
			f.New = later.New
		}
		net[f.Path] = f
	}
}

func (net netChange) files() []git.Change {
	files := keep(slices.Collect(maps.Values(net)), func(f git.Change) bool { return f.Old != f.New })
	slices.SortFunc(files, func(a, b git.Change) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func (s *search) lands(f git.Change) bool {
	_, ok := verify.Find(s.landed, f.Path)
	return ok
}
