package checker

import (
	"rein/gate"
	"rein/internal/git"
)

// policyFor returns the policy to take the commands from: the tree's own, unless from names
// another. The team whose runs spare this one is the committed one, which the tree cannot add itself to.
func (c Checker) policyFor(tree git.ID, from string) (policy gate.Policy, team gate.Team, err error) {
	source := tree
	if from != "" {
		if source, _, err = c.Project.Gate.Tree(from); err != nil {
			return policy, team, err
		}
	}
	current, _ := c.Project.Gate.Current()
	if current != nil {
		team = current.Team
	}
	file, err := c.Project.Repo.Read(string(source) + ":" + gate.PolicyFile)
	switch {
	case err != nil:
	case file.ID != "":
		policy, err = gate.ParsePolicy(file.Data)
	case from != "":
		err = gate.ErrNoPolicy
	case current != nil:
		policy = current.Policy
	default:
		policy = gate.DefaultPolicy(gate.Standard)
	}
	return policy, team, err
}
