package team

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/history"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

// requests is the folder of branches in which each newcomer has one.
const requests = gate.JoinPrefix

const withoutRemote = "a member can list you from the output of rein trust key, with: rein trust add EMAIL KEY"

// A Remote is where the team's default branch is, and the requests to join it.
type Remote struct {
	p    *project.Project
	name string
	home history.Home
}

// Reach finds the team's remote, and fetches the default branch and the requests.
func Reach(p *project.Project) (*Remote, error) {
	names, err := p.Repo.Remotes()
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, gate.UsageError("this repository has no remote to carry a request to join; " + withoutRemote)
	}
	r := &Remote{p: p}
	if err := r.findHome(names); err != nil {
		return nil, err
	}
	if r.name == "" {
		// The clone may be older than the policy.
		for _, name := range names {
			if err := p.Repo.FetchBranches(name); err != nil {
				return nil, unreachable(name, err)
			}
		}
		if err := r.findHome(names); err != nil {
			return nil, err
		}
	}
	if r.name == "" {
		return nil, gate.UsageError("no remote has a policy, so there is no team to join; to start one, run rein init and push its commit")
	}
	if err := r.fetch(); err != nil {
		return nil, err
	}
	if !slices.Contains(r.home.Rules.Sync.Remotes, r.name) {
		return nil, gate.Usagef("the policy sends no records to %s; give it the team's name for it: git remote rename %s %s",
			r.name, text.Shell(r.name), text.Shell(cmp.Or(cmp.Or(r.home.Rules.Sync.Remotes...), "origin")))
	}
	return r, nil
}

// findHome leaves the name empty if none of the remotes has the default branch.
func (r *Remote) findHome(remotes []string) (err error) {
	r.home, err = history.New(r.p.Repo, r.p.Gate.Reviews()).LocalHome()
	for _, name := range remotes {
		if r.home.Ref == history.Remotes+name+"/"+r.home.Name {
			r.name = name
		}
	}
	return err
}

// fetch names its branches, so that it serves a clone of a single branch too.
func (r *Remote) fetch() (err error) {
	refspec := func(branch string) string { return "+" + history.Heads + branch + ":" + r.tracking(branch) }
	if err := r.p.Repo.Fetch(r.name, refspec(r.home.Name), refspec(requests+"*")); err != nil {
		return unreachable(r.name, err)
	}
	r.home.Tip, err = r.p.Repo.Resolve(r.home.Ref)
	if err != nil {
		return err
	}
	r.home.Rules, err = r.p.Gate.RulesAt(r.home.Tip)
	if r.home.Rules == nil && err == nil {
		return gate.ErrNoPolicy
	}
	return err
}

func (r *Remote) tracking(branch string) string { return history.Remotes + r.name + "/" + branch }

// branchFor names a person's request. An address that git allows in no branch's name is spelt in hexadecimal.
func (r *Remote) branchFor(email string) string {
	if strings.Contains(email, "/") || !r.p.Repo.IsRefName(history.Heads+requests+email) {
		return requests + hex.EncodeToString([]byte(email))
	}
	return requests + email
}

// change returns what a commit adds to the default branch.
func (r *Remote) change(tip gate.ID) (gate.Change, error) {
	return r.p.Gate.Select(r.home.Ref + ".." + string(tip))
}

// verdict says whether the default branch may move to a commit.
func (r *Remote) verdict(tip gate.ID) (gate.Verdict, error) {
	return r.p.Gate.RangeOnto(gate.AtMerge, r.home.Ref, r.home.Tip, tip)
}

// syncRecords leaves the clone and the remote with each other's records.
func (r *Remote) syncRecords() error {
	return gate.Unreachable(r.p.Gate.Exchange(r.home.Rules.Policy, r.name).Sync())
}

// user is the name under which the user's commits are made.
func (r *Remote) user() (git.Person, error) {
	email, err := r.p.User.Email()
	if err != nil {
		return git.Person{}, err
	}
	name, err := r.p.Repo.Config("user.name")
	return git.Person{Name: cmp.Or(r.p.Repo.Getenv("GIT_AUTHOR_NAME"), name, email), Email: email}, err
}

func unreachable(remote string, err error) error {
	return &gate.Problem{Code: gate.RemoteUnreachable, Summary: remote + " could not be reached", Details: gitSaid(err)}
}

// gitSaid returns the first lines of git's complaint, which hold the server's reason.
func gitSaid(err error) (details []gate.Detail) {
	const most = 6
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" && len(details) < most {
			details = append(details, gate.Detail{Label: "git said", Text: line})
		}
	}
	return details
}
