package gate

import (
	"slices"
	"sync"

	"rein/internal/git"
	"rein/notes"
)

// An obstacle is a rejection, or a damaged line that may have been one.
func isObstacle(e *notes.Entry) bool {
	return e.State == notes.Damaged || e.State == notes.Valid && e.Kind == notes.Reject
}

// mayLift reports whether a person with the key can overrule the obstacle:
// anyone can overrule a model, and only its signer a person.
func (j *judge) mayLift(key notes.Key, obstacle *notes.Entry) bool {
	return !obstacle.ByHand() || j.sameSigner(key, obstacle.Key)
}

func (j *judge) lifts(e, obstacle *notes.Entry) bool {
	return e.State == notes.Valid && e.Kind == notes.Approve && e.ByHand() && slices.Contains(e.Supersedes, obstacle.ID()) &&
		j.heard(e) && j.mayLift(e.Key, obstacle)
}

// overruling returns those of a tree's records that name an obstacle. It keeps
// them, as every obstacle on the note asks.
func (j *judge) overruling(tree ID) []*notes.Entry {
	entries, ok := j.overrules[tree]
	if !ok {
		entries = slices.DeleteFunc(slices.Clone(j.note(tree)), func(e *notes.Entry) bool { return len(e.Supersedes) == 0 })
		j.overrules[tree] = entries
	}
	return entries
}

// stands reports whether an obstacle on the tree's note is still in force for
// the very change that it is about.
func (j *judge) stands(obstacle *notes.Entry, tree ID) bool {
	damaged := obstacle.State == notes.Damaged
	if !damaged && !j.heard(obstacle) {
		return false
	}
	approvals := j.overruling(tree)
	if !damaged && len(obstacle.Files) > 0 {
		first := obstacle.Files[0]
		approvals = slices.Concat(approvals, j.alike(first, j.leads(first.Path)))
	}
	return !slices.ContainsFunc(approvals, func(e *notes.Entry) bool {
		return j.lifts(e, obstacle) && (damaged || e.Base == obstacle.Base && e.Tree == tree || slices.Equal(e.Files, obstacle.Files))
	})
}

// alike returns the records among the leads that change the file in the same way.
func (j *judge) alike(f git.Change, leads []notes.Lead) []*notes.Entry {
	var entries []*notes.Entry
	for _, lead := range leads {
		if lead.Old == notes.DigestOf(f.Old) && lead.New == notes.DigestOf(f.New) {
			entries = append(entries, j.follow(f.Path, lead)...)
		}
	}
	return entries
}

func (j *judge) objections(path string) []notes.Lead {
	return ask(j.facts, func() ([]notes.Lead, error) { return j.store.Objections(path) })
}

func (j *judge) hasObjections() bool { return ask(j.facts, j.store.HasObjections) }

// unopposed reports whether nothing stands against the change that e approves.
func (j *judge) unopposed(e *notes.Entry, c claim) bool {
	against := j.against(e.Base, e.Tree, c.files)
	j.obstacles = append(j.obstacles, against...)
	return len(against) == 0
}

// against returns what stands against exactly this change, on any base.
func (j *judge) against(base, tree ID, files func() []git.Change) []*notes.Entry {
	var found []*notes.Entry
	for _, e := range j.note(tree) {
		if isObstacle(e) && (e.State == notes.Damaged || e.Base == base) && j.stands(e, tree) {
			found = append(found, e)
		}
	}
	if !j.hasObjections() || len(files()) == 0 {
		return found
	}
	first := files()[0]
	for _, e := range j.alike(first, j.objections(first.Path)) {
		if isObstacle(e) && slices.Equal(e.Files, files()) && j.stands(e, e.Tree) {
			found = append(found, e)
		}
	}
	return found
}

