package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rein/internal/git"
	"rein/notes"
)

// A draft is a reviewed change that a span may be the replay of: one record, or
// several in a row, the last one first.
type draft []*notes.Entry

func (d draft) base() ID { return d[len(d)-1].Base }
func (d draft) tree() ID { return d[0].Tree }

// files returns the records' net effect.
func (d draft) files() []git.Change {
	if len(d) == 1 {
		return d[0].Files
	}
	net := netChange{}
	for _, e := range d {
		net.prepend(e.Files)
	}
	return net.files()
}

// growth returns the bytes that the change adds. Records of format 1 do not say.
func (d draft) growth() (growth int64, known bool) {
	for _, e := range d {
		growth += e.Growth
	}
	return growth, !slices.ContainsFunc(d, func(e *notes.Entry) bool { return e.Branch == "" })
}

func draftsOf(entries []*notes.Entry) []draft {
	drafts := make([]draft, len(entries))
	for i, e := range entries {
		drafts[i] = draft{e}
	}
	return drafts
}

// Bounds on the search for records in a row.
const (
	maxLinks = 1000 // in one row
	maxIdle  = 20   // in a row that touch none of the span's files
	maxShort = 16   // in a part of a row that is tried whatever its size
)

// byRows tries records in a row, as a squash joins them. First come those that add as
// many bytes as landed. The size of the others may differ because the base has taken a
// part of them, or only some files matter.
func (s *search) byRows() ([]draft, error) {
	ends, err := s.looseEnds()
	if err != nil || len(ends) == 0 {
		return nil, err
	}
	wanted, err := s.growth(s.from, s.to)
	if err != nil {
		return nil, err
	}
	var drafts []draft
	var others []nearDraft
	before := map[*notes.Entry]*notes.Entry{}
	for i, end := range ends {
		// Where a row was landed in part, its end is among the likeliest few.
		if _, visited := before[end]; visited && i >= maxDrafts {
			continue
		}
		row, err := s.rowUpTo(end, before)
		if err != nil {
			return nil, err
		}
		exact, near := s.partsOf(row, wanted)
		drafts, others = append(drafts, exact...), append(others, near...)
	}
	slices.SortStableFunc(others, func(a, b nearDraft) int { return a.strays - b.strays })
	for _, near := range others[:min(len(others), maxDrafts)] {
		drafts = append(drafts, near.draft)
	}
	return drafts, nil
}

// A nearDraft has another size than what landed.
type nearDraft struct {
	draft
	strays int   // files that only one of the two changes
	misfit int64 // bytes
}

// partsOf returns the ends of a row that have the wanted growth, and the likeliest few others.
func (s *search) partsOf(row draft, wanted int64) (exact []draft, near []nearDraft) {
	const few = 3
	net, growth := netChange{}, int64(0)
	for i, e := range row {
		net.prepend(e.Files)
		growth += e.Growth
		switch part := row[:i+1]; {
		case growth == wanted:
			exact = append(exact, part)
		case len(part) <= maxShort || len(part) == len(row):
			near = append(near, nearDraft{part, s.strays(net), max(growth-wanted, wanted-growth)})
		}
	}
	slices.SortStableFunc(near, func(a, b nearDraft) int { return cmp.Or(a.strays-b.strays, cmp.Compare(a.misfit, b.misfit)) })
	return exact, near[:min(len(near), few)]
}

// strays counts the files that only one of a reviewed change and the span changes.
func (s *search) strays(net netChange) int {
	count := 0
	for _, f := range s.watched {
		if _, ok := net[f.Path]; !ok {
			count++
		}
	}
	for _, f := range net {
		if f.Old != f.New && !s.lands(f) {
			count++
		}
	}
	return count
}

// looseEnds returns the records of unlanded work on the span's files, likeliest first.
func (s *search) looseEnds() ([]*notes.Entry, error) {
	ends, err := s.hintedBy(s.commits, s.consider)
	if err != nil {
		return nil, err
	}
	unrecorded := 0
	files := s.watched[:min(len(s.watched), maxFiles)]
	for _, f := range files {
		line, err := s.lineage(f.Path, f.Old)
		if err != nil {
			return nil, err
		}
		leads, err := s.leadsAround(f, s.last(), func(l notes.Lead) bool { return !line[l.New] })
		if err != nil {
			return nil, err
		}
		entries, err := s.follow(leads, s.consider)
		if err != nil {
			return nil, err
		}
		if len(entries) == 0 && f.Old != "" {
			unrecorded++
		}
		ends = append(ends, entries...)
	}
	if unrecorded == len(files) && s.last().ID != "" {
		// The base may have renamed every file, in a commit that has no record.
		entries, err := s.recentRecords()
		if err != nil {
			return nil, err
		}
		ends = append(ends, keep(entries, s.consider)...)
	}
	return unique(ends), nil
}

// rowUpTo follows records back from the last of a row, and adds each link to before.
func (s *search) rowUpTo(last *notes.Entry, before map[*notes.Entry]*notes.Entry) (draft, error) {
	var row draft
	for e, idle := last, 0; e != nil && len(row) < maxLinks && idle < maxIdle; e = before[e] {
		row = append(row, e)
		if idle++; slices.ContainsFunc(e.Files, s.lands) {
			idle = 0
		}
		if _, known := before[e]; known {
			continue
		}
		var err error
		if before[e], err = s.linkBefore(e); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// linkBefore returns the record of unlanded work that e builds on, or nil.
func (s *search) linkBefore(e *notes.Entry) (*notes.Entry, error) {
	if e.Base == s.from {
		return nil, nil
	}
	earlier, err := s.recordsOn([]ID{e.Base}, func(link *notes.Entry) bool { return link.Base != link.Tree && s.consider(link) })
	if err != nil {
		return nil, err
	}
	for _, link := range earlier {
		if landed, err := s.hasLanded(link, s.from); err != nil || !landed {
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
	from, ok := r.sources[path]
	if !ok {
		leads, err := r.reviews.Leads(path)
		if err != nil {
			return nil, err
		}
		from = map[notes.Digest][]notes.Digest{}
		for _, lead := range leads {
			from[lead.New] = append(from[lead.New], lead.Old)
		}
		r.sources[path] = from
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
