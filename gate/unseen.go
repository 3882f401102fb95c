package gate

import (
	"slices"

	"rein/internal/git"
	"rein/notes"
)

// A Patch is a difference for a person to read.
type Patch struct {
	Commit  ID       `json:"commit,omitempty"` // set where a range is shown commit by commit
	Subject string   `json:"subject,omitempty"`
	From    ID       `json:"from"`
	To      ID       `json:"to"`
	Paths   []string `json:"paths,omitempty"` // none means all
	// Narrowed is set where the patch leaves out what the person has approved.
	Narrowed bool `json:"narrowed"`
}

// Unseen returns the part of a change that the holder of key has not approved
// by hand, which may be none. With no key it returns all of it. Other people's
// approvals never hide anything.
func (g *Gate) Unseen(c Change, key notes.Key) ([]Patch, error) {
	j, err := g.judgeOf(c)
	if err != nil {
		return nil, err
	}
	r := j.mine(key)
	if c.Resolution {
		if j.explainCommit(r, j.tip()) != nil {
			return nil, j.err
		}
		return []Patch{j.patch(j.spanOf(j.tip()), r)}, j.err
	}
	cov := j.cover(r)
	if cov.covered && len(cov.edges) > 0 || j.err != nil {
		return nil, j.err
	}
	partly := slices.ContainsFunc(cov.since, func(n *node) bool { return cov.proofs[n.ID] != nil && len(cov.proofs[n.ID].edges) > 0 })
	if !partly && c.Base != c.Tree && (!r.eachCommit || len(j.nodes) == 1) {
		if len(cov.edges) == 0 {
			return []Patch{j.patch(j.spanOfChange(c), r)}, j.err
		}
		p := j.patch(span{cov.reached, c.Tree, cov.onto, func() []*node { return cov.since }}, r)
		p.Narrowed = true
		return []Patch{p}, j.err
	}
	var patches []Patch
	for _, n := range j.culprits(cov) {
		p := j.patch(j.spanOf(n), r)
		p.Commit, p.Subject, p.Narrowed = n.ID, n.Subject, p.Narrowed || partly || len(cov.edges) > 0
		patches = append(patches, p)
	}
	return patches, j.err
}

func (j *judge) patch(s span, r rule) Patch {
	p := Patch{From: s.from, To: s.to}
	if commits := s.commits(); s.from == s.to && len(commits) == 1 && len(commits[0].Parents) > 1 {
		// The merge kept one side of each conflict. Show what it passed over.
		n := commits[0]
		p.From, p.Paths = j.treeOf(n.Parents[len(n.Parents)-1]), j.automerge(n).Conflicts
		if len(p.Paths) > 0 && j.versionAt(p.From, p.Paths[0]) == j.versionAt(p.To, p.Paths[0]) {
			p.From = j.treeOf(n.Parents[0])
		}
		return p
	}
	old := j.nearest(s, func(e *notes.Entry) bool {
		return r.accepts(e, claim{files: func() []git.Change { return e.Files }})
	})
	switch {
	case old == nil:
	case old.onSpan != "":
		p.From, p.Narrowed = old.onSpan, true
	default:
		files := j.diff(s.from, s.to)
		// A file that was approved and then left out shows in no diff from here.
		if !slices.ContainsFunc(old.differs, func(path string) bool { _, ok := find(files, path); return !ok }) && len(old.differs) < len(files) {
			p.Paths, p.Narrowed = old.differs, true
		}
	}
	return p
}

// A Listing is one stored line, and who signed it as far as the rules know.
type Listing struct {
	*notes.Entry
	On         ID // the tree whose note holds it
	Listed     bool
	Signer     string
	Superseded bool
}

// Records lists what is stored about a change: on its trees, and on the trees of
// the approvals and rejections that carry over to it.
func (g *Gate) Records(c Change) ([]Listing, error) {
	if len(c.commits) == 0 {
		return nil, nil
	}
	j, err := g.judgeOf(c)
	if err != nil {
		return nil, err
	}
	j.preload(false)
	var trees []ID
	for _, n := range j.nodes {
		trees = append(trees, n.Tree)
	}
	cov := j.cover(rule{accepts: func(e *notes.Entry, _ claim) bool { return e.Kind == notes.Approve }})
	for _, n := range j.nodes {
		if p := cov.proofs[n.ID]; p != nil && p.state == Carried {
			for _, e := range p.edges {
				trees = append(trees, e.Tree)
			}
		}
	}
	for _, e := range j.opposition(j.whole(cov)) {
		trees = append(trees, e.Tree)
	}
	return j.list(trees), j.err
}

// AllRecords lists every review record in the repository.
func (g *Gate) AllRecords() ([]Listing, error) {
	head, err := g.repo.Resolve("HEAD")
	if err != nil {
		return nil, err
	}
	j, err := g.judgeOf(Change{target: head})
	if err != nil {
		return nil, err
	}
	trees := ask(j.facts, g.reviews.Trees)
	if j.err == nil {
		j.err = g.reviews.Load(trees...)
	}
	return j.list(trees), j.err
}

func (j *judge) list(trees []ID) []Listing {
	slices.Sort(trees)
	var all []Listing
	for _, tree := range slices.Compact(trees) {
		for _, e := range j.note(tree) {
			superseded := isObstacle(e) && (e.State == notes.Damaged || j.heard(e)) && !j.stands(e, tree)
			all = append(all, Listing{e, tree, j.member(e) != nil, j.reviewer(e).Email, superseded})
		}
	}
	slices.SortStableFunc(all, func(a, b Listing) int { return a.Time.Compare(b.Time) })
	return all
}
