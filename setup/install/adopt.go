package install

import (
	"cmp"
	"slices"

	"rein/gate"
	"rein/internal/text"
	"rein/project"
	"rein/project/approval"
	"rein/project/checker"
)

// adopt stages and approves rein's own files, and nothing else that is staged.
func adopt(p *project.Project, r *Report) error {
	files := slices.Concat([]string{gate.PolicyFile, gate.SignersFile}, r.Hooks.Own, ownSettings(p, r))
	files = append(files, committable(p, slices.Clone(r.CI.Written)...)...)
	if err := p.Repo.Stage(files...); err != nil {
		return err
	}
	head, err := p.Repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	tree, err := p.Repo.TreeWith(cmp.Or(head, p.Repo.EmptyTree), files...)
	if err != nil {
		return err
	}
	c, err := p.Gate.Pending(tree)
	if err != nil {
		return err
	}
	rules, err := p.Gate.RulesFor(c)
	if err != nil {
		return err
	}
	r.Listed = p.User.Member(rules.Team) != nil
	if agent := p.User.Agent(); agent != nil {
		label := "a person approves it, outside " + agent.String()
		r.Next = append(r.Next, gate.Fix{Label: label, Command: "rein review approve " + c.Name})
	} else if err := approval.SignUnasked(p, c, "rein init"); err != nil {
		return err
	}
	checksDue := len(rules.Checks.Require) > 0
	if checksDue && rules.Checks.BeforeCommit {
		r.Next = append(r.Next, gate.Fix{Label: "run the checks", Command: "rein gate --rev " + c.Name})
	}
	commit := `git commit -m "Add rein"`
	if staged, _ := p.Repo.StagedTree(); staged != tree {
		commit += pathspecs(files)
	}
	r.Next = append(r.Next, gate.Fix{Label: "commit it", Command: commit})
	if checksDue && !rules.Checks.BeforeCommit {
		r.Next = append(r.Next, gate.Fix{Label: "before a merge, pass " + text.Join(rules.Checks.Required()), Command: "rein gate"})
	}
	plan, err := checker.SurveyProject(p)
	if err == nil && !checksDue && len(plan.Jobs) > 0 {
		r.Next = append(r.Next, gate.Fix{Label: "no check is required yet; try them with", Command: "rein gate"})
	}
	if err == nil && len(plan.Unchecked.Names()) > 0 {
		r.Next = append(r.Next, gate.Fix{Label: "to check " + text.Some(plan.Unchecked.Names(), 3) + ", see", Command: "rein detect"})
	}
	r.askToCommit(slices.DeleteFunc(toCommit(p, r), func(file string) bool { return slices.Contains(files, file) }))
	return nil
}

// join readies a clone of a repository that has a policy.
func join(p *project.Project, r *Report, rules gate.Rules) {
	r.Unfetched = p.Gate.Fetch(rules.Policy)
	r.askToCommit(toCommit(p, r))
	r.Listed = p.User.Member(rules.Team) != nil
	if !r.Listed {
		r.Next = append(r.Next, gate.Fix{Label: "to join", Command: "rein trust join"})
	}
}

func toCommit(p *project.Project, r *Report) []string {
	return slices.Concat(r.Hooks.Edited, committable(p, slices.Concat(r.AgentFiles(), r.CI.Files())...))
}
