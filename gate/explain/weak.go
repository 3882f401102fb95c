package explain

import (
	"cmp"
	"slices"

	"rein/gate/policy"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/internal/text"
	"rein/notes"
)

// unmet explains a requirement that no set of approvals meets.
func (r Refusal) unmet(requirement policy.Requirement) ([]problem.Problem, error) {
	if requirement.OwnKey {
		return r.onlyWitnessed()
	}
	q := r.Question(requirement)
	q.Accepts = nil
	q.Considers = func(e *notes.Entry) bool { return e.Kind == notes.Approve && r.Rules.BotWith(e.Key) == nil }
	byAnyone, err := r.Cover(r.Span, q)
	if err != nil {
		return nil, err
	}
	// A merge's resolution is best named as that, whatever approved changes add up to its tree.
	unresolved, err := r.isUnresolved(q)
	if err != nil {
		return nil, err
	}
	if unresolved {
		q = r.Question(requirement)
	}
	if len(byAnyone.Gaps) > 0 || unresolved {
		p, err := r.unreviewed(q)
		return []problem.Problem{p}, err
	}
	if rejections := r.stepsRejected(); len(rejections) > 0 {
		return r.reworked(rejections), nil
	}
	// The later that a flaw is looked for, the closer the approval came to counting.
	for tolerated := verify.Overruled; tolerated > verify.NotApproval; tolerated-- {
		edge, flaw, err := r.flawedEdge(q, requirement, tolerated)
		if err != nil {
			return nil, err
		}
		if flaw != verify.NoFlaw {
			return r.flawed(edge, flaw)
		}
	}
	p, err := r.unreviewed(r.Question(requirement))
	return []problem.Problem{p}, err
}

func (r Refusal) isUnresolved(q verify.Question) (bool, error) {
	waiting := r.waiting()
	if len(waiting) != 1 || len(waiting[0].Parents) < 2 {
		return false, nil
	}
	own, err := r.Own(waiting[0])
	if err != nil {
		return false, err
	}
	proof, err := r.Prove(own, q)
	return proof == nil && waiting[0].ID == "", err
}

// flawedEdge covers the span with approvals whose flaws are no worse than the
// tolerated one, and returns the worst of them.
func (r Refusal) flawedEdge(q verify.Question, requirement policy.Requirement, tolerated verify.Flaw) (verify.Edge, verify.Flaw, error) {
	flaws := map[*notes.Entry]verify.Flaw{}
	q.Accepts = func(edge verify.Edge) (bool, error) {
		flaw, err := r.ForAnyBranch().Weigh(edge, requirement)
		if err == nil && flaw == verify.NotIndependent {
			flaw, err = r.flawOfCoauthor(edge)
		}
		flaws[edge.Entry] = flaw
		return flaw == verify.NoFlaw || flaw >= tolerated, err
	}
	c, err := r.Cover(r.Span, q)
	if err != nil || len(c.Gaps) > 0 {
		return verify.Edge{}, verify.NoFlaw, err
	}
	var edges []verify.Edge
	for _, commit := range r.waiting() {
		if proof := c.Proofs[commit.ID]; proof != nil {
			edges = append(edges, proof.Edges...)
		}
	}
	for _, edge := range append(edges, c.Edges...) {
		if flaws[edge.Entry] == tolerated {
			return edge, tolerated, nil
		}
	}
	return verify.Edge{}, verify.NoFlaw, nil
}

// flawOfCoauthor is for an approval that is not independent. Two authors who have both approved vouch for each other,
// so what is wrong then is whatever has ended their approvals, such as a landing.
func (r Refusal) flawOfCoauthor(edge verify.Edge) (verify.Flaw, error) {
	entries, err := r.History.Note(edge.Tree)
	var hasSecond, isRenewed bool
	for _, e := range entries {
		sawTheSame := e.Base == edge.Base && len(e.Makers) > 0 && slices.Equal(e.Makers, edge.Makers)
		if e.Kind != notes.Approve || !e.ByHand() || !sawTheSame || !r.HasSay(e) || !verify.IsGood(e) {
			continue
		}
		if r.Rules.Reviewer(e) != r.Rules.Reviewer(edge.Entry) {
			hasSecond = true
		} else if e.Time.After(edge.Time) {
			isRenewed = true
		}
	}
	if err != nil || !hasSecond || isRenewed {
		return verify.NotIndependent, err
	}
	flaw, err := r.ForAnyBranch().WeighUse(edge)
	return cmp.Or(flaw, verify.NotIndependent), err
}

