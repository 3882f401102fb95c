package doctor

import (
	"cmp"
	"errors"
	"slices"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/project/checker"
)

func examineChecks(p *project.Project, d *findings, rules *gate.Rules) error {
	plan, err := checker.SurveyProject(p)
	if bad, ok := errors.AsType[*detect.ManifestError](err); ok {
		d.problem("checks", bad.Error(), "edit "+text.Shell(bad.File))
		return nil
	} else if _, ok := errors.AsType[*gate.ConfigError](err); ok {
		if !slices.ContainsFunc(*d, func(one Finding) bool { return one.Text == err.Error() }) {
			d.problem("checks", err.Error(), fixOf(err))
		}
		return nil
	} else if err != nil {
		return err
	}
	probe, err := plan.Probe(p, nil)
	if err != nil {
		return err
	}
	settings := plan.Settings
	for _, gap := range probe.Gaps {
		if len(settings.Require) > 0 || len(plan.Candidates()) > 1 {
			d.problem("checks", gap.Summary, gap.Details[0].Label+": "+gap.Details[0].Text)
		} else {
			d.fine("checks", gap.Summary+", and none is required")
		}
	}
	if warning := plan.Unchecked.Warning(); warning != "" {
		d.fine("checks", warning)
	}
	if len(probe.Results) > 0 && len(settings.Require) == 0 {
		d.fine("checks", "none is required, so a merge waits for none; see checks.require")
	}
	var team gate.Team
	if rules != nil {
		team = rules.Team
	}
	trees, err := recentTrees(p)
	for _, r := range probe.Results {
		last, where, lookup := lastRun(p, r.Job, team, trees)
		err = errors.Join(err, lookup)
		again := "rein gate --only " + string(r.Slot)
		switch {
		case r.Missing != "":
			d.problem(r.Name(), r.Run+": "+r.Missing+" is not installed", cmp.Or(r.Install, "install "+r.Missing))
		case last == nil:
			d.fine(r.Name(), r.Run+": has not run lately")
		case last.Run.Result == notes.Failed && where != asTheyAre:
			d.fine(r.Name(), r.Run+": failed "+where+", and has not run since")
		case last.Run.Result == notes.Failed:
			d.problem(r.Name(), r.Run+": failed "+where, "mend it, then run: "+again)
		case last.Run.Result == notes.Empty:
			d.fine(r.Name(), r.Run+": executed no test "+where)
		case last.Run.Tests != nil:
			d.fine(r.Name(), r.Run+": passed "+where+", "+text.Count(last.Run.Tests.Passed, "test"))
		default:
			d.fine(r.Name(), r.Run+": passed "+where)
		}
	}
	return err
}

const asTheyAre = "on the files as they are"

// A recentTree is a place where a check may have last run.
type recentTree struct {
	id    git.ID
	where string
}

// recentTrees lists the files as they are, then the trees last checked in this
// clone or another, newest first.
func recentTrees(p *project.Project) ([]recentTree, error) {
	var trees []recentTree
	if subject, err := (checker.Checker{Project: p}).WorkTree(); err == nil {
		trees = append(trees, recentTree{subject.Tree, asTheyAre})
	}
	recent, err := p.Gate.Runs().Recent(100)
	for _, id := range recent {
		trees = append(trees, recentTree{id, "on the earlier tree " + id.Short()})
	}
	return trees, err
}

func lastRun(p *project.Project, job checks.Job, team gate.Team, trees []recentTree) (*notes.Entry, string, error) {
	for _, tree := range trees {
		ev, err := p.Gate.Evidence(gate.AtCommit, team, tree.id)
		if e := job.In(ev); e != nil || err != nil {
			return e, tree.where, err
		}
	}
	return nil, "", nil
}
