package project

import (
	"slices"
	"strings"

	"rein/gate"
)

// forPull words a verdict's fixes for a change that was taken from a pull request. They name it, so
// that they work in any clone, and none of them runs a fork's checks.
func forPull(v gate.Verdict, c gate.Change) gate.Verdict {
	v.Problems = slices.Clone(v.Problems)
	for i, problem := range v.Problems {
		problem.Fixes = nil
		runsFork := false
		for _, fix := range v.Problems[i].Fixes {
			if c.Pull.IsFork && strings.HasPrefix(fix.Command, "rein gate") {
				runsFork = true
				continue
			}
			last := strings.LastIndex(fix.Command, " ") + 1
			if strings.HasPrefix(fix.Command, "rein review ") && strings.Contains(fix.Command[last:], "..") {
				fix.Command = fix.Command[:last] + c.Name
			}
			problem.Fixes = append(problem.Fixes, fix)
		}
		if runsFork {
			problem.Add("it is a fork's", "leave its checks to CI")
		}
		v.Problems[i] = problem
	}
	return v
}