// flawed explains an approval that is there and does not count.
func (r Refusal) flawed(edge verify.Edge, flaw verify.Flaw) ([]problem.Problem, error) {
	var p problem.Problem
	var err error
	switch {
	case flaw == verify.Overruled:
		objections, err := r.Against(edge.Entry)
		if err != nil {
			return nil, err
		}
		return r.reworked(objections), nil
	case flaw == verify.UsedUp:
		p, err = r.usedUp(edge)
	case flaw == verify.Withdrawn:
		p = r.needsReview(problem.ReviewWithdrawn, "the approval of "+r.reviewer(edge.Entry).Email+" was withdrawn on the forge")
	case flaw == verify.Unlisted && edge.IsWitnessed():
		p = r.needsReview(problem.ReviewUnlisted, "the approval is by an account, or through a witness, that the policy does not list")
		p.Add("witnessed", edge.Click.Login+", by the key "+edge.Key.Fingerprint())
	case flaw == verify.OtherBranch:
		p = r.needsReview(problem.ReviewOtherBranch, "the approval is for "+edge.Branch+", and this lands on "+r.Branch)
	case flaw == verify.Unlisted:
		p = problem.Problem{Code: problem.ReviewUnlisted, Summary: "the approval was signed with a key that the policy does not list", NeedsOthers: true}
		p.Add("signed by", edge.By+", key "+edge.Key.Fingerprint())
		p.Offer("a listed member approves it", "rein review approve "+r.Name())
		p.Offer("or its signer asks to join", "rein trust join")
	case !r.Rules.NeedsTwo(r.Stage):
		p, err = r.needsPerson(edge)
	default:
		p, err = r.needsColleague(edge)
	}
	NameCommits(&p, "waiting", r.waiting())
	return []problem.Problem{p}, err
}

// waiting lists the commits for which no approval counts.
func (r Refusal) waiting() []*verify.Commit {
	var commits []*verify.Commit
	for _, f := range r.Findings {
		if f.State == verify.Unreviewed {
			commits = append(commits, f.Commit)
		}
	}
	return commits
}

func (r Refusal) usedUp(edge verify.Edge) (problem.Problem, error) {
	p := r.needsReview(problem.ReviewUsedUp, "this change has landed before and was undone, so it needs a new approval")
	p.Files = verify.Paths(edge.Files)
	p.Add("used up", "the approval by "+r.reviewer(edge.Entry).String()+" of "+text.Some(p.Files, MaxListed))
	if r.Span.Last().ID == "" {
		p.Fixes[0].Command = "rein review diff --full " + r.Name()
	}
	sensitive, err := r.sensitivePaths()
	p.NeedsPerson = r.Stage == policy.AtMerge && len(sensitive) > 0
	return p, err
}

// forOtherBranch explains a span that would pass if its approvals were for this branch.
func (r Refusal) forOtherBranch() (problem.Problem, error) {
	p := problem.Problem{Code: problem.ReviewOtherBranch, Summary: "the change was approved for another branch, and not yet for " + r.Branch, NeedsPerson: true}
	p.Offer("any listed person approves it for "+r.Branch, "rein review approve "+r.Name())
	requirements := r.Rules.Requirements(r.Stage)
	c, err := r.ForAnyBranch().Cover(r.Span, r.ForAnyBranch().Question(requirements[0]))
	for _, edge := range c.Edges {
		detail := problem.Detail{Label: "approved for " + edge.Branch + " by", Text: r.reviewer(edge.Entry).String()}
		if edge.Branch != r.Branch && edge.Branch != "" && !slices.Contains(p.Details, detail) {
			p.Details = append(p.Details, detail)
		}
	}
	if len(p.Details) == 0 {
		// The span passes as a whole, and some part of it does not pass where it stands.
		p = r.needsReview(problem.ReviewMissing, "no approval covers this change")
		NameCommits(&p, "not reviewed", r.waiting())
	}
	return p, err
}

func (r Refusal) onlyWitnessed() ([]problem.Problem, error) {
	p := problem.Problem{Code: problem.ReviewNeedsKey, Summary: "a sensitive change needs one signature by a person's own key",
		Fixes: r.review("a member who has a key reads it", "and approves it"), NeedsPerson: true}
	var err error
	p.Files, err = r.sensitivePaths()
	p.Add("sensitive", text.Some(p.Files, MaxListed))
	return []problem.Problem{p}, err
}

func (r Refusal) needsPerson(edge verify.Edge) (problem.Problem, error) {
	p := r.needsReview(problem.ReviewNeedsPerson, "a sensitive change needs a person's approval")
	err := r.nameApprovers(&p, edge)
	if err == nil {
		p.Files, err = r.sensitivePaths()
	}
	p.Add("sensitive", text.Some(p.Files, MaxListed))
	return p, err
}

