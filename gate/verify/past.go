package verify

import (
	"errors"
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/notes"
)

// A past judges a branch's own history. Git does not record where one landing ended
// and the next began, so each span is judged as a landing of its own, on the commit
// before it and by that commit's rules.
type past struct {
	*Verifier
	rules    []*policy.Rules // in force at each position of the line
	position map[ID]int      // where each commit joined the line
	// begun holds, for a position that a proof leads to, the last one at which a landing
	// is known to have begun. The steps since may have come in one push.
	begun    map[int]int
	required map[*policy.Rules][]policy.Requirement
}

func (v *Verifier) newPast() (*past, error) {
	p := &past{Verifier: v, rules: []*policy.Rules{v.Rules}, position: map[ID]int{}, begun: map[int]int{},
		required: map[*policy.Rules][]policy.Requirement{}}
	for i := range v.whole.steps {
		step := v.whole.Part(i, i+1)
		for _, c := range step.Commits() {
			p.position[c.ID] = i + 1
		}
		rules, err := v.rulesAfter(step, p.rules[i])
		if err != nil {
			return nil, err
		}
		if p.rules[i] == nil {
			p.rules[i] = rules // a policy judges the commit that adds it
		}
		p.rules = append(p.rules, rules)
	}
	return p, nil
}

// rulesAfter keeps the earlier rules in force where a step breaks the policy.
func (v *Verifier) rulesAfter(step Span, earlier *policy.Rules) (*policy.Rules, error) {
	files, err := v.history.Diff(step.From, step.To)
	var before policy.Policy
	if earlier != nil {
		before = earlier.Policy
	}
	sources := before.Files()
	if err != nil || !slices.ContainsFunc(files, func(f File) bool { return slices.Contains(sources, f.Path) }) {
		return earlier, err
	}
	rules, err := v.history.Rules(step.Last().ID)
	if _, broken := errors.AsType[*policy.ConfigError](err); broken {
		return earlier, nil
	}
	return rules, err
}

func (p *past) judge(s Span) (*Proof, error) {
	at, end := p.position[s.first().ID]-1, p.position[s.Last().ID]
	if known, err := p.spansKnownRules(at, end); known || err != nil {
		return nil, err
	}
	begun := p.landingBegun(at)
	v := p.verifierOf(s.first())
	v.judged = s.last()
	if s.Len() > 1 && at > 0 {
		// A range's own approvals may show that its start was a tip.
		v.Target = p.whole.steps[at-1].ID
		v.Tip = v.Target
	}
	if last := p.rules[end-1]; last != v.Rules && last != nil {
		v.stillListed = &last.Team
	}
	proof, err := v.judge(s)
	if proof == nil && err == nil && p.rules[begun] != p.rules[at] && p.rules[begun] != nil {
		proof, err = p.judgeWithPolicyChange(s, at, begun)
	}
	if proof == nil {
		return nil, err
	}
	edges := proof.Edges
	if proof.consent != nil {
		edges = proof.consent
	}
	if s.Len() > 1 && len(edges) > 1 && !p.mayBeOneLanding(edges, at, end) {
		return nil, nil
	}
	p.begun[end] = max(p.begun[end], begun, p.latestKnown(edges, end))
	return proof, nil
}

// spansKnownRules reports whether, between two positions, new rules are known to have
// landed. No range from before them may then reach past them.
func (p *past) spansKnownRules(at, end int) (bool, error) {
	for i := at + 1; i < end; i++ {
		if p.rules[i] == p.rules[at] || p.rules[i] == nil {
			continue
		}
		named, err := p.namedTips()
		records := named[p.whole.steps[i-1].ID]
		if err != nil || p.hasListedSigner(records, p.rules[at]) || p.hasListedSigner(records, p.rules[i]) {
			return err == nil, err
		}
	}
	return false, nil
}

// mayBeOneLanding reports whether steps with approvals of their own may have come in
// one push, and so may share the rules and the target of the first.
func (p *past) mayBeOneLanding(edges []Edge, at, end int) bool {
	used := map[*notes.Entry]bool{}
	for _, e := range edges {
		knewOfPart := !e.Late && p.position[e.Tip] > at
		mayHaveKnown := e.Tip == "" && p.rules[end-1] != p.rules[at]
		if used[e.Entry] || knewOfPart || mayHaveKnown {
			return false
		}
		used[e.Entry] = true
	}
	return true
}

// hasListedSigner reports whether someone listed has signed one of the records, for this branch.
func (v *Verifier) hasListedSigner(records []*notes.Entry, rules *policy.Rules) bool {
	return rules != nil && slices.ContainsFunc(records, func(e *notes.Entry) bool {
		return (e.Branch == "" || e.Branch == v.Branch) && rules.Reviewer(e) != nil && IsGood(e)
	})
}

