package gate

import (
	"cmp"
	"slices"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/verify"
	"rein/internal/git"
)

// A past is the verifier's answer about a stretch of a branch's history.
type past struct {
	verifier *verify.Verifier // nil where the stretch is empty
	result   verify.Result
	source   ID   // holds the rules at its start
	isWhole  bool // it starts with the policy
}

// judgePast judges what the branch's tip adds to the landing's source or, if that has
// no policy, all since the policy's adoption. That is looked for up to adoptedBy.
func (g *Gate) judgePast(l history.Landing, adoptedBy ID, exempt ...ID) (past, error) {
	hasPolicy, err := g.history.HasPolicy(l.Source)
	if err != nil {
		return past{}, err
	}
	if !hasPolicy {
		adoption, err := g.history.Adoption(adoptedBy, l.Target)
		if err != nil {
			return past{}, err
		}
		l.Source, exempt = adoption.Changes[0].ID, slices.Concat(exempt, adoption.Before)
		if len(adoption.Before) > 0 {
			l.Target = adoption.Before[0]
		}
	}
	p := past{source: l.Source, isWhole: !hasPolicy}
	l.Kind = verify.Past
	if l.Commits, err = g.added(l.Onto.Tip, exempt); err != nil || len(l.Commits) == 0 {
		return p, err
	}
	p.verifier, p.result, err = g.ask(l)
	return p, err
}

// The steps of history before some commits that are judged along with them.
const (
	shallowContext = 16  // is enough where they all pass
	fullContext    = 128 // is longer than a push, whose first commit may have changed the rules
	// A merge stands for this many steps. It is nearly always a landing of its own, and takes that much longer to judge.
	mergeDepth = 8
)

// pastAround judges enough of a branch's history that the selected commits get the
// state which all of it would give them. A range that was approved as a whole may
// start well before them, and then shows as unreviewed commits before them too.
func (g *Gate) pastAround(s selection) (past, error) {
	if lender, err := g.Lender(s.onto.Branch); err != nil {
		return past{}, err
	} else if lender != "" {
		return g.judgeLentPast(s.onto, lender)
	}
	adoptedBy := s.onto.Tip
	if hasPolicy, err := g.history.HasPolicy(s.target); err != nil {
		return past{}, err
	} else if hasPolicy && s.isOnBranch {
		adoptedBy = s.target // which spares a walk through all that came later
	}
	for depth := shallowContext; ; depth *= fullContext / shallowContext {
		start, err := g.contextStart(s, depth)
		if err != nil {
			return past{}, err
		}
		p, err := g.judgePast(history.Landing{Stage: AtMerge, Source: start, Onto: s.onto, Target: start}, adoptedBy, start)
		if err != nil || p.isWhole || g.repo.Shallow {
			return p, err
		}
		isOpen := func(wanted bool) bool {
			return slices.ContainsFunc(p.result.Findings, func(f verify.Finding) bool { return f.Fails() && s.wanted(f.ID) == wanted })
		}
		if !isOpen(true) || (depth >= fullContext && !isOpen(false)) {
			return p, nil
		}
	}
}

// contextStart returns the commit that lies depth steps before the selection, or "".
func (g *Gate) contextStart(s selection, depth int) (ID, error) {
	if s.target == "" || g.repo.Shallow {
		return s.target, nil
	}
	line, err := g.repo.FirstParents(s.target, "", depth+1)
	at := 0
	for ; at < len(line) && depth > 0; at++ {
		depth--
		if len(line[at].Parents) > 1 {
			depth -= mergeDepth - 1
		}
	}
	if err != nil || at == len(line) {
		return "", err
	}
	start := line[at].ID
	if s.isOnBranch {
		return start, nil
	}
	if held, err := g.history.Holds(s.onto.Tip, start); err != nil || !held {
		return "", err
	}
	return start, nil
}

// sinceAdoption judges commits that bring their own policy. Those before the one that
// adds it are exempt, and each later change to it applies from where it is covered.
func (g *Gate) sinceAdoption(l history.Landing, tip ID, exempt []ID) (Verdict, error) {
	l.Onto.Tip = tip
	p, err := g.judgePast(l, tip, exempt...)
	if err != nil {
		return Verdict{}, err
	}
	all := selection{onto: l.Onto, tip: tip, wanted: func(ID) bool { return true }, isAll: true, isUnshared: true}
	return g.verdictOn(p, l.Stage, all)
}

func (g *Gate) verdictOnPast(s selection) (Verdict, error) {
	p, err := g.pastAround(s)
	if err != nil {
		return Verdict{}, err
	}
	return g.verdictOn(p, AtMerge, s)
}

