package cli

import (
	"cmp"
	"slices"

	"rein/gate"
	"rein/internal/text"
	"rein/project/approval"
	"rein/project/checker"
)

// adopt stages and approves rein's own files, and nothing else that is staged.
func (s *session) adopt(r *initReport) error {
	files := slices.Concat([]string{gate.PolicyFile, gate.SignersFile}, r.Hooks.Own, s.ownSettings(r))
	if err := s.repo.Stage(files...); err != nil {
		return err
	}
	head, err := s.repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	tree, err := s.repo.TreeWith(cmp.Or(head, s.repo.EmptyTree), files...)
	if err != nil {
		return err
	}
	c, err := s.gate.Pending(tree)
	if err != nil {
		return err
	}
	rules, err := s.gate.RulesFor(c)
	if err != nil {
		return err
	}
	r.Listed = s.user.Member(rules.Team) != nil
	if agent := s.user.Agent(); agent != nil {
		r.Next = append(r.Next, gate.Fix{Label: "a person approves it, outside " + agent.String(), Command: "rein review approve " + c.Name})
	} else if err := approval.SignUnasked(s.project, c, "rein init"); err != nil {
		return err
	}
	checksDue := len(rules.Checks.Require) > 0
	if checksDue && rules.Checks.BeforeCommit {
		r.Next = append(r.Next, gate.Fix{Label: "run the checks", Command: "rein gate --rev " + c.Name})
	}
	commit := `git commit -m "Add rein"`
	if staged, _ := s.repo.StagedTree(); staged != tree {
		commit += pathspecs(files)
	}
	r.Next = append(r.Next, gate.Fix{Label: "commit it", Command: commit})
	if checksDue && !rules.Checks.BeforeCommit {
		r.Next = append(r.Next, gate.Fix{Label: "before a merge, pass " + join(rules.Checks.Required()), Command: "rein gate"})
	}
	if plan, err := checker.SurveyProject(s.project); err == nil && len(plan.Candidates()) > 0 {
		r.Next = append(r.Next, gate.Fix{Label: "to check " + text.Some(plan.Candidates(), 3) + ", see", Command: "rein detect"})
	}
	r.askToCommit(slices.DeleteFunc(s.toCommit(r), func(file string) bool { return slices.Contains(files, file) }))
	return nil
}

// join readies a clone of a repository that has a policy.
func (s *session) join(r *initReport, rules gate.Rules) {
	s.warnOf(s.gate.Fetch(rules.Policy))
	r.askToCommit(s.toCommit(r))
	if r.Listed = s.user.Member(rules.Team) != nil; r.Listed {
		return
	}
	email, err := s.user.Email()
	if err != nil {
		email = "EMAIL"
	}
	r.Next = append(r.Next,
		gate.Fix{Label: "to join, send a member the output of", Command: "rein trust key"},
		gate.Fix{Label: "they run this, and commit it", Command: "rein trust add " + text.Shell(email) + " KEY"})
}

func (s *session) toCommit(r *initReport) []string {
	return slices.Concat(r.Hooks.Edited, s.committable(r.agentFiles()...))
}
