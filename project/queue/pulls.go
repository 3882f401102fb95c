package queue

import (
	"slices"
	"strings"

	"rein/gate/forge/api"
	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/review"
	"rein/internal/git"
	"rein/project/pulls"
)

// A Pull is a branch's open pull request.
type Pull struct {
	Number  int    `json:"number"`
	URL     string `json:"url"`
	IsFork  bool   `json:"fork"`
	IsDraft bool   `json:"draft"`
}

// withOpenPulls drops the refs of the pull requests that were not open when this clone last asked.
// In a coding agent's session it drops strangers' too, since a row quotes its author.
func (s *survey) withOpenPulls(refs []git.Ref) ([]git.Ref, map[string]*pulls.Known) {
	open := map[string]*pulls.Known{}
	for number, k := range pulls.Recall(s.Project) {
		isStrangers := k.IsFork && s.home.Rules.WithAccount(policy.Account(string(k.Kind), k.Author.ID)) == nil
		if k.State == api.Open && (!isStrangers || s.User.Agent() == nil) {
			open[review.PullRef(number)] = &k
		}
	}
	isClosed := func(r git.Ref) bool { return strings.HasPrefix(r.Name, review.PullRefs) && open[r.Name] == nil }
	refs = slices.DeleteFunc(refs, isClosed)
	// Among equals the first ref stands for a branch, so the pull requests go last.
	isPull := func(r git.Ref) bool { return open[r.Name] != nil }
	heads := slices.DeleteFunc(slices.Clone(refs), func(r git.Ref) bool { return !isPull(r) })
	return append(slices.DeleteFunc(refs, isPull), heads...), open
}

// branchName makes a pull request the twin of its branch, unless that is in a fork.
func (s *survey) branchName(ref string) string {
	if k := s.pulls[ref]; k != nil && !k.IsFork {
		return k.Source
	}
	return review.BranchName(ref)
}

// pullOf returns the pull request that --pr would take in the ref's place. A local branch with more to push has none.
func (s *survey) pullOf(ref *namedRef) *pulls.Known {
	var fork *pulls.Known
	for _, name := range slices.Concat(ref.twins, ref.others) {
		k := s.pulls[name]
		switch {
		case k == nil || (isLocal(ref.Ref) && k.Head != ref.ID):
		case !k.IsFork:
			return k
		case fork == nil:
			fork = k
		}
	}
	return fork
}

// targetOfPull returns the protected branch that a pull request is for, or nil.
func (g *graph) targetOfPull(k *pulls.Known) *target {
	for _, t := range g.targets {
		if k != nil && t.ref.Name == history.Remotes+k.Remote+"/"+k.Target {
			return t
		}
	}
	return nil
}
