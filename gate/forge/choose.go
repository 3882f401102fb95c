package forge

import (
	"rein/gate"
	"rein/internal/git"
)

// Choose returns what rein verify is to judge where the user names nothing: the range of
// the CI job's event, or else this branch. With fetch, it also fetches the records.
func Choose(repo *git.Repo, g *gate.Gate, getenv func(string) string, fetch bool) (Question, error) {
	q, err := chooseRange(repo, g, getenv, fetch)
	if err != nil || !fetch {
		return q, err
	}
	g.Expect(q.Target, q.Tip)
	return q, g.FetchFor(q.Target, q.Tip)
}

func chooseRange(repo *git.Repo, g *gate.Gate, getenv func(string) string, fetch bool) (Question, error) {
	event, err := Detect(getenv)
	if err != nil {
		return Question{}, err
	}
	if event != nil {
		q, err := event.Question(repo, g, fetch)
		q.IsProposal = event.Kind == Proposed
		return q, err
	}
	return thisBranch(repo, g)
}

// thisBranch is HEAD since the protected branch, or all history where HEAD adds nothing to that.
func thisBranch(repo *git.Repo, g *gate.Gate) (Question, error) {
	tip, err := g.Commit("HEAD")
	if err != nil {
		return Question{}, err
	}
	name, target, err := g.Upstream()
	q := Question{Revision: name, Target: target, Tip: tip}
	if err != nil || target == "" {
		return q, err
	}
	landed, err := repo.IsAncestor(tip, target)
	if landed {
		q.Target = ""
	}
	return q, err
}