func (g *Gate) verdictOn(p past, stage Stage, s selection) (Verdict, error) {
	if _, err := g.RulesAt(s.tip); err != nil {
		return Verdict{}, err
	}
	rules, _ := g.RulesAt(p.source) // it was read to judge the past
	findings := slices.DeleteFunc(slices.Clone(p.result.Findings), func(f verify.Finding) bool { return !s.wanted(f.ID) })
	commits := make([]git.Commit, len(findings))
	for i, f := range findings {
		rules, commits[i] = cmp.Or(f.Rules, rules), *f.Commit
	}
	v := explain.NewVerdict(stage, rules)
	if len(findings) == 0 {
		return v, nil
	}
	for _, f := range findings {
		v.Commits = append(v.Commits, explain.FindingOf(f))
	}
	// What landed while the policy only reported does not block later.
	v.Enforced = v.Enforced || slices.ContainsFunc(findings, func(f verify.Finding) bool { return f.Fails() && f.Rules.Enforce })
	var err error
	v.Problems, err = g.explainPast(p, func(f verify.Finding) bool { return s.wanted(f.ID) && (f.Rules.Enforce || !v.Enforced) })
	if err != nil {
		return Verdict{}, err
	}
	v.Tree = commits[len(commits)-1].Tree
	if _, v.Base, err = g.history.Start(verify.Bases(commits)...); err != nil || !s.isAll {
		return v, err
	}
	err = g.demandPastChecks(&v, p, findings, s.isUnshared)
	return v, err
}

// demandPastChecks asks for the checks on the final tree, by the rules that it landed under.
func (g *Gate) demandPastChecks(v *Verdict, p past, findings []verify.Finding, isUnshared bool) error {
	last, source := findings[len(findings)-1], p.source
	if last.Rules == nil {
		return nil
	}
	if len(last.Parents) > 0 {
		if own, _ := g.RulesAt(last.Parents[0]); own != nil {
			source = last.Parents[0]
		}
	}
	// Only what has changed under those rules needs their checks.
	base := v.Base
	for _, f := range findings {
		if f.Rules != last.Rules {
			v.Base = f.Tree
		}
	}
	rules := g.withoutDropped(*last.Rules, last.Tree, func() bool { return !isUnshared })
	err := g.demandChecks(v, rules, source, last.ID, g.pastReview(p, findings))
	v.Base = base
	return err
}

// rangeOf names some commits for a review command.
func rangeOf(findings []verify.Finding) string {
	first, last := findings[0], findings[len(findings)-1]
	if len(first.Parents) == 0 {
		return last.ID.Short()
	}
	return first.Parents[0].Short() + ".." + last.ID.Short()
}

// explainPast words the gaps that hold a failing commit which matters.
func (g *Gate) explainPast(p past, matters func(verify.Finding) bool) ([]Problem, error) {
	const maxExplained = 3
	byID := map[ID]verify.Finding{}
	for _, f := range p.result.Findings {
		byID[f.ID] = f
	}
	problems, explained := []Problem{}, 0
	var others []*verify.Commit
	for _, whole := range p.result.Gaps {
		for _, gap := range partsThat(whole, func(c *verify.Commit) bool { return byID[c.ID].Fails() && matters(byID[c.ID]) }) {
			refusal := explain.Refusal{Verifier: gap.Verifier, History: g.history, Span: gap.Span}
			for _, c := range gap.Span.Commits() {
				refusal.Findings = append(refusal.Findings, byID[c.ID])
				if explained == maxExplained && byID[c.ID].Fails() {
					others = append(others, c)
				}
			}
			if explained == maxExplained {
				continue
			}
			more, err := refusal.Problems()
			if err == nil && isOnLine(gap.Span, p.verifier.Whole()) {
				err = g.offerRevert(more, gap.Span, p.verifier.Whole())
			}
			if err != nil {
				return nil, err
			}
			problems = append(problems, more...)
			explained++
		}
	}
	if len(others) > 0 {
		rest := Problem{Code: ReviewMissing, Summary: "later commits lack an approval too", NeedsOthers: problems[0].NeedsOthers}
		explain.NameCommits(&rest, "not reviewed", others)
		rest.Offer("see each commit's state", "rein log -n 0 "+others[len(others)-1].ID.Short())
		problems = append(problems, rest)
	}
	return problems, nil
}

func isOnLine(part, whole verify.Span) bool {
	for i := range whole.Len() {
		if whole.Part(i, i+1).Last() == part.Part(0, 1).Last() {
			return true
		}
	}
	return false
}

// partsThat returns the runs of a gap's steps that each hold such a commit, and share their rules.
func partsThat(gap verify.Gap, holds func(*verify.Commit) bool) []verify.Gap {
	var parts []verify.Gap
	from := 0
	for to := 1; to <= gap.Span.Len(); to++ {
		step := gap.Part(to-1, to)
		switch last := len(parts) - 1; {
		case !slices.ContainsFunc(step.Span.Commits(), holds):
			from = to
		case from < to-1 && parts[last].Verifier.Rules == step.Verifier.Rules:
			parts[last] = gap.Part(from, to)
		default:
			parts, from = append(parts, step), to-1
		}
	}
	return parts
}