func (r Refusal) needsColleague(edge verify.Edge) (problem.Problem, error) {
	p := r.needsReview(problem.ReviewNeedsColleague, "it needs the approval of a person who did not author or commit it")
	err := r.nameApprovers(&p, edge)
	if err != nil {
		return p, err
	}
	entries, err := r.History.Note(r.Span.To)
	if why := cmp.Or(r.whyHalfApproved(entries), r.whyNotIndependent(edge.Entry)); why != "" {
		p.Add("why", why)
	}
	if waiting := r.waiting(); len(waiting) == 1 && len(waiting[0].Parents) > 1 {
		p.Add("why", "what the merge resolves or adds needs an approval of its own")
	}
	for _, e := range entries {
		if e.Kind == notes.Approve && e.ByHand() && len(e.Makers) > 0 && !r.HasSay(e) && verify.IsGood(e) {
			p.Add("not counted", e.By+", whose key is not listed")
		}
	}
	return p, err
}

// whyHalfApproved is for a span with two authors, one of whom has approved all of it.
func (r Refusal) whyHalfApproved(entries []*notes.Entry) string {
	for _, e := range entries {
		m := r.Rules.Reviewer(e)
		if e.Kind != notes.Approve || e.Base != r.Span.From || m == nil || !e.ByHand() || !verify.IsGood(e) {
			continue
		}
		var authors []*policy.Member
		for _, makers := range e.Makers {
			if author := r.Rules.Place("", makers[0]); author != nil && author.IsPerson {
				authors = append(authors, author)
			}
		}
		other := slices.IndexFunc(authors, func(author *policy.Member) bool { return author != m })
		if other >= 0 && slices.Contains(authors, m) {
			return m.Name() + " wrote part of it, so " + authors[other].Name() + " or someone else must approve it too"
		}
	}
	return ""
}

// whyNotIndependent says what the reviewer may not see for themselves.
func (r Refusal) whyNotIndependent(e *notes.Entry) string {
	m := r.Rules.Reviewer(e)
	if m == nil || !e.ByHand() {
		return ""
	}
	isTheirs := func(email string) bool { return r.Rules.Uses(m, "", email) }
	for _, makers := range e.Makers {
		switch author := makers[0]; {
		case isTheirs(author) && r.Rules.Named(author) == nil:
			return "the commits' address " + author + " is " + m.Name() + "'s"
		case !isTheirs(author) && isTheirs(makers[1]):
			return m.Name() + " committed or co-wrote " + author + "'s commits, so their author or someone else must approve them too"
		}
	}
	byThem := slices.ContainsFunc(r.waiting(), func(c *verify.Commit) bool { return c.ID == "" || isTheirs(c.Author) })
	if len(e.Makers) == 0 && !byThem {
		return m.Name() + " approved it before it was committed, which counts as the author's own approval"
	}
	return ""
}

func (r Refusal) nameApprovers(p *problem.Problem, edge verify.Edge) error {
	var reviews []verify.Review
	for _, change := range []verify.Original{{Base: edge.Base, Tree: edge.Tree}, {Base: r.Span.From, Tree: r.Span.To}} {
		entries, err := r.History.Note(change.Tree)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if e.Kind == notes.Approve && e.Base == change.Base && r.HasSay(e) && verify.IsGood(e) {
				reviews = append(reviews, verify.Review{Entry: e, Reviewer: r.Rules.Reviewer(e)})
			}
		}
	}
	// Beside an approval of the whole, an author's approval of their own part would read as if they had done all that they can.
	isPartial := func(review verify.Review) bool { return !r.approvesAllCommits(review.Entry) }
	if whole := slices.DeleteFunc(slices.Clone(reviews), isPartial); len(whole) > 0 {
		reviews = whole
	}
	for _, reviewer := range Reviewers(reviews) {
		p.Add("approved so far by", reviewer.String())
	}
	return nil
}

// tooFew explains a sensitive change that one person alone has signed.
func (r Refusal) tooFew(requirement policy.Requirement) (problem.Problem, error) {
	p := problem.Problem{Code: problem.ReviewNeedsSecond, Summary: "a sensitive change needs the signatures of two people",
		Fixes: r.review("its author or another member reads it", "and approves it")}
	c, err := r.Cover(r.Span, r.Question(requirement))
	if err != nil {
		return p, err
	}
	for _, edge := range c.Edges {
		signer := r.Rules.Reviewer(edge.Entry)
		others := requirement
		others.Count, others.People = 1, r.Rules.Without(signer)
		if seconded, err := r.Meets(r.Span, others); err != nil {
			return p, err
		} else if !seconded {
			p.Add("signed only by", signer.Name())
			break
		}
	}
	if p.Files, err = r.sensitivePaths(); len(p.Files) > 0 {
		p.Add("sensitive", text.Some(p.Files, MaxListed))
	}
	return p, err
}
