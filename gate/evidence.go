package gate

import (
	"cmp"
	"maps"
	"slices"

	"rein/gate/explain"
	"rein/internal/text"
	"rein/notes"
)

// Evidence is the runs on one tree that count, less those superseded.
type Evidence []*notes.Entry

// Evidence returns the runs on a tree that were signed by a listed key or, at
// the commit stage, by the user's own. A damaged line may have been a failure,
// so until a later run supersedes it, it voids the others.
func (g *Gate) Evidence(stage Stage, team Team, tree ID) (Evidence, error) {
	entries, err := g.evidence.Read(tree)
	var runs Evidence
	superseded := map[string]bool{}
	for _, e := range entries {
		counts := e.State == notes.Valid && e.Kind == notes.Check && e.Namespace == notes.Auto &&
			(team.Member(e.Key, notes.Auto) != nil || stage == AtCommit && g.isLocal(e.Key))
		if counts {
			runs = append(runs, e)
			for _, id := range e.Supersedes {
				superseded[id] = true
			}
		}
	}
	for _, damaged := range Damaged(entries) {
		runs = slices.DeleteFunc(runs, func(e *notes.Entry) bool { return !slices.Contains(e.Supersedes, damaged) })
	}
	return slices.DeleteFunc(runs, func(e *notes.Entry) bool { return len(superseded) > 0 && superseded[e.ID()] }), err
}

// Damaged returns the IDs of the damaged entries.
func Damaged(entries []*notes.Entry) []string {
	var ids []string
	for _, e := range entries {
		if e.State == notes.Damaged {
			ids = append(ids, e.ID())
		}
	}
	return ids
}

// Of returns the run that stands for a command, or nil. Where two machines
// disagree, it is the failure.
func (ev Evidence) Of(run *notes.Run) *notes.Entry {
	var found *notes.Entry
	for _, e := range ev {
		if e.Run.Same(run) && (found == nil || found.Run.Result != notes.Failed) {
			found = e
		}
	}
	return found
}

// Meets returns notes.Passed if every command of the need has passed, and
// notes.Failed if one failed. Anything else means that it is still open.
//
// A policy's command must be the one that ran. Where the policy leaves the
// command to detection, no configured one will do, since the change itself may
// have configured it.
func (ev Evidence) Meets(n Need) notes.Result {
	ran := map[[2]string]bool{}
	result, wanted := notes.Empty, 1
	for _, e := range ev {
		r := e.Run
		if r.Slot != string(n.Slot) || r.Project != string(n.Project) || r.Setup != n.Setup ||
			r.Configured != (n.Command != "") || r.Configured && r.Command != n.Command {
			continue
		}
		if ev.Of(r).Run.Result == notes.Failed {
			return notes.Failed
		}
		if ran[[2]string{r.Dir, r.Command}], wanted = true, max(wanted, r.Of); r.Result == notes.Passed {
			result = notes.Passed
		}
	}
	if len(ran) < wanted {
		return ""
	}
	return result
}

// ChangedIn returns whether a folder differs between two trees.
func (g *Gate) ChangedIn(c Checks, from, to ID) (func(Folder) bool, error) {
	changed := map[Folder]bool{".": from != to}
	for _, f := range c.Subprojects {
		if f == "." {
			continue
		}
		before, err := g.repo.Resolve(string(from) + ":" + string(f))
		if err != nil {
			return nil, err
		}
		after, err := g.repo.Resolve(string(to) + ":" + string(f))
		if err != nil {
			return nil, err
		}
		if before == "" && after == "" {
			// Only the change that takes it off the list gets past a missing folder.
			if own, err := g.RulesAt(to); own == nil || err != nil || slices.Contains(own.Checks.Subprojects, f) {
				return nil, cmp.Or(err, c.NoSuchFolder(f))
			}
		}
		// A subproject that is gone has nothing left to check.
		changed[f] = before != after && after != ""
	}
	return func(f Folder) bool { return changed[f] }, nil
}