// judgeWithPolicyChange tries the rules from before a change to them, where the span
// may have come in the same push as that change: no reviewer knew of it as landed.
// Someone whom it takes off the list does not get this benefit of the doubt.
func (p *past) judgeWithPolicyChange(s Span, at, begun int) (*Proof, error) {
	if known, err := p.spansKnownRules(begun, at+1); known || err != nil {
		return nil, err
	}
	v := p.verifierAt(at, begun)
	v.stillListed = &p.rules[at].Team
	proof, err := v.judge(s)
	if proof == nil || len(proof.Edges) == 0 || p.latestKnown(proof.Edges, at) > begun {
		return nil, err
	}
	return proof, nil
}

func (p *past) landingBegun(at int) int {
	if begun, ok := p.begun[at]; ok {
		return begun
	}
	return at
}

// latestKnown returns the last position, up to end, that a reviewer knew as the
// branch's tip. Where no record says, it is end.
func (p *past) latestKnown(edges []Edge, end int) int {
	latest := 0
	for _, e := range edges {
		if e.Tip == "" || e.Late {
			return end
		}
		latest = max(latest, p.position[e.Tip])
	}
	return min(latest, end)
}

func (p *past) verifierOf(n *node) *Verifier {
	at := p.position[n.ID] - 1
	return p.verifierAt(at, at)
}

// verifierAt judges what follows a position, by the rules at another.
func (p *past) verifierAt(at, rulesAt int) *Verifier {
	v := *p.Verifier
	v.Rules, v.requirements = p.rules[rulesAt], p.requirementsOf(p.rules[rulesAt])
	v.judged, v.earlier = p.whole.steps[at].node, p.whole.steps[:at]
	v.Attributes = p.whole.tree(at)
	if begun := p.landingBegun(at); begun > 0 {
		v.Target = p.whole.steps[begun-1].ID
	}
	v.Tip = v.Target
	return &v
}

func (p *past) requirementsOf(rules *policy.Rules) []policy.Requirement {
	if _, ok := p.required[rules]; !ok && rules != nil {
		p.required[rules] = rules.Requirements(p.Stage)
	}
	return p.required[rules]
}

// sightings holds records by what they name as the branch's: their tips or, in
// format 1, their bases.
type sightings map[ID][]*notes.Entry

// preferFormerTip puts first the parent of a merge that was the branch's tip. That is
// the second, where someone merged the branch into their work and then pushed the result.
func (v *Verifier) preferFormerTip(n *node, parents []ID, seen sightings) ([]ID, error) {
	entries, err := v.history.Note(n.Tree)
	for _, e := range entries {
		if e.Branch == "" {
			seen[e.Base] = append(seen[e.Base], e)
		}
	}
	if err != nil || len(parents) != 2 || v.byID[parents[1]] == nil {
		return parents, err
	}
	second := v.byID[parents[1]]
	if isPushed, err := v.mergesItsTarget(n); isPushed || err != nil {
		return []ID{parents[1], parents[0]}, err
	}
	var records []*notes.Entry
	if second.Tree != n.Tree {
		records = slices.Clone(seen[second.Tree])
	}
	named, err := v.namedTips()
	if err != nil {
		return nil, err
	}
	for _, member := range v.branch(second, parents[:1]).members {
		records = append(records, named[member.ID]...)
	}
	if len(records) == 0 {
		return parents, nil
	}
	rules, _ := v.history.Rules(second.ID) // without rules, nobody's word counts
	if v.hasListedSigner(records, rules) {
		return []ID{parents[1], parents[0]}, nil
	}
	return parents, nil
}

// mergesItsTarget reports whether a merge's subject says that it brought into some work the branch
// to which it was then pushed: this one, or one that this was cut from. Git names the merged
// branch in quotes. Whoever writes that also orders the parents.
func (v *Verifier) mergesItsTarget(n *node) (bool, error) {
	_, quoted, _ := strings.Cut(n.Subject, "branch '")
	name, rest, isQuoted := strings.Cut(strings.TrimPrefix(quoted, "origin/"), "'")
	if !isQuoted || name == v.Branch {
		return isQuoted, nil
	}
	_, work, isNamed := strings.Cut(rest, " into ")
	if !isNamed || v.Rules == nil || !v.Rules.Protects(name) || v.Rules.Protects(work) {
		return false, nil
	}
	_, tip, err := v.history.Branch(name)
	if err != nil || tip == "" {
		return false, err
	}
	return v.holdsCommit(tip, n.ID)
}

// namedTips returns the records on the commits' trees by the tip that they name.
func (v *Verifier) namedTips() (sightings, error) {
	if v.tips != nil {
		return v.tips, nil
	}
	v.tips = sightings{}
	for _, n := range v.nodes {
		entries, err := v.history.Note(n.Tree)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			v.tips[e.Tip] = append(v.tips[e.Tip], e)
		}
	}
	return v.tips, nil
}
