package gate

import (
	"slices"

	"rein/notes"
)

// decide gives the verdict on all the commits under judgement. The target is
// what they land on, for the commands that a refusal prints.
func (j *judge) decide(target ID) (Verdict, error) {
	v := Verdict{Stage: j.stage, Enforced: j.Enforce, Needs: j.Needs(j.stage), Problems: []Problem{}, Commits: []Finding{}}
	if len(j.nodes) == 0 {
		return v, nil
	}
	if v.Tree = j.tip().Tree; v.Needs == "" {
		b := j.branch(j.tip(), nil)
		v.Base = j.settle(&b)
		return v, j.err
	}
	j.preload(v.Needs == SensitivePaths)
	c := j.cover(j.asking(j.counts))
	r := refusal{j, target, c}
	against := j.opposition
	if j.stage == AtMerge {
		against = j.againstMerge
	}
	opposed := against(j.whole(c))
	switch {
	case len(opposed) > 0:
		v.Problems = r.opposed(opposed)
	case !c.covered:
		v.Problems = r.shortfall()
	case j.NeedsTwo(j.stage):
		v.Problems = r.secondSignature()
	}
	if v.Problems == nil {
		v.Problems = []Problem{}
	}
	v.Base, v.Commits = c.start, j.findings(c, opposed)
	if j.stage == AtCommit && j.People() > 1 {
		v.unclaimed = func() []notes.Record { return j.unclaimed(c.edges) }
	}
	return v, j.err
}

func (j *judge) whole(c coverage) span {
	return span{c.start, j.tip().Tree, c.bases, func() []*node { return j.nodes }}
}

// shortfall asks ever less of the approvals until they cover the change. What it
// had to give up is what is missing.
func (r refusal) shortfall() []Problem {
	j := r.judge
	isApproval := func(e *notes.Entry) bool { return e.Kind == notes.Approve }
	heard := j.cover(j.asking(j.isHeardApproval))
	if obstacles := distinct(j.obstacles); !heard.covered && len(obstacles) > 0 &&
		j.cover(j.asking(func(e *notes.Entry, _ claim) bool { return isApproval(e) && j.heard(e) })).covered {
		return r.builtOn(obstacles)
	}
	c := heard
	if !c.covered {
		c = j.cover(j.asking(func(e *notes.Entry, _ claim) bool { return isApproval(e) }))
	}
	if c.covered {
		for _, e := range c.edges {
			if code := j.weigh(e.Entry, e.claim); code != "" && (heard.covered || code == ReviewUnlisted) && !r.vouched(e) {
				return []Problem{r.tooWeak(code, e)}
			}
		}
	}
	if heard.covered {
		heard = r.coverage
	}
	return []Problem{r.unreviewed(heard)}
}

// vouched reports whether another approval of the same edge does count.
func (r refusal) vouched(e edge) bool {
	return slices.ContainsFunc(r.statements(e.Tree), func(other *notes.Entry) bool { return other.Base == e.Base && r.counts(other, e.claim) })
}

func (j *judge) isHeardApproval(e *notes.Entry, c claim) bool {
	return e.Kind == notes.Approve && j.heard(e) && j.unopposed(e, c)
}

// secondSignature checks that no one person vouches alone for a sensitive change.
func (r refusal) secondSignature() []Problem {
	var asked []*Member
	for _, e := range r.edges {
		m := r.member(e.Entry)
		if slices.Contains(asked, m) || r.seconded(e, m) || !r.anySensitive(e.files()) {
			continue
		}
		asked = append(asked, m)
		if c := r.cover(r.signedByOtherThan(m)); !c.covered {
			return []Problem{r.alone(m, c)}
		}
	}
	return nil
}

// seconded reports whether another person signed the very same edge, which
// settles the matter without a look at its paths.
func (j *judge) seconded(e edge, first *Member) bool {
	return slices.ContainsFunc(j.note(e.Tree), func(other *notes.Entry) bool {
		return other.State == notes.Valid && other.Base == e.Base && slices.Equal(other.Files, e.Files) && j.isOtherPerson(other, first)
	})
}

func (j *judge) findings(c coverage, opposed []*notes.Entry) []Finding {
	findings := make([]Finding, len(j.nodes))
	for i, n := range j.nodes {
		f := Finding{ID: n.ID, Subject: n.Subject, Author: n.Author, State: Unreviewed}
		if p := c.proofs[n.ID]; p != nil {
			f.State, f.Reviewers = p.state, j.reviewers(p.edges)
		}
		if rejections := j.rejectionsOf(n, f.State, opposed); len(rejections) > 0 {
			f.State, f.Reviewers = Rejected, nil
			for _, e := range rejections {
				f.Reviewers = append(f.Reviewers, j.reviewer(e))
			}
		}
		findings[i] = f
	}
	return findings
}

func (j *judge) rejectionsOf(n *node, state State, opposed []*notes.Entry) []*notes.Entry {
	var found []*notes.Entry
	for _, e := range opposed {
		own := j.diff(j.before(n), n.Tree)
		if e.Tree == n.Tree || within(e.Files, own) && (samePaths(e.Files, own) || slices.Contains(own, e.Files[0])) {
			found = append(found, e)
		}
	}
	if state == Unreviewed && j.hasObjections() {
		found = append(found, j.rejectedElsewhere(j.spanOf(n))...)
	}
	return slices.DeleteFunc(distinct(found), func(e *notes.Entry) bool { return e.State != notes.Valid })
}

// reviewers names everyone with a say who approved the edges.
func (j *judge) reviewers(edges []edge) []Reviewer {
	var all []Reviewer
	for _, used := range edges {
		for _, e := range j.note(used.Tree) {
			if e.State == notes.Valid && e.Kind == notes.Approve && e.Base == used.Base && j.heard(e) && !slices.Contains(all, j.reviewer(e)) {
				all = append(all, j.reviewer(e))
			}
		}
	}
	return all
}
