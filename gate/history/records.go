package history

import (
	"cmp"
	"path"
	"slices"
	"sort"

	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// TreeTrailer names the tree that a commit had when it was made. It helps to
// find the commit's records after a rebase, and proves nothing.
const TreeTrailer = "Rein-Tree"

// maxFiles is the number of a change's files that a guess looks up.
const maxFiles = 16

// Note returns the lines of a tree's note, with their signatures unchecked.
func (r *Repo) Note(tree ID) ([]*notes.Entry, error) {
	all, err := r.reviews.Peek(tree)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// Records returns the approvals and commit records that change a path, newest first:
// those that end on the version, if one is given.
func (r *Repo) Records(file string, ending ...git.Version) ([]*notes.Entry, error) {
	leads, err := r.reviews.Leads(file)
	if err != nil {
		return nil, err
	}
	for _, version := range ending {
		wanted := notes.DigestOf(version)
		leads = keep(leads, func(l notes.Lead) bool { return l.New == wanted })
	}
	return r.follow(leads, func(e *notes.Entry) bool {
		f, ok := verify.Find(e.Files, file)
		return ok && e.Kind != notes.Reject && (len(ending) == 0 || f.New == ending[0])
	})
}

// Rejections returns those that change a file with the name of one of the files, in
// any folder, or with a name that it had before.
func (r *Repo) Rejections(changed func() ([]git.Change, error)) ([]*notes.Entry, error) {
	if some, err := r.reviews.HasObjections(); err != nil || !some {
		return nil, err
	}
	files, err := changed()
	if err != nil {
		return nil, err
	}
	var leads []notes.Lead
	asked := map[string]bool{}
	for _, f := range files {
		names, err := r.namesOf(f)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if asked[path.Base(name)] {
				continue
			}
			asked[path.Base(name)] = true
			more, err := r.reviews.Objections(name)
			if err != nil {
				return nil, err
			}
			leads = append(leads, more...)
		}
	}
	return r.follow(leads, func(e *notes.Entry) bool { return e.Kind == notes.Reject })
}

// follow returns the wanted records on the leads' trees, in the leads' order.
func (r *Repo) follow(leads []notes.Lead, wanted func(*notes.Entry) bool) ([]*notes.Entry, error) {
	trees := make([]ID, len(leads))
	for i, lead := range leads {
		trees[i] = lead.Tree
	}
	return r.recordsOn(trees, wanted)
}

func (r *Repo) recordsOn(trees []ID, wanted func(*notes.Entry) bool) ([]*notes.Entry, error) {
	if len(trees) == 0 {
		return nil, nil
	}
	all, err := r.reviews.Peek(unique(trees)...)
	return keep(slices.Concat(all...), func(e *notes.Entry) bool {
		return (e.State == notes.Valid || e.State == notes.Unchecked) && e.Kind.IsEdge() && wanted(e)
	}), err
}

// namesOf returns a changed file's path, and those that the records say it may have had.
func (r *Repo) namesOf(f git.Change) ([]string, error) {
	const maxNames = 32
	names := []string{f.Path}
	if f.Old == "" {
		return names, nil
	}
	if known, ok := r.names[f.Path]; ok {
		return known, nil
	}
	for i := 0; i < len(names) && len(names) < maxNames; i++ {
		leads, err := r.reviews.Leads(names[i])
		if err != nil {
			return nil, err
		}
		absent := notes.DigestOf("")
		adding, err := r.follow(keep(leads, func(l notes.Lead) bool { return l.Old == absent }), func(*notes.Entry) bool { return true })
		if err != nil {
			return nil, err
		}
		for _, e := range adding {
			names = unique(append(names, renamedFrom(e.Files, names[i])...))
		}
	}
	r.names[f.Path] = names
	return names, nil
}

// renamedFrom returns the deleted files that a change may have moved to a path.
func renamedFrom(files []git.Change, to string) []string {
	added, ok := verify.Find(files, to)
	if !ok || added.Old != "" {
		return nil
	}
	gone := keep(files, func(f git.Change) bool { return f.New == "" })
	if alike := keep(gone, func(f git.Change) bool { return f.Old == added.New || path.Base(f.Path) == path.Base(to) }); len(alike) > 0 {
		gone = alike
	}
	return verify.Paths(gone[:min(len(gone), maxFiles)])
}

// leadsOf returns the leads for a changed file, under each of its names.
func (r *Repo) leadsOf(f git.Change) ([]notes.Lead, error) {
	names, err := r.namesOf(f)
	if err != nil {
		return nil, err
	}
	if len(names) == 1 {
		return r.reviews.Leads(f.Path)
	}
	var all []notes.Lead
	for _, name := range names {
		leads, err := r.reviews.Leads(name)
		if err != nil {
			return nil, err
		}
		all = append(all, leads...)
	}
	slices.SortStableFunc(all, func(a, b notes.Lead) int { return cmp.Compare(b.Time, a.Time) })
	return all, nil
}

// leadsAround returns the wanted leads for a file that are likeliest to be about a commit.
func (r *Repo) leadsAround(f git.Change, c *git.Commit, wanted func(notes.Lead) bool) ([]notes.Lead, error) {
	leads, err := r.leadsOf(f)
	return nearest(keep(leads, wanted), c), err
}

// nearest picks, from leads that come newest first, those closest to when a commit was
// written or committed: it was approved at about the one time, or shortly before the
// other. The newest few follow, since a commit's dates may be anything.
func nearest(leads []notes.Lead, c *git.Commit) []notes.Lead {
	var near []notes.Lead
	if c.ID != "" {
		for _, when := range []int64{c.Committed, c.Time} {
			at := sort.Search(len(leads), func(i int) bool { return int64(leads[i].Time) <= when })
			near = append(near, leads[max(0, at-maxLeads/2):min(len(leads), at+maxLeads)]...)
		}
	}
	distance := func(l notes.Lead) int64 {
		t := int64(l.Time)
		return min(max(t-c.Time, c.Time-t), max(t-c.Committed, c.Committed-t))
	}
	slices.SortStableFunc(near, func(a, b notes.Lead) int { return cmp.Compare(distance(a), distance(b)) })
	return append(near, leads[:min(len(leads), maxLeads)]...)
}

func (r *Repo) recentRecords() ([]*notes.Entry, error) {
	if r.recent == nil {
		trees, err := r.reviews.Recent(maxRecent)
		if err != nil {
			return nil, err
		}
		r.recent = append([]ID{}, trees...)
	}
	return r.recordsOn(r.recent, func(e *notes.Entry) bool { return e.Kind != notes.Reject })
}

// hinted returns the wanted records on the trees that a span's trailers name.
func (r *Repo) hinted(s verify.Span, wanted func(*notes.Entry) bool) ([]*notes.Entry, error) {
	return r.hintedBy(s.Commits(), wanted)
}

func (r *Repo) hintedBy(commits []*git.Commit, wanted func(*notes.Entry) bool) ([]*notes.Entry, error) {
	const maxCommits = 32
	var trees []ID
	for _, c := range slices.Backward(commits[max(0, len(commits)-maxCommits):]) {
		hints, err := r.hintsOf(c.ID)
		if err != nil {
			return nil, err
		}
		trees = append(trees, keep(hints, func(tree ID) bool { return tree != c.Tree })...)
	}
	return r.recordsOn(trees, wanted)
}

// hintsOf returns the trees that a commit's trailers name. A squash may have indented
// them or moved them into the body. The commit that is about to be made has those
// of the one that it replays.
func (r *Repo) hintsOf(commit ID) ([]ID, error) {
	if hints, ok := r.hints[commit]; ok {
		return hints, nil
	}
	names := []string{string(commit)}
	if commit == "" {
		names = []string{"REBASE_HEAD", "CHERRY_PICK_HEAD"}
	}
	var hints []ID
	for _, name := range names {
		o, err := r.git.Read(name)
		if err != nil {
			return nil, err
		}
		if commit == "" {
			hints = append(hints, git.IDsAfter("tree ", o.Data)...)
		}
		hints = append(hints, git.IDsAfter(TreeTrailer+":", o.Data)...)
	}
	r.hints[commit] = hints
	return hints, nil
}

// keep returns, in a new list, the items that pass the test.
func keep[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// unique returns, in a new list, the first of each item.
func unique[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return keep(items, func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}

// TreesAsCommitted returns, for each commit, the trees that its message names: those that it, or the commits squashed into it, once had.
func (r *Repo) TreesAsCommitted(commits []git.Commit) ([][]ID, error) {
	ids, trees := make([]ID, len(commits)), make([][]ID, len(commits))
	for i, c := range commits {
		ids[i] = c.ID
	}
	return trees, r.git.ReadAll(ids, func(i int, o git.Object) error {
		trees[i] = git.IDsAfter(TreeTrailer+":", o.Data)
		return nil
	})
}
