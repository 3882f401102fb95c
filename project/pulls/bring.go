package pulls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/gate/review"
	"rein/internal/git"
	"rein/project"
)

// Bring fetches a pull request, with the records and the forge's line comments. Where no forge
// answers it takes the commits from git alone, and warns of that.
func Bring(ctx context.Context, p *project.Project, number int, warn func(line string)) error {
	forge, remote, silence := p.Forge()
	k := Known{Remote: remote}
	if silence == nil {
		k.Pull, silence = forge.Pull(ctx, number)
		k.Kind = forge.Kind()
	}
	if silence != nil {
		var err error
		if k, err = withoutForge(p, remote, number); err != nil {
			return err
		}
		warn(fmt.Sprintf("%s is read from %s, and taken to be for %s, since the forge could not be asked: %v",
			review.PullTitle(number), k.HeadRef, k.Target, silence))
	}
	if err := fetchAndLearn(p, k); err != nil || silence != nil {
		return err
	}
	if err := importComments(ctx, p, forge, k); err != nil {
		warn("the forge's comments could not be fetched: " + err.Error())
	}
	return nil
}

func fetchAndLearn(p *project.Project, k Known) error {
	if err := fetchHeads(p, k.Remote, k.Pull); err != nil {
		return err
	}
	target, err := p.Repo.Resolve(targetRef(k.Remote, k.Pull))
	if err != nil {
		return err
	}
	if target == "" {
		return gate.Usagef("%s is for %s, which %s does not have", review.PullTitle(k.Number), k.Target, k.Remote)
	}
	if err := p.Gate.FetchFor(target, target); err != nil {
		return err
	}
	return editKnown(p, func(known map[int]Known) { learn(known, k) })
}

// fetchHeads is Fetch, which leaves each pull request's ref at the head that was named, even one that was here already.
func fetchHeads(p *project.Project, remote string, pulls ...api.Pull) error {
	if err := Fetch(p, remote, pulls...); err != nil {
		return err
	}
	var refs []git.Ref
	for _, pull := range pulls {
		if obtain(p, remote, pull.Head) {
			refs = append(refs, git.Ref{Name: review.PullRef(pull.Number), ID: pull.Head})
		}
	}
	return p.Repo.SetRefs(refs)
}

func withoutForge(p *project.Project, remote string, number int) (Known, error) {
	remote, heads, err := headsOn(p, remote, strconv.Itoa(number))
	if err != nil {
		return Known{}, err
	}
	if len(heads) == 0 {
		return Known{}, gate.Usagef("%s has no %s", remote, review.PullTitle(number))
	}
	return guess(p, remote, number, heads[0])
}

// headsOn asks a remote, or else the usual one, for the heads of the pull requests whose numbers match a pattern.
func headsOn(p *project.Project, remote, numbers string) (string, []git.Ref, error) {
	remotes, err := p.Repo.Remotes()
	if err != nil {
		return "", nil, err
	}
	if len(remotes) == 0 {
		return "", nil, gate.UsageError("this repository has no remote, and so no pull requests")
	}
	remote = cmp.Or(remote, remotes[max(0, slices.Index(remotes, "origin"))])
	heads, err := p.Repo.RemoteRefs(remote, "refs/pull/"+numbers+"/head", "refs/merge-requests/"+numbers+"/head")
	if err != nil {
		said, _, _ := strings.Cut(err.Error(), "\n")
		problem := &gate.Problem{Code: gate.RemoteUnreachable, Summary: "the pull requests of " + remote + " could not be fetched"}
		problem.Add("git said", said)
		return "", nil, problem
	}
	// A pattern also matches the end of a longer name, which anyone who can push a branch could make.
	isOther := func(r git.Ref) bool { return numberIn(r) == 0 }
	return remote, slices.DeleteFunc(heads, isOther), nil
}

// numberIn returns the number in the name of a pull request's head, or 0 for any other ref.
func numberIn(head git.Ref) int {
	parts := strings.Split(head.Name, "/")
	if len(parts) != 4 {
		return 0
	}
	number, _ := strconv.Atoi(parts[2])
	return number
}

// guess describes a pull request from what the forge last said of it. Failing that, it is a fork's, for the default branch.
func guess(p *project.Project, remote string, number int, head git.Ref) (Known, error) {
	k := Recall(p)[number]
	if k.Remote != remote || k.IsGuessed {
		usual, err := p.Gate.Destination(gate.Change{})
		if err != nil {
			return k, err
		}
		if usual.Name == "" {
			return k, gate.ErrNoPolicy
		}
		k = Known{Pull: api.Pull{Number: number, Target: usual.Name, IsFork: true}, Remote: remote, IsGuessed: true}
	}
	k.Head, k.HeadRef = head.ID, head.Name
	return k, nil
}

// Select is Gate.Select, which also fetches a commit that is not here if it is the head of a pull
// request. So a range that rein printed in another clone, or in CI, works for a fork too.
func Select(p *project.Project, name string) (gate.Change, error) {
	c, unknown := p.Gate.Select(name)
	if problem, ok := errors.AsType[*gate.Problem](unknown); !ok || problem.Code != gate.CommitUnknown {
		return c, unknown
	}
	tip := name[strings.LastIndex(name, ".")+1:]
	_, remote, _ := p.Forge()
	remote, heads, _ := headsOn(p, remote, "*")
	i := slices.IndexFunc(heads, func(head git.Ref) bool { return tip != "" && strings.HasPrefix(string(head.ID), tip) })
	if i < 0 {
		return c, unknown
	}
	k, err := guess(p, remote, numberIn(heads[i]), heads[i])
	if err == nil {
		err = fetchAndLearn(p, k)
	}
	if err != nil {
		return c, err
	}
	return p.Gate.Select(name)
}
