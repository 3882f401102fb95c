package project

import (
	"strings"

	"rein/gate"
)

// TowardsReview is the next command on a commit's way to where a colleague can review
// it or, once it is there, the one that brings their verdict in.
func (p *Project) TowardsReview(tip gate.ID) string {
	if holding, _ := p.Repo.RefsHolding(tip, "refs/remotes/"); len(holding) > 0 {
		return "rein sync"
	}
	aside := "refs/heads/review-" + tip.Short()
	if shared, _ := p.Gate.Push("origin", []gate.Update{{Ref: aside, New: tip}}); len(shared) > 0 && shared[0].Blocks() {
		if fixes := p.ForUser(shared[0].Verdict).Problems[0].Fixes; len(fixes) > 0 {
			return fixes[len(fixes)-1].Command
		}
	}
	branch, _ := p.Repo.SymbolicRef("HEAD")
	name := strings.TrimPrefix(branch, "refs/heads/")
	head, _ := p.Repo.Resolve("HEAD")
	if rules, err := p.Rules(); err != nil || head != tip || name == "" || rules.Protects(name) {
		return "git push origin " + tip.Short() + ":" + aside
	}
	return p.PushCommand(name, tip)
}

// PushCommand sends the branch that is checked out to origin, under its own name.
func (p *Project) PushCommand(name string, tip gate.ID) string {
	if pushed, _ := p.Repo.Resolve("refs/remotes/origin/" + name); pushed != "" {
		if keeps, _ := p.Repo.IsAncestor(pushed, tip); !keeps {
			// The branch was rebased. Git refuses this if the remote has work that was never here.
			return "git push --force-with-lease --force-if-includes -u origin HEAD"
		}
	}
	return "git push -u origin HEAD"
}
