package gate

import (
	"slices"

	"rein/notes"
)

// Evidence is the runs on one tree that count, less those superseded.
type Evidence []*notes.Entry

// Evidence returns the runs on a tree that were signed by a listed key or, at the commit
// stage, by the user's own. Further trees supply the commands that those before them lack.
func (g *Gate) Evidence(stage Stage, team Team, trees ...ID) (all Evidence, err error) {
	for _, tree := range trees {
		runs, err := g.counted(stage, team, tree, notes.Check)
		if err != nil {
			return nil, err
		}
		nearer := all
		all = append(all, slices.DeleteFunc(runs, func(e *notes.Entry) bool { return nearer.Of(e.Run) != nil })...)
	}
	return all, nil
}

// counted returns a tree's records of one kind that count. A damaged line may have been
// a failure, so until a later record supersedes it, it voids the others.
func (g *Gate) counted(stage Stage, team Team, tree ID, kind notes.Kind) ([]*notes.Entry, error) {
	entries, err := g.evidence.Read(tree)
	var runs []*notes.Entry
	superseded := map[string]bool{}
	for _, e := range entries {
		counts := e.State == notes.Valid && e.Kind == kind && e.Namespace == notes.Auto &&
			(team.Member(e.Key, notes.Auto) != nil || (stage == AtCommit && g.isLocal(e.Key)))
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

// Counts adds up the tests of a need's commands, or returns nil if none was counted.
func (ev Evidence) Counts(n Need) (sum *notes.Tests) {
	for _, e := range ev {
		r := e.Run
		if r.Slot == string(n.Slot) && r.Project == string(n.Project) && ev.Of(r) == e {
			sum = sum.Plus(r.Tests)
		}
	}
	return sum
}

// ByCriterion returns the run that stands for each command at the top, by the digest that a link gives its criterion.
func (ev Evidence) ByCriterion() map[string]*notes.Run {
	runs := map[string]*notes.Run{}
	for _, e := range ev {
		if digest := notes.CriterionDigest(e.Run.Command); e.Run.Dir == "." && runs[digest] == nil {
			runs[digest] = ev.Of(e.Run).Run
		}
	}
	return runs
}

// withExcuses takes a failure that need not stop a commit for a pass.
func (ev Evidence) withExcuses() Evidence {
	ev = slices.Clone(ev)
	for i, e := range ev {
		if e.Run.Excuse != "" {
			entry, run := *e, *e.Run
			run.Result, entry.Run = notes.Passed, &run
			ev[i] = &entry
		}
	}
	return ev
}