// Following returns the checks as they apply to a tree. Where one of the subprojects is
// gone, it may have been moved, so those that the tree's own policy adds count too.
func (g *Gate) Following(c Checks, tree ID) (Checks, error) {
	for _, f := range c.Subprojects {
		if id, err := g.repo.Resolve(string(tree) + ":" + string(f)); err != nil {
			return c, err
		} else if id != "" || f == "." {
			continue
		}
		own, err := g.RulesAt(tree)
		if own == nil || err != nil {
			return c, err
		}
		in := map[string]Commands{}
		maps.Copy(in, c.In)
		for _, added := range own.Checks.Subprojects {
			if !slices.Contains(c.Subprojects, added) {
				c.Subprojects, in[string(added)] = append(slices.Clip(c.Subprojects), added), own.Checks.Of(added)
			}
		}
		c.In = in
		break
	}
	return c, nil
}

// demandChecks adds what the policy's required checks say of the final tree.
// Evidence is never carried: it must be on that very tree.
func (g *Gate) demandChecks(v *Verdict, rules Rules, source, tip ID) error {
	c := rules.Checks
	if len(c.Require) == 0 || v.Stage == AtCommit && !c.BeforeCommit || v.Base == v.Tree {
		return nil
	}
	c, err := g.Following(c, v.Tree)
	if err != nil {
		return err
	}
	changed, err := g.ChangedIn(c, v.Base, v.Tree)
	if err != nil {
		return err
	}
	ev, err := g.Evidence(v.Stage, rules.Team, v.Tree)
	if err != nil {
		return err
	}
	var failed, missing []string
	unmet := Unmet{Checks: c, Team: rules.Team, Tip: tip}
	for _, n := range c.Needs(c.Required(), func(Folder) bool { return true }) {
		switch result := ev.Meets(n); {
		case result == notes.Passed, result != notes.Failed && !changed(n.Project):
			continue // a subproject that did not change need not run, but must not have failed
		case result == notes.Failed:
			failed = append(failed, n.String())
		default:
			missing = append(missing, n.String())
		}
		unmet.Needs = append(unmet.Needs, n)
	}
	if len(unmet.Needs) == 0 {
		return nil
	}
	var options string
	// Left to itself, rein gate goes by the tree's own policy.
	own, _ := g.RulesAt(v.Tree)
	if own == nil || !own.Checks.SameFile(c) {
		options += " --policy " + source.Short()
	}
	if len(c.Subprojects) > 0 {
		options += " --since " + v.Base.Short()
	}
	p := Problem{Code: ChecksMissing, Summary: "the required checks have not passed on this tree", Fixes: []Fix{
		{Label: "with that tree's files in place, run", Command: "rein gate" + options},
		{Label: "or in a checkout of it", Command: "rein gate --rev " + cmp.Or(tip, v.Tree).Short() + options},
	}}
	if len(failed) > 0 {
		p.Code, p.Summary = ChecksFailed, "a required check failed on this tree"
		if len(c.Subprojects) > 0 {
			p.Fixes[0].Command, p.Fixes[1].Command = p.Fixes[0].Command+" --force", p.Fixes[1].Command+" --force"
		}
		p.Details = append(p.Details, Detail{Label: "failed", Text: text.Some(failed, explain.MaxListed)})
	}
	if len(missing) > 0 {
		p.Details = append(p.Details, Detail{Label: "no evidence for", Text: text.Some(missing, explain.MaxListed)})
	}
	if v.Stage == AtMerge {
		p.Details = append(p.Details, g.whyUncounted(rules, v.Tree, unmet.Needs)...)
	}
	v.Problems, v.Unmet = append(v.Problems, p), &unmet
	return nil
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
			return []Detail{{Label: "not counted", Text: "a run by " + e.By + ", whose key is not listed; CI can use: rein verify --run-checks"}}
		case e.Run.Result == notes.Empty:
			return []Detail{{Label: "not counted", Text: e.Run.Command + ", which executed no test"}}
		case e.Run.Configured || e.Run.Setup != "":
			return []Detail{{Label: "not counted", Text: e.Run.Command + ", as it is not what the target's policy sets"}}
		}
	}
	return nil
}
