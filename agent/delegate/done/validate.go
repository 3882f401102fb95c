package done

import (
	"cmp"
	"path/filepath"
	"slices"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// proveValidated asks the records for an approval of the whole work, and for the
// required checks on its final tree. It asks even where the policy only reports.
func (s *site) proveValidated(archive *Archive) error {
	tip := s.facts.Commit
	start, err := s.start(archive)
	if err != nil {
		return err
	}
	v, err := s.Gate.Range(gate.AtCommit, start, tip)
	if err != nil {
		return err
	}
	s.started = start
	if v = v.Checked(); v.Base != v.Tree {
		if v.Needs == "" {
			if v.Problems, err = s.unapproved(start, tip); err != nil {
				return err
			}
		}
		unchecked, err := s.unchecked(v)
		if v.Problems = append(v.Problems, unchecked...); err != nil {
			return err
		}
	}
	for _, p := range s.ForUser(v).Problems {
		s.block(p)
	}
	s.facts.Validated = v.OK()
	return nil
}

// unapproved stands in for the verdict where commits need no review.
func (s *site) unapproved(start, tip git.ID) ([]gate.Problem, error) {
	p := problem(gate.ReviewMissing, "no approval covers the work", "approve it", "rein review approve "+cmp.Or(start, s.Repo.EmptyTree).Short()+".."+tip.Short())
	work, err := s.Gate.Between(start, tip)
	if err == nil {
		p.Commits, err = s.Gate.Unapproved(work)
	}
	if len(p.Commits) == 0 {
		return nil, err
	}
	return []gate.Problem{p}, err
}

// unchecked goes by the policy that the work was built on, which it cannot loosen.
func (s *site) unchecked(v gate.Verdict) ([]gate.Problem, error) {
	rules, command := s.rules, "rein gate --rev "+s.facts.Commit.Short()
	if then, err := s.Gate.RulesAt(v.Base); err != nil {
		return nil, err
	} else if then != nil {
		rules, command = *then, command+" --policy "+v.Base.Short()
	}
	if len(rules.Checks.Subprojects) > 0 {
		command += " --since " + v.Base.Short()
	}
	checks, err := s.Gate.Following(rules.Checks, v.Tree)
	if err != nil {
		return nil, err
	}
	changed, err := s.Gate.ChangedIn(checks, v.Base, v.Tree)
	if err != nil {
		return nil, err
	}
	evidence, err := s.Gate.Evidence(gate.AtCommit, rules.Team, v.Tree)
	code, unmet := gate.ChecksMissing, []string{}
	for _, need := range checks.Needs(checks.Required(), changed) {
		result := evidence.Meets(need)
		if result == notes.Failed {
			code = gate.ChecksFailed
		}
		if result != notes.Passed {
			unmet = append(unmet, need.String())
		}
	}
	if len(unmet) == 0 {
		return nil, err
	}
	return []gate.Problem{problem(code, "required checks have not passed on the work's final tree: "+text.Some(unmet, 5), "run them", command)}, err
}

// start returns a commit that holds what the work was built on, and none of the
// work. Where nothing tells, it is "", and all of history is judged.
func (s *site) start(archive *Archive) (git.ID, error) {
	tip := s.facts.Commit
	if s.part.Branch == "" {
		return s.beforePlan(archive)
	}
	if s.branch == "" && s.part.Base != "" {
		return s.part.Base, nil
	}
	if before, err := s.Repo.BeforeLanding(s.target.tip, tip); before != "" || err != nil {
		return before, err
	}
	// A fast-forward leaves no mark in history, but the reflogs remember.
	candidates := []git.ID{s.part.Base}
	if s.branch != "" {
		at, onto, err := s.Repo.Positions(heads + s.part.Branch)
		if err != nil {
			return "", err
		}
		candidates = slices.Concat(onto, candidates, at[max(0, len(at)-1):])
	}
	earlier, _, err := s.Repo.Positions(s.target.ref())
	if err != nil {
		return "", err
	}
	for _, c := range slices.Concat(candidates, earlier) {
		if has, _ := s.Repo.Has(c); !has || c == tip && c != s.part.Base {
			continue
		}
		if below, err := s.Repo.IsAncestor(c, tip); below || err != nil {
			return c, err
		}
	}
	return "", nil
}

// beforePlan returns the last commit that did not have the plan.
func (s *site) beforePlan(archive *Archive) (git.ID, error) {
	if archive == nil || !disk.Holds(s.Top, archive.From) {
		return "", nil
	}
	path, _ := filepath.Rel(s.Top, archive.From)
	commits, err := s.Repo.Touching(s.facts.Commit, "", ":(literal)"+path)
	for _, c := range slices.Backward(commits) {
		if len(c.Parents) == 0 {
			break
		}
		if had, err := s.Repo.Resolve(string(c.Parents[0]) + ":" + path); had == "" || err != nil {
			return c.Parents[0], err
		}
	}
	return "", err
}
