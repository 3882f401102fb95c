package gate

import (
	"errors"
	"slices"
	"strings"

	"rein/internal/git"
	"rein/notes"
)

// Approval drafts the records with which the holder of key approves the change.
// The first is the change itself. The caller fills in who and why, and signs.
func (g *Gate) Approval(c Change, key notes.Key) ([]notes.Record, error) {
	j, err := g.judgeOf(c)
	if err != nil {
		return nil, err
	}
	whole := j.spanOfChange(c)
	spans := []span{whole}
	if j.Needs(AtMerge) == EachCommit && !c.Resolution && len(j.nodes) > 1 {
		for _, n := range j.nodes {
			if s := j.spanOf(n); !j.isCleanMerge(n) && (s.from != s.to || len(n.Parents) > 1) {
				spans = append(spans, s)
			}
		}
	}
	records := make([]notes.Record, len(spans))
	for i, s := range spans {
		records[i] = j.draft(notes.Approve, s)
		for _, obstacle := range distinct(append(j.against(s.from, s.to, j.claimOf(s).files), j.againstMerge(s)...)) {
			if j.mayLift(key, obstacle) {
				records[i].Supersedes = append(records[i].Supersedes, obstacle.ID())
			}
		}
	}
	if len(whole.commits()) > 1 && c.Tip != "" {
		records[0].Via = j.stops(c)
	}
	if j.err != nil {
		return nil, j.err
	}
	bridge, err := g.bridge(c, key)
	return append(records, bridge...), err
}

// Rejection drafts the record that rejects the change.
func (g *Gate) Rejection(c Change) (notes.Record, error) {
	j, err := g.judgeOf(c)
	if err != nil {
		return notes.Record{}, err
	}
	r := j.draft(notes.Reject, j.spanOfChange(c))
	r.Growth = ask(j.facts, func() (int64, error) { return j.repo.Growth(r.Files) })
	return r, j.err
}

// CommitRecord drafts the record with which the holder of key says that they
// committed the pending change. It returns none unless that is sensitive, where a
// merge asks for signatures and not names.
func (g *Gate) CommitRecord(c Change, key func() notes.Key) ([]notes.Record, error) {
	j, err := g.judgeOf(c)
	if err != nil || !j.NeedsTwo(AtMerge) {
		return nil, err
	}
	s := j.spanOf(j.tip())
	if !j.anySensitive(j.diff(s.from, s.to)) {
		return nil, j.err
	}
	me := j.Member(key(), notes.Auto)
	if me == nil || j.hasCommitted(me, s.from, s.to) {
		return nil, j.err
	}
	return []notes.Record{j.draft(notes.Commit, s)}, j.err
}

// unclaimed drafts a commit record for each change on the edges that the user approved
// before committing it. Such an approval names nobody, so without the record it
// would pass for a colleague's once someone else has squashed or reworded the commit.
func (j *judge) unclaimed(edges []edge) (records []notes.Record) {
	for _, used := range edges {
		for _, e := range j.statements(used.Tree) {
			me := j.member(e)
			if e.Base != used.Base || !e.ByHand() || len(e.Makers) > 0 || me == nil || !j.isLocal(e.Key) || j.hasCommitted(me, e.Base, e.Tree) {
				continue
			}
			if slices.ContainsFunc(used.commits(), func(n *node) bool { return j.isNamed(e, n.Author) || j.isNamed(e, n.Committer) }) {
				records = append(records, notes.Record{Kind: notes.Commit, Base: e.Base, Tree: e.Tree, Files: e.Files})
				break
			}
		}
	}
	return records
}

func (j *judge) draft(kind notes.Kind, s span) notes.Record {
	r := notes.Record{Kind: kind, Base: s.from, Tree: s.to, Files: j.diff(s.from, s.to)}
	for _, n := range s.commits() {
		if n.ID == "" {
			r.Makers = nil
			break
		}
		if makers := j.makers(n); !j.isCleanMerge(n) && !slices.Contains(r.Makers, makers) {
			r.Makers = append(r.Makers, makers)
		}
	}
	return r
}

// makers returns a commit's author and committer. Someone who has only rebased
// what its author signed for has no hand in it.
func (j *judge) makers(n *node) [2]string {
	author, committer := strings.ToLower(n.Author), strings.ToLower(n.Committer)
	if m := j.Named(author); m != nil && m != j.Named(committer) && len(n.Parents) == 1 {
		p := j.explainCommit(rule{accepts: func(e *notes.Entry, _ claim) bool { return e.Kind != notes.Reject && j.member(e) == m }}, n)
		if p != nil && p.state == Carried {
			committer = author
		}
	}
	return [2]string{author, committer}
}

// stops returns the trees inside a range on which a stack could be split. A tree
// that the target has reached already is none: a commit planted to match it
// would let the range undo the target's work unseen.
func (j *judge) stops(c Change) []ID {
	seen := map[ID]bool{c.Base: true, c.Tree: true}
	if c.target != "" {
		for _, landed := range ask(j.facts, func() ([]git.Commit, error) { return j.repo.Commits([]ID{c.target}, []ID{c.Tip}) }) {
			seen[landed.Tree] = true
		}
	}
	var trees []ID
	for _, n := range j.nodes {
		if !seen[n.Tree] {
			seen[n.Tree], trees = true, append(trees, n.Tree)
		}
	}
	return trees
}

// mine is the rule that counts one person's hand approvals alone.
func (j *judge) mine(key notes.Key) rule {
	return rule{eachCommit: j.Needs(AtMerge) == EachCommit, accepts: func(e *notes.Entry, c claim) bool {
		return e.Kind == notes.Approve && e.ByHand() && j.sameSigner(e.Key, key) && j.unopposed(e, c)
	}}
}

// bridge restates the user's approvals of the branch under a pending change as
// one edge, if they reach HEAD only through a replay or a resolved merge. Those
// proofs need file contents that a later amend or squash never sends.
func (g *Gate) bridge(c Change, key notes.Key) ([]notes.Record, error) {
	if c.Tip != "" || c.target == "" || len(c.commits) > 1 {
		return nil, nil
	}
	below, err := g.Branch()
	if _, cannotTell := errors.AsType[*Problem](err); cannotTell || errors.Is(err, ErrNoPolicy) || err == nil && (below.Empty() || len(below.commits) > maxSpan) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	j, err := g.judgeOf(below)
	if err != nil {
		return nil, unlessBroken(err)
	}
	s := j.spanOfChange(below)
	r := j.mine(key)
	r.eachCommit = false
	files := j.diff(s.from, s.to)
	if len(files) == 0 || j.peel(r, s, s.from, files) != nil || !j.cover(r).covered || len(j.opposition(s)) > 0 {
		return nil, j.err
	}
	return []notes.Record{j.draft(notes.Approve, s)}, j.err
}
