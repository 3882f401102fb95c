package gate

import (
	"errors"
	"slices"
	"strings"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/verify"
	"rein/notes"
)

// Check judges a change at a stage.
func (g *Gate) Check(stage Stage, c Change) (Verdict, error) {
	hasPolicy, err := g.history.HasPolicy(c.Target())
	if err != nil {
		return Verdict{}, err
	}
	if c.Tip != "" && len(c.Commits()) > 0 && (stage == AtMerge || !hasPolicy) {
		v, err := g.RangeOnto(stage, c.Onto(), c.Target(), c.Tip)
		if !errors.Is(err, ErrNoPolicy) {
			return v, err
		}
	}
	l, err := g.Landing(stage, c)
	if err != nil {
		return Verdict{}, err
	}
	v, err := g.decide(l)
	if err != nil || v.Reviewed() || stage != AtCommit || c.Tip != "" || len(l.Commits) < 2 {
		return v, err
	}
	return g.checkUnshared(l)
}

// checkUnshared judges a merge without the commits that a remote already has.
func (g *Gate) checkUnshared(l history.Landing) (Verdict, error) {
	refs, err := g.repo.Refs(history.Remotes)
	if err != nil {
		return Verdict{}, err
	}
	merge := l.Commits[len(l.Commits)-1]
	exempt := []ID{l.Target}
	for _, ref := range refs {
		exempt = append(exempt, ref.ID)
	}
	if l.Commits, err = g.history.Added(merge.Parents[1:], exempt); err != nil {
		return Verdict{}, err
	}
	l.Commits = append(l.Commits, merge)
	return g.decide(l)
}

// Preview returns the merge stage's verdict on a pending commit's own work.
func (g *Gate) Preview(c Change) (Verdict, error) {
	l, err := g.Landing(AtMerge, c)
	if err != nil {
		return Verdict{}, err
	}
	l.Commits, l.Target = l.Commits[len(l.Commits)-1:], l.Onto.Tip
	// A tree that was approved as it stands is new work, and no replay of a colleague's review.
	entries, err := g.history.Note(c.Tree)
	if err != nil {
		return Verdict{}, err
	}
	if slices.ContainsFunc(entries, func(e *notes.Entry) bool { return e.Kind == notes.Approve && e.Base == c.Base }) {
		l.Effort = verify.NoSearch
	}
	return g.decide(l)
}

// propose judges what tip adds to the exempt commits, as one landing. It takes the rules
// from the landing's source or, if there are none to be had, from the commits themselves.
func (g *Gate) propose(l history.Landing, tip ID, exempt ...ID) (Verdict, error) {
	source, err := g.sourceFor(l)
	if err != nil {
		return Verdict{}, err
	}
	if source == "" {
		return g.sinceAdoption(l, tip, exempt)
	}
	l.Source = source
	if l.Commits, err = g.added(tip, exempt); err != nil {
		return Verdict{}, err
	}
	return g.decide(l)
}

// decide gives the verdict on a landing.
func (g *Gate) decide(l history.Landing) (Verdict, error) {
	rules, err := g.history.RulesOf(l)
	if err != nil {
		return Verdict{}, err
	}
	v := explain.NewVerdict(l.Stage, rules)
	if len(l.Commits) == 0 {
		return v, nil
	}
	verifier, result, err := g.ask(l)
	if err != nil {
		return Verdict{}, err
	}
	whole := verifier.Whole()
	v.Base, v.Tree = whole.From, whole.To
	if v.Needs != "" {
		for _, f := range result.Findings {
			v.Commits = append(v.Commits, explain.FindingOf(f))
		}
	}
	if len(result.Gaps) > 0 {
		refusal := explain.Refusal{Verifier: result.Gaps[0].Verifier, History: g.history, Span: whole, Findings: result.Findings}
		if refusal.Onto, err = g.nameFor(l); err != nil {
			return Verdict{}, err
		}
		if v.Problems, err = refusal.Problems(); err != nil {
			return Verdict{}, err
		}
	}
	err = g.demandWork(&v, l, verifier, result.Findings)
	return v, err
}

// demandWork adds what a landing needs beside its review: the checks, and the criteria of an agent's work.
func (g *Gate) demandWork(v *Verdict, l history.Landing, verifier *verify.Verifier, findings []verify.Finding) error {
	whole, rules := verifier.Whole(), *verifier.Rules
	human := g.proposedReview(l, verifier)
	if l.Stage == AtCommit && rules.Checks.BeforeCommit {
		rules = g.withoutDropped(rules, v.Tree, func() bool { return g.isOnRemote(rules.Checks) })
	}
	tip := whole.Last().ID
	if err := g.demandChecks(v, rules, l.Source, tip, human); err != nil || l.Stage != AtMerge || tip == "" {
		return err
	}
	return g.demandCriteria(v, rules.Team, l.Commits, findings, human)
}

func (g *Gate) ask(l history.Landing) (*verify.Verifier, verify.Result, error) {
	verifier, err := g.history.Verifier(l)
	if err != nil {
		return nil, verify.Result{}, err
	}
	result, err := verifier.Decide()
	if err == nil && g.observe != nil {
		err = g.observe(l, verifier, result)
	}
	return verifier, result, err
}

// nameFor returns how a reviewer's command must name a landing's branch, or "" where
// the ids of its commits will do.
func (g *Gate) nameFor(l history.Landing) (string, error) {
	tip := l.Commits[len(l.Commits)-1].ID
	if l.Stage != AtMerge || l.Kind != verify.Proposed || tip == "" || l.Onto.Tip == "" {
		return "", nil
	}
	holder, err := g.history.Holder(tip)
	switch {
	case err != nil, holder.Name == l.Onto.Name, holder.Name == "" && l.Onto.IsDefault:
		return "", err
	case strings.HasPrefix(l.Onto.Ref, history.Heads) && g.repo.WorkTree == "":
		return "origin/" + l.Onto.Name, nil // the command is for a clone of this server
	default:
		return l.Onto.Short(), nil
	}
}
