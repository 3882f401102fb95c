package explain

import (
	"fmt"
	"slices"

	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// unreviewed explains a span that approvals do not cover, even those that would not count.
func (r Refusal) unreviewed(q verify.Question) (problem.Problem, error) {
	p := r.needsReview(problem.ReviewMissing, "no approval covers this change")
	considers := q.Considers
	q.Considers = func(e *notes.Entry) bool { return considers(e) && r.HasSay(e) }
	c, err := r.Cover(r.Span, q)
	if err != nil || len(c.Gaps) == 0 {
		return p, err
	}
	rest, commits := r.Span.After(c.Gaps[0]), culprits(c)
	if len(commits) > 0 && (len(commits) < len(rest.Commits()) || len(commits) == 1) {
		if rest, err = r.Own(commits[0]); err != nil {
			return p, err
		}
	}
	if err := r.describe(&p, rest, q); err != nil {
		return p, err
	}
	NameCommits(&p, "not reviewed", commits)
	sensitive, err := r.sensitivePaths()
	if err != nil {
		return p, err
	}
	p.NeedsPerson = r.Stage == policy.AtMerge && len(sensitive) > 0
	err = r.offerSides(&p)
	return p, err
}

func (r Refusal) describe(p *problem.Problem, s verify.Span, q verify.Question) error {
	if unshown, err := r.onlyInHistory(p, q); unshown || err != nil {
		return err
	}
	old, err := r.History.Nearest(s, q.Considers)
	switch {
	case err != nil:
		return err
	case old != nil && len(old.Differs) > 0:
		return r.stale(p, old, s)
	default:
		return r.missing(p, s, q)
	}
}

// onlyInHistory explains a range whose result is approved, or is no change at all,
// and whose commits hold more than that.
func (r Refusal) onlyInHistory(p *problem.Problem, q verify.Question) (bool, error) {
	if len(r.Span.Commits()) == 1 || q.EachCommit {
		return false, nil
	}
	proof, err := r.Prove(r.Span.Squashed(), q)
	if proof == nil {
		return false, err
	}
	transients, err := r.Transients(r.Span)
	for _, t := range transients {
		if !slices.Contains(p.Files, t.File.Path) {
			p.Files = append(p.Files, t.File.Path)
		}
	}
	if len(p.Files) == 0 {
		return false, err
	}
	p.Summary = "no approval covers what these commits add and then remove"
	p.Add("only in history", text.Some(p.Files, MaxListed))
	return true, err
}

// offerSides is for a merge that is about to be committed. Approving its tree vouches
// only for what it resolves or adds.
func (r Refusal) offerSides(p *problem.Problem) error {
	tip := r.Span.Last()
	if tip.ID != "" || len(p.Commits) == 0 {
		return nil
	}
	own, err := r.Own(tip)
	if err != nil || own.IsEmpty() {
		return err
	}
	var sides []problem.Fix
	for _, side := range tip.Parents[1:] {
		sides = append(sides, problem.Fix{Label: "approve the merged branch", Command: "rein review approve " + tip.Parents[0].Short() + ".." + side.Short()})
	}
	p.Fixes = append(sides, p.Fixes...)
	return nil
}

func (r Refusal) missing(p *problem.Problem, s verify.Span, q verify.Question) error {
	files, err := r.History.Diff(s.From, s.To)
	label := "changed"
	p.Files = verify.Paths(files)
	if q.Watches != nil {
		p.Summary, label = "no approval covers this change to sensitive paths", "sensitive"
		p.Files = s.LandingPaths(files, q.Watches)
	}
	if commits := s.Commits(); len(commits) == 1 && len(commits[0].Parents) > 1 {
		p.Summary, label = "no approval covers what the merge resolves or adds", "in the merge"
		if len(p.Files) == 0 {
			p.Files = s.Conflicts
		}
	}
	if len(p.Files) > 0 {
		p.Add(label, text.Some(p.Files, MaxListed))
	}
	return err
}

func (r Refusal) stale(p *problem.Problem, old *history.NearMatch, s verify.Span) error {
	p.Code, p.Summary, p.Files = problem.ReviewStale, "the approval is stale", old.Differs
	if !p.NeedsOthers {
		p.Fixes[0].Label = "see the difference"
	}
	label := "changed since " + r.reviewer(old.Entry).String() + " approved it"
	hasBase, err := r.History.HasTree(old.Start)
	if err != nil {
		return err
	}
	var counts []git.LineCount
	switch {
	case !hasBase && old.Start != s.From:
		label = "cannot be proved equal to what " + r.reviewer(old.Entry).String() + " approved"
		p.Add("why", "the approved base "+old.Start.Short()+" never reached this repository")
	case old.Conflicted:
		p.Add("why", "the approved change conflicts with its new base")
	case old.Replay != "" && len(old.Differs) <= MaxListed:
		counts, err = r.History.Git().CountLines(old.Replay, s.To)
	}
	for _, c := range counts {
		p.Add(label, fmt.Sprintf("%s  +%d -%d", c.Path, c.Added, c.Removed))
	}
	if len(counts) == 0 {
		p.Add(label, text.Some(old.Differs, MaxListed))
	}
	return err
}
