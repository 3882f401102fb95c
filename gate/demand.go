package gate

import (
	"cmp"
	"slices"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/internal/text"
	"rein/notes"
)

// A demand is how the required checks stand on a verdict's final tree.
type demand struct {
	unmet Unmet
	trees []ID // whose evidence counts
	// Each required need that the change can reach is in one of these. One that is met may be uncompared too.
	met, failed, missing, uncompared []Need
}

// demandChecks adds what the policy's required checks, and the comparisons of tests, say of the final tree.
// Evidence is never carried: it must be on that very tree, apart from the paths of checks.skip.
func (g *Gate) demandChecks(v *Verdict, rules Rules, source, tip ID, human humanReview) error {
	c := rules.Checks
	isAsked := v.Stage == AtMerge || c.BeforeCommit
	if !isAsked || v.Base == v.Tree || (len(c.Require) == 0 && tip == "") {
		return nil
	}
	d, err := g.standing(*v, rules, tip)
	if err != nil {
		return err
	}
	if err := g.demandTests(v, d, human); err != nil {
		return err
	}
	d.unmet.Needs = slices.Concat(d.failed, d.missing, d.uncompared)
	if len(d.unmet.Needs) > 0 {
		v.Problems, v.Unmet = append(v.Problems, g.checksProblem(*v, d, rules, source)), &d.unmet
	}
	return nil
}

// FailedChecks returns the problem with a commit on whose tree a check has failed that its own policy requires, or nil.
// Two changes may pass alone and fail together, which shows only after the second has landed.
func (g *Gate) FailedChecks(commit ID) (*Problem, error) {
	rules, err := g.RulesAt(commit)
	if rules == nil || err != nil || len(rules.Checks.Require) == 0 {
		return nil, history.UnlessBroken(err)
	}
	_, tree, err := g.history.Start(commit)
	if err != nil {
		return nil, err
	}
	v := Verdict{Stage: AtMerge, Base: tree, Tree: tree}
	d, err := g.standing(v, *rules, commit)
	if err != nil || len(d.failed) == 0 {
		return nil, err
	}
	d.missing = nil
	p := g.checksProblem(v, d, *rules, commit)
	return &p, nil
}

func (g *Gate) standing(v Verdict, rules Rules, tip ID) (*demand, error) {
	d := &demand{unmet: Unmet{Checks: rules.Checks, Team: rules.Team, Tip: tip}}
	var err error
	d.trees, err = g.Alike(rules.Checks, v.Tree, tip)
	if err != nil || len(rules.Checks.Require) == 0 {
		return d, err
	}
	c, err := g.Following(rules.Checks, v.Tree)
	if err != nil {
		return nil, err
	}
	d.unmet.Checks = c
	changed, err := g.ChangedIn(c, v.Base, v.Tree)
	if err != nil {
		return nil, err
	}
	ev, err := g.Evidence(v.Stage, rules.Team, d.trees...)
	if v.Stage == AtCommit {
		ev = ev.withExcuses()
	}
	for _, n := range c.Needs(c.Required(), func(Folder) bool { return true }) {
		switch result := ev.Meets(n); {
		case result == notes.Failed:
			d.failed = append(d.failed, n)
		case !changed(n.Project): // it need not run, but must not have failed
		case result == notes.Passed:
			d.met = append(d.met, n)
		default:
			d.missing = append(d.missing, n)
		}
	}
	return d, err
}

func (g *Gate) checksProblem(v Verdict, d *demand, rules Rules, source ID) Problem {
	c := d.unmet.Checks
	var options string
	// Left to itself, rein gate goes by the tree's own policy.
	own, _ := g.RulesAt(v.Tree)
	if own == nil || !own.Checks.SameFile(c) {
		options += " --policy " + source.Short()
	}
	if len(c.Subprojects) > 0 || len(d.uncompared) > 0 {
		options += " --since " + v.Base.Short()
	}
	p := Problem{Code: ChecksMissing, Summary: "the required checks have not passed on this tree"}
	if len(d.failed) > 0 {
		p.Code, p.Summary = ChecksFailed, "a required check failed on this tree"
		if len(c.Subprojects) > 0 {
			options += " --force"
		}
	} else if len(d.missing) == 0 {
		p.Summary = "the change touches tests, and they have not been compared with its base's"
	}
	p.Offer("with that tree's files in place, run", "rein gate"+options)
	p.Offer("or in a checkout of it", "rein gate --rev "+cmp.Or(d.unmet.Tip, v.Tree).Short()+options)
	list := func(label string, needs []Need) {
		names := make([]string, len(needs))
		for i, n := range needs {
			names[i] = n.String()
		}
		if len(names) > 0 {
			p.Add(label, text.Some(names, explain.MaxListed))
		}
	}
	list("failed", d.failed)
	list("no evidence for", d.missing)
	list("not compared", d.uncompared)
	if v.Stage == AtMerge {
		p.Details = append(p.Details, g.whyUncounted(rules, v.Tree, slices.Concat(d.failed, d.missing))...)
	}
	return p
}

// withoutDropped returns the rules less the required checks that the tree's own policy drops, if their only
// owner has never shared them. Else a requirement that cannot be met here could never be taken back.
func (g *Gate) withoutDropped(rules Rules, tree ID, isShared func() bool) Rules {
	if len(rules.Checks.Require) == 0 || rules.People() != 1 {
		return rules
	}
	own, err := g.RulesAt(tree)
	if own != nil && err == nil && !own.Checks.SameFile(rules.Checks) && !isShared() {
		rules.Checks = own.Checks
	}
	return rules
}

// isOnRemote reports whether the protected branch of a remote has these settings for checks.
func (g *Gate) isOnRemote(c Checks) bool {
	refs, err := g.repo.Refs("refs/remotes/")
	for _, ref := range refs {
		if theirs, _ := g.RulesAt(ref.ID); theirs != nil && theirs.Checks.SameFile(c) {
			return true
		}
	}
	return err != nil
}

// whyUncounted explains runs that are there and do not count.
func (g *Gate) whyUncounted(rules Rules, tree ID, needs []Need) []Detail {
	entries, _ := g.evidence.Read(tree)
	for _, e := range entries {
		if e.State != notes.Valid || e.Kind != notes.Check || e.Run.Result == notes.Failed ||
			!slices.ContainsFunc(needs, func(n Need) bool { return string(n.Slot) == e.Run.Slot && string(n.Project) == e.Run.Project }) {
			continue
		}
		switch {
		case rules.Member(e.Key, notes.Auto) == nil:
			why := "a run by " + e.By + ", whose key is not listed; CI can use: rein verify --run-checks"
			return []Detail{{Label: "not counted", Text: why}}
		case e.Run.Result == notes.Empty:
			return []Detail{{Label: "not counted", Text: e.Run.Command + ", which executed no test"}}
		case e.Run.Configured || e.Run.Setup != "":
			return []Detail{{Label: "not counted", Text: e.Run.Command + ", as it is not what the target's policy sets"}}
		}
	}
	return nil
}