// opposition returns what stands against the span, however it is approved: a
// rejection of all of it, or a person's rejection of a part that it lands intact.
func (j *judge) opposition(whole span) []*notes.Entry {
	if whole.from == whole.to {
		return nil
	}
	net := func() []git.Change { return j.diff(whole.from, whole.to) }
	found := j.against(whole.from, whole.to, net)
	commits := whole.commits()
	for _, n := range commits {
		for _, e := range j.note(n.Tree) {
			applies := e.State == notes.Damaged || isObstacle(e) && (e.ByHand() || n.Tree == whole.to) && within(e.Files, net())
			if applies && j.stands(e, n.Tree) {
				found = append(found, e)
			}
		}
	}
	if j.hasObjections() {
		found = append(found, j.rejectedElsewhere(whole)...)
		for _, n := range commits {
			if part := j.spanOf(n); len(commits) > 1 && within(j.diff(part.from, part.to), net()) {
				found = append(found, slices.DeleteFunc(j.rejectedElsewhere(part), func(e *notes.Entry) bool { return !e.ByHand() })...)
			}
		}
	}
	return slices.DeleteFunc(distinct(found), j.liftedHere)
}

// againstMerge is opposition, and what stands against the span's landing alone.
func (j *judge) againstMerge(s span) []*notes.Entry {
	return distinct(append(j.opposition(s), j.buried(s)...))
}

// buried returns people's rejections whose files the span lands as they were, with
// other files. After a squash, no commit shows where the rejected part ended.
func (j *judge) buried(s span) []*notes.Entry {
	if s.from == s.to || !j.hasObjections() {
		return nil
	}
	net := j.diff(s.from, s.to)
	changes := slices.Clone(net)
	for _, n := range s.commits() {
		changes = append(changes, j.diff(j.before(n), n.Tree)...)
	}
	var found []*notes.Entry
	for _, f := range changes {
		for _, e := range j.alike(f, j.objections(f.Path)) {
			if isObstacle(e) && e.ByHand() && e.Files[0] == f && within(e.Files, net) && j.stands(e, e.Tree) &&
				!slices.ContainsFunc(j.alike(f, j.leads(f.Path)), func(approval *notes.Entry) bool { return j.lifts(approval, e) }) {
				found = append(found, e)
			}
		}
	}
	return slices.DeleteFunc(distinct(found), j.liftedHere)
}

// rejectedElsewhere returns the rejections of the span's change on other bases.
func (j *judge) rejectedElsewhere(s span) []*notes.Entry {
	files := j.diff(s.from, s.to)
	if len(files) == 0 {
		return nil
	}
	first := files[0]
	growth := sync.OnceValue(func() int64 { return ask(j.facts, func() (int64, error) { return j.repo.Growth(files) }) })
	var found []*notes.Entry
	for _, lead := range j.objections(first.Path) {
		if lead.New != notes.DigestOf(first.New) && lead.Growth != int32(growth()) {
			continue
		}
		for _, e := range j.follow(first.Path, lead) {
			if isObstacle(e) && samePaths(e.Files, files) && j.stands(e, e.Tree) && (slices.Equal(e.Files, files) || j.isReplayOf(e, s)) {
				found = append(found, e)
			}
		}
	}
	return found
}

func (j *judge) isReplayOf(e *notes.Entry, s span) bool {
	if e.Base == s.from || !j.hasTree(e.Base) {
		return false
	}
	for base, tree := range j.originals(s, []ID{e.Base}) {
		return tree == e.Tree && j.replaysTo(base, tree, s)
	}
	return false
}

// liftedHere reports whether an approval of these commits, rather than of the
// rejected change itself, has lifted the obstacle.
func (j *judge) liftedHere(obstacle *notes.Entry) bool {
	lifts := func(e *notes.Entry) bool { return j.lifts(e, obstacle) }
	if obstacle.State == notes.Damaged || len(obstacle.Files) == 0 {
		return slices.ContainsFunc(j.nodes, func(n *node) bool { return slices.ContainsFunc(j.overruling(n.Tree), lifts) })
	}
	for _, p := range j.cover(rule{accepts: func(e *notes.Entry, _ claim) bool { return lifts(e) }}).proofs {
		if len(p.edges) > 0 {
			return true
		}
	}
	return false
}

func distinct(entries []*notes.Entry) []*notes.Entry {
	seen := map[*notes.Entry]bool{}
	return slices.DeleteFunc(entries, func(e *notes.Entry) bool {
		was := seen[e]
		seen[e] = true
		return was
	})
}
