package explain

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/internal/text"
)

// Wanted lists the owner rules that the span does not meet, with who is still needed.
func (r Refusal) Wanted() (all []problem.Wanted, err error) {
	r.Verifier = r.ForAnyBranch()
	ownerships, err := r.Ownerships(r.Span)
	if err != nil {
		return nil, err
	}
	for _, o := range ownerships {
		w, isMet, err := r.tally(o)
		if err != nil {
			return nil, err
		}
		if !isMet {
			all = append(all, w)
		}
	}
	return all, nil
}

func (r Refusal) tally(o *policy.Ownership) (w problem.Wanted, isMet bool, err error) {
	isMet = true
	var consented []*policy.Member
	for _, requirement := range o.Requirements() {
		met, err := r.Meets(r.Span, requirement)
		if err != nil {
			return w, false, err
		}
		if met && requirement.IsConsent {
			consented = append(consented, requirement.People...)
		}
		isMet = isMet && met
	}
	if isMet {
		return w, true, nil
	}
	approved, err := r.approvers(o.Approvals())
	t := o.Tally(approved, r.Rules.OnlyAuthorOf(r.Span.Commits()), func(m *policy.Member) bool { return slices.Contains(consented, m) })
	w = problem.Wanted{Rule: o.Name, Source: o.Source, Have: t.Have, Needs: o.Count, Colleagues: t.Colleagues, Unknown: o.Unknown}
	w.Elsewhere = map[string]string{}
	for name, group := range o.Groups {
		w.Elsewhere[name] = policy.InGroup(group)
	}
	if t.Unsigned != nil {
		w.Unsigned = t.Unsigned.Name()
	}
	for _, m := range t.Waiting {
		w.Waiting = append(w.Waiting, m.Name())
	}
	return w, false, err
}

// approvers names one person for each time that approvals cover the span, with nobody counted twice.
func (r Refusal) approvers(requirement policy.Requirement) (people []*policy.Member, err error) {
	if requirement.People == nil {
		requirement.People = r.Rules.Without(nil)
	}
	for len(people) < requirement.Count {
		c, err := r.Cover(r.Span, r.Question(requirement))
		if err != nil || len(c.Gaps) > 0 || len(c.Edges) == 0 {
			return people, err
		}
		people = append(people, r.Rules.Reviewer(c.Edges[0].Entry))
		requirement.People = slices.DeleteFunc(slices.Clone(requirement.People), func(m *policy.Member) bool {
			return slices.ContainsFunc(c.Edges, func(e verify.Edge) bool { return r.Rules.Reviewer(e.Entry) == m })
		})
	}
	return people, nil
}

// needsOwners explains a span that has all but what its owner rules ask.
func (r Refusal) needsOwners() problem.Problem {
	p := r.needsReview(problem.ReviewNeedsOwner, "it needs more approvals, by the rules for the paths that it changes")
	if !r.Rules.NeedsTwo(r.Stage) {
		p.Summary = "a change to paths that have an owner needs a person's approval"
	}
	return p
}

// nameWanted says in a problem who is still needed.
func (r Refusal) nameWanted(p *problem.Problem, wanted []problem.Wanted) {
	if len(wanted) == 0 {
		return
	}
	p.Wanted, p.NeedsPerson = wanted, true
	if !r.Rules.NeedsTwo(r.Stage) {
		var rules []string
		for _, w := range wanted {
			rules = append(rules, w.Rule)
		}
		p.Add("a person must approve", text.Some(rules, MaxListed))
		return
	}
	for _, w := range wanted[:min(len(wanted), MaxListed)] {
		p.Add("owners of "+w.Rule, w.String())
	}
	if more := len(wanted) - MaxListed; more > 0 {
		p.Add("and", text.Count(more, "more rule")+"; --json lists them")
	}
	if i := slices.IndexFunc(p.Fixes, func(f problem.Fix) bool { return f.Label == byColleague }); i >= 0 {
		p.Fixes[i].Label = "whoever is waited for reads it"
	}
	isStuck := func(w problem.Wanted) bool { return len(w.Unknown) > 0 && len(w.Waiting)+w.Colleagues < w.Needs-w.Have }
	if i := slices.IndexFunc(wanted, isStuck); i >= 0 {
		name := wanted[i].Unknown[0]
		p.Add("first", HowToResolve(name)+"; or land a change that takes "+name+" out of "+cmp.Or(wanted[i].Elsewhere[name], "the rule"))
	}
}

// HowToResolve says what makes an owner's name stand for a listed person.
func HowToResolve(name string) string {
	switch {
	case !strings.HasPrefix(name, "@") && strings.Contains(name, "@"):
		return "have " + name + " run: rein trust join"
	case !strings.HasPrefix(name, "@"):
		return "correct " + name + ", as an owner is an email or starts with @"
	case strings.Contains(name, "/") || strings.HasPrefix(name, "@@"):
		return "list the members in " + policy.PolicyFile + `, under [review.groups], as: "` + strings.TrimLeft(name, "@") + `" = ["EMAIL"]`
	default:
		return "say who " + name + " is, with: rein trust add EMAIL --login " + text.Shell(name[1:])
	}
}
