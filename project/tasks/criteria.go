package tasks

import (
	"fmt"
	"slices"

	"rein/gate"
	"rein/gate/checks"
	"rein/notes"
	"rein/project"
	"rein/project/checker"
	"rein/trail/dod"
)

// A Report says which criteria are met on a tree.
type Report struct {
	OK       bool            `json:"ok"`
	Name     string          `json:"name"`
	Tree     gate.ID         `json:"tree"`
	Criteria []Criterion     `json:"criteria"`
	Weakened []dod.Criterion `json:"weakened,omitempty"`
	Problems []gate.Problem  `json:"problems"`
	Finished bool            `json:"finished"`

	Definition *dod.Task `json:"-"`
	// Unverified is set where a command could not tell, and nothing is plainly unmet.
	Unverified bool `json:"-"`
}

// A Criterion is one criterion, and whether it is met.
type Criterion struct {
	dod.Criterion
	Met bool           `json:"met"`
	Run *checks.Result `json:"run,omitempty"`
}

// checkCriteria runs a definition's commands on the files as they are.
func checkCriteria(check checker.Checker, task *dod.Task, force bool) (Report, error) {
	subject, err := check.WorkTree()
	if err != nil {
		return Report{}, err
	}
	report, _, err := CheckOn(check, subject, task, force)
	return report, err
}

// CheckOn runs a definition's commands on a tree.
func CheckOn(check checker.Checker, subject checker.Subject, task *dod.Task, force bool) (Report, []checks.Result, error) {
	results, err := check.Criteria(subject, task, force)
	if err != nil {
		return Report{}, nil, err
	}
	return judge(task, subject.Tree, results), results, nil
}

// judge says which criteria are met. One with a command is met if that passed, and any other if it is ticked.
func judge(task *dod.Task, tree gate.ID, results []checks.Result) Report {
	r := Report{Name: task.Name, Tree: tree, Weakened: task.Weakened(), Problems: []gate.Problem{}, Definition: task}
	unmet := gate.Problem{Code: gate.DoDUnmet, Summary: "not every criterion is met"}
	plainlyUnmet := false
	for n, criterion := range task.Criteria {
		one := Criterion{Criterion: criterion, Met: criterion.Command == "" && criterion.Ticked}
		if i := slices.IndexFunc(results, func(r checks.Result) bool { return r.Run == criterion.Command }); i >= 0 {
			one.Run, one.Met = &results[i], results[i].Outcome == checks.Pass
		}
		r.Criteria = append(r.Criteria, one)
		if one.Met {
			continue
		}
		unmet.Add("unmet", fmt.Sprintf("%d. %s", n+1, criterion.Text))
		if criterion.Command == "" {
			plainlyUnmet = true
			unmet.Offer("once it is true, tick it", fmt.Sprintf("rein dod check --met %d", n+1))
		} else if one.Run != nil && one.Run.Outcome == checks.Fail {
			plainlyUnmet = true
		}
	}
	if len(unmet.Details) == 0 {
		r.OK = true
		return r
	}
	if len(unmet.Fixes) == 0 {
		unmet.Offer("mend it, then", "rein dod check")
	}
	r.Problems = append(checker.NonFailures(checks.NewReport(tree, results, nil)), unmet)
	r.Unverified = !plainlyUnmet
	return r
}

// IsKnownUnmet reports whether a criterion has failed on a tree. It runs nothing.
func IsKnownUnmet(p *project.Project, rules gate.Rules, task *dod.Task, tree gate.ID) bool {
	evidence, err := p.Gate.Evidence(gate.AtCommit, rules.Team, tree)
	runs := evidence.ByCriterion()
	return err == nil && slices.ContainsFunc(task.Commands(), func(command string) bool {
		run := runs[notes.CriterionDigest(command)]
		return run != nil && run.Result != notes.Passed
	})
}
