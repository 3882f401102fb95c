package gate

import (
	"slices"

	"rein/detect"
	"rein/gate/explain"
	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// An OpenCriterion is a command of an agent's definition of done that is not known to pass.
type OpenCriterion struct {
	Digest string
	Task   *notes.Task // nil for uncommitted work
	// Failure is its latest run. It is nil if the command has never been run.
	Failure *notes.Run
	// isKnown is set if a person approved the work while they were told of the failure.
	isKnown bool
}

// openCriteria goes back through the commits. For each definition it takes the criteria of the last commit
// that an agent made under it, and for each criterion the latest run.
func (g *Gate) openCriteria(team Team, commits []git.Commit, findings []verify.Finding) (open []OpenCriterion, err error) {
	trees, err := g.treesAsMade(commits, findings)
	if err != nil {
		return nil, err
	}
	told, isSeen := map[string]bool{}, map[string]bool{}
	for i, tree := range trees {
		links, err := g.counted(AtMerge, team, tree, notes.Link)
		if err != nil {
			return nil, err
		}
		for _, e := range slices.Backward(links) {
			if e.Task.Agent == "" || isSeen[e.Task.Name] {
				continue
			}
			isSeen[e.Task.Name] = true
			if err := g.readTold(team, trees[:i+1], told); err != nil {
				return nil, err
			}
			for _, digest := range e.Task.Criteria {
				open = append(open, OpenCriterion{Digest: digest, Task: e.Task, isKnown: told[digest]})
			}
		}
	}
	if len(open) == 0 {
		return nil, nil
	}
	evidence, err := g.Evidence(AtMerge, team, trees...)
	latest := evidence.ByCriterion()
	for i := range open {
		open[i].Failure = latest[open[i].Digest]
	}
	return slices.DeleteFunc(open, func(c OpenCriterion) bool { return c.Failure != nil && c.Failure.Result == notes.Passed }), err
}

// TreesOf returns the trees of a change's commits, newest first, with those that they had before a rebase or a squash.
func (g *Gate) TreesOf(c Change) ([]ID, error) { return g.treesAsMade(c.Committed(), nil) }

// treesAsMade returns the commits' trees, newest first, each followed by those that it had before a rebase or a squash.
// Its message may name those, and so do the approvals that carry over to it.
func (g *Gate) treesAsMade(commits []git.Commit, findings []verify.Finding) (trees []ID, err error) {
	if has, err := g.repo.Resolve(string(notes.Evidence)); has == "" || err != nil {
		return nil, err
	}
	earlier, err := g.history.TreesAsCommitted(commits)
	if err != nil {
		return nil, err
	}
	reviews := make(map[ID][]verify.Review, len(findings))
	for _, f := range findings {
		reviews[f.ID] = f.Reviews
	}
	isListed := map[ID]bool{}
	list := func(tree ID) {
		if !isListed[tree] {
			trees, isListed[tree] = append(trees, tree), true
		}
	}
	for i, c := range slices.Backward(commits) {
		list(c.Tree)
		for _, tree := range slices.Backward(earlier[i]) {
			list(tree)
		}
		newestFirst := func(a, b verify.Review) int { return b.Time.Compare(a.Time) }
		for _, review := range slices.SortedFunc(slices.Values(reviews[c.ID]), newestFirst) {
			list(review.Tree)
		}
	}
	return trees, g.evidence.Load(trees...)
}

// readTold adds the criteria that a listed person, approving one of the trees by hand, knew to fail.
func (g *Gate) readTold(team Team, trees []ID, told map[string]bool) error {
	for _, tree := range trees {
		entries, err := g.reviews.Read(tree)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if e.State == notes.Valid && policy.PersonsWord.Takes(e.Kind) && e.ByHand() && team.Reviewer(e) != nil {
				for _, digest := range e.Unmet {
					told[digest] = true
				}
			}
		}
	}
	return nil
}

// FailingCriteria returns the criteria that a person who approves the change must be told of.
func (g *Gate) FailingCriteria(c Change, team Team) (failing []OpenCriterion, err error) {
	findings, err := g.findingsIn(c)
	if err != nil {
		return nil, err
	}
	if failing, err = g.openCriteria(team, c.Committed(), findings); err != nil {
		return nil, err
	}
	failing = slices.DeleteFunc(failing, func(c OpenCriterion) bool { return c.Failure == nil })
	if c.Tip != "" {
		return failing, nil
	}
	evidence, err := g.Evidence(AtCommit, team, c.Tree)
	for _, e := range evidence {
		if e.Run.Slot == string(detect.Criterion) && e.Run.Result != notes.Passed {
			failing = append(failing, OpenCriterion{Digest: notes.CriterionDigest(e.Run.Command), Failure: e.Run})
		}
	}
	return failing, err
}

// findingsIn returns how a merge would find a committed change.
func (g *Gate) findingsIn(c Change) ([]verify.Finding, error) {
	if hasPolicy, err := g.history.HasPolicy(c.Target()); err != nil || !hasPolicy || c.Tip == "" || len(c.Commits()) == 0 {
		return nil, err
	}
	l, err := g.Landing(AtMerge, c)
	if err != nil {
		return nil, err
	}
	_, result, err := g.ask(l)
	return result.Findings, err
}

// demandCriteria stops an agent's work while a criterion fails, unless a person has approved it knowing
// that. A criterion that has never been run stops only what no person has approved.
func (g *Gate) demandCriteria(v *Verdict, team Team, commits []git.Commit, findings []verify.Finding, human humanReview) error {
	open, err := g.openCriteria(team, commits, findings)
	if err != nil || len(open) == 0 {
		return err
	}
	isGiven, err := human.isGiven()
	open = slices.DeleteFunc(open, func(c OpenCriterion) bool { return c.isKnown || (c.Failure == nil && isGiven) })
	if err != nil || len(open) == 0 {
		return err
	}
	p := Problem{Code: DoDUnmet, Summary: "the agent's work does not meet its definition of done", NeedsPerson: true}
	p.Add("definition", open[0].Task.Title)
	unrun := 0
	for _, c := range open {
		if c.Failure == nil {
			unrun++
		} else if len(p.Details) <= explain.MaxListed {
			p.Add("fails", c.Failure.Command)
		}
	}
	if unrun > 0 {
		p.Add("never run", text.Count(unrun, "command"))
	}
	p.Offer("finish the work, then", "rein dod use "+text.Shell(open[0].Task.Name)+" && rein dod check")
	p.Offer("or a person approves it as it is", "rein review approve "+human.change())
	v.Problems = append(v.Problems, p)
	return nil
}
