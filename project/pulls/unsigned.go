package pulls

import (
	"context"
	"fmt"
	"slices"
	"time"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/internal/text"
	"rein/project"
)

// NameUnsigned adds to a refusal of a pull request's head who has approved it on the forge, and is not
// counted. That is only a hint, so a forge that cannot be asked leaves the refusal as it is.
func NameUnsigned(ctx context.Context, p *project.Project, v *gate.Verdict, head gate.ID) {
	if v.Reviewed() || v.Problems[0].Code == gate.ReviewRejected {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	pull, logins := approversOf(ctx, p, head)
	if len(logins) == 0 {
		return
	}
	problem := &v.Problems[0]
	problem.Add("approved on the forge", text.Some(logins, 5)+"; a click counts only once it is signed")
	problem.Offer("they sign it with", fmt.Sprint("rein review approve --pr ", pull.Number))
	problem.Offer("or a witness does, with", "rein forge sync")
}

// approversOf lists those whose approval of a commit stands on the forge, and who have signed nothing about its tree.
func approversOf(ctx context.Context, p *project.Project, head gate.ID) (pull api.Pull, logins []string) {
	forge, remote, err := p.Forge()
	if err != nil {
		return pull, nil
	}
	home, err := p.Gate.HomeOn(remote)
	if err != nil {
		return pull, nil
	}
	open, _ := forge.Open(ctx)
	i := slices.IndexFunc(open.Pulls, func(pull api.Pull) bool { return pull.Head == head })
	if i < 0 {
		return pull, nil
	}
	pull = open.Pulls[i]
	reviews, _ := forge.Reviews(ctx, pull)
	for _, r := range standingOnes(reviews) {
		if r.Verdict == api.Approved && r.By.ID != pull.Author.ID && !hasSigned(p, home.Rules, r) && !slices.Contains(logins, r.By.Login) {
			logins = append(logins, r.By.Login)
		}
	}
	return pull, logins
}

func hasSigned(p *project.Project, rules *gate.Rules, r api.Review) bool {
	member := rules.WithLogin(r.By.Login)
	tree, _ := p.Repo.TreeOf(r.Commit)
	if member == nil || tree == "" {
		return false
	}
	entries, _ := p.Gate.Reviews().Read(tree)
	for _, e := range entries {
		if e.ByHand() && rules.Reviewer(e) == member {
			return true
		}
	}
	return false
}
