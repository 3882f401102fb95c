package gate

import (
	"iter"
	"slices"

	"rein/internal/git"
	"rein/notes"
)

// Bounds on the search for the base that a change was approved on. Past them a
// change is stale, and one approval renews it.
const (
	maxLeads     = 16     // approvals tried per file, newest first
	maxFiles     = 16     // files of a change that are looked up
	maxBases     = 32     // bases replayed
	maxChain     = 1000   // approvals followed back to a base that is at hand
	maxAncestors = 10_000 // commits searched for the base of a stack
)

// replayed proves that the span is the clean replay of an approved change whose
// files the base has changed as well.
func (j *judge) replayed(r rule, s span, files []git.Change) []edge {
	for base, tree := range j.originals(s, j.approvedBases(s, files)) {
		if original := r.watched(j.diff(base, tree)); len(original) > 0 {
			if edges := j.peel(r, s, base, original); edges != nil && j.replaysTo(base, tree, s) {
				return edges
			}
		}
	}
	return nil
}

// originals yields, for each base, what the span would have been there. That
// rebuilds the approved tree, which the verifier may never have received.
func (j *judge) originals(s span, bases []ID) iter.Seq2[ID, ID] {
	return func(yield func(base, tree ID) bool) {
		merges := make([]git.ThreeWay, len(bases))
		for i, base := range bases {
			merges[i] = git.ThreeWay{Base: s.from, Ours: base, Theirs: s.to}
		}
		for i, merged := range j.replay(merges...) {
			if merged.Clean && !yield(bases[i], merged.Tree) {
				return
			}
		}
	}
}

// replaysTo is the proof itself. Without it, a commit that also undoes the
// base's newer work would pass.
func (j *judge) replaysTo(base, tree ID, s span) bool {
	merged := j.replay(git.ThreeWay{Base: base, Ours: s.from, Theirs: tree})[0]
	return merged.Clean && merged.Tree == s.to
}

// stacked finds an approval of the span's final tree from further back, whose
// lower part has landed since.
func (j *judge) stacked(r rule, s span) []edge {
	c := j.claimOf(s)
	for _, e := range j.note(s.to) {
		if e.State != notes.Valid || e.Base == s.from || !r.accepts(e, c) || !j.hasTree(e.Base) {
			continue
		}
		if j.restsOn(e, s) || j.replaysTo(e.Base, s.to, s) {
			return []edge{{e, c}}
		}
	}
	return nil
}

// restsOn covers an upper part that edits the lower part's lines, which no merge
// can tell from a conflict. The span must start on a commit of the reviewed
// range, and that range on the target's own history.
func (j *judge) restsOn(e *notes.Entry, s span) bool {
	if !slices.Contains(e.Via, s.from) {
		return false
	}
	return e.Base == j.repo.EmptyTree || ask(j.facts, func() (bool, error) { return j.repo.HadTree(s.onto, e.Base, maxAncestors) })
}

// approvedBases guesses the trees on which the span's work was approved.
func (j *judge) approvedBases(s span, files []git.Change) []ID {
	var candidates []*notes.Entry
	for _, f := range files[:min(len(files), maxFiles)] {
		loose := slices.DeleteFunc(j.looseEnds(f, true), j.inPlace)
		if len(loose) == 0 && !slices.ContainsFunc(j.leads(f.Path), func(l notes.Lead) bool { return l.New == notes.DigestOf(f.New) }) {
			// Nothing approved could have produced this file, which is the
			// usual case, and spares a blocked commit every merge.
			candidates = nil
			break
		}
		candidates = append(candidates, loose...)
	}
	var found []ID
	for _, e := range append(slices.DeleteFunc(j.hinted(s), j.inPlace), candidates...) {
		if base := j.nearestBase(e); base != "" && base != s.from && !slices.Contains(found, base) {
			if found = append(found, base); len(found) == maxBases {
				break
			}
		}
	}
	return found
}

// inPlace reports whether a record is about one of the commits under judgement
// as it stands, and so is no original of another.
func (j *judge) inPlace(e *notes.Entry) bool { return j.holds(e.Tree) }

// hinted returns the records that the span's trailers point to.
func (j *judge) hinted(s span) []*notes.Entry {
	var entries []*notes.Entry
	commits := s.commits()
	for _, n := range commits[:min(len(commits), maxBases)] {
		for _, tree := range j.hints(n) {
			entries = append(entries, j.statements(tree)...)
		}
	}
	return entries
}

// statements returns a tree's valid records, less the rejections.
func (j *judge) statements(tree ID) []*notes.Entry {
	return slices.DeleteFunc(slices.Clone(j.note(tree)), func(e *notes.Entry) bool { return e.State != notes.Valid || e.Kind == notes.Reject })
}

// nearestBase follows approvals back from e to a base that is at hand.
func (j *judge) nearestBase(e *notes.Entry) ID {
	for range maxChain {
		if j.hasTree(e.Base) {
			return e.Base
		}
		earlier := j.statements(e.Base)
		if len(earlier) == 0 {
			break
		}
		e = earlier[0]
	}
	return ""
}

// looseEnds returns the newest records about a file that did not lead to its
// old version: work that was approved, and has not landed as it was.
func (j *judge) looseEnds(f git.Change, followRenames bool) []*notes.Entry {
	landed := j.lineage(f.Path, f.Old)
	var entries []*notes.Entry
	forks, later := 0, 0
	for _, lead := range j.leads(f.Path) {
		switch {
		case !landed[lead.New] && landed[lead.Old] && forks < maxLeads:
			entries, forks = append(j.follow(f.Path, lead), entries...), forks+1
		case !landed[lead.New] && later < maxLeads:
			entries, later = append(entries, j.follow(f.Path, lead)...), later+1
		case landed[lead.New] && followRenames && lead.Old == notes.DigestOf(""):
			// The change that added the file may have renamed it.
			for _, e := range j.follow(f.Path, lead) {
				gone := slices.DeleteFunc(slices.Clone(e.Files), func(g git.Change) bool { return g.New != "" })
				if same := slices.IndexFunc(gone, func(g git.Change) bool { return notes.DigestOf(g.Old) == lead.New }); same >= 0 {
					gone = gone[same : same+1]
				}
				for _, g := range gone[:min(len(gone), maxFiles)] {
					entries = append(entries, j.looseEnds(g, false)...)
				}
			}
		}
	}
	return slices.DeleteFunc(entries, func(e *notes.Entry) bool { return e.Kind == notes.Reject })
}

// lineage returns the versions of a file from which approvals lead to v.
func (j *judge) lineage(path string, v git.Version) map[notes.Digest]bool {
	key := path + "\x00" + string(v)
	if line, ok := j.lines[key]; ok {
		return line
	}
	from := map[notes.Digest][]notes.Digest{}
	for _, lead := range j.leads(path) {
		from[lead.New] = append(from[lead.New], lead.Old)
	}
	line := map[notes.Digest]bool{}
	for queue := []notes.Digest{notes.DigestOf(v)}; len(queue) > 0; queue = queue[1:] {
		if d := queue[0]; !line[d] {
			line[d], queue = true, append(queue, from[d]...)
		}
	}
	// Absence starts every file's line, and must not make each deletion look landed.
	line[notes.DigestOf("")] = v == ""
	if len(j.lines) > maxFiles {
		clear(j.lines)
	}
	j.lines[key] = line
	return line
}
