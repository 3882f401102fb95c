package pulls

import (
	"cmp"
	"strings"

	"rein/gate"
	"rein/gate/review"
	"rein/project"
)

// The reasons why --pr takes nothing.
const (
	PullMoved   gate.Code = "pull-moved"
	PullUnknown gate.Code = "pull-unknown"
)

// Take returns a pull request's change from what Bring has fetched. Its name holds its commit, so a
// command that is printed with it takes this same version anywhere.
func Take(p *project.Project, name Name) (gate.Change, error) {
	k, ok := Recall(p)[name.Number]
	if !ok {
		return gate.Change{}, &gate.Problem{Code: PullUnknown, Summary: review.PullTitle(name.Number) + " has not been fetched"}
	}
	if name.Commit != "" {
		commit, err := p.Repo.Resolve(name.Commit + "^{commit}")
		if err != nil {
			return gate.Change{}, err
		}
		if !strings.HasPrefix(string(commit), name.Commit) { // git would take a branch that is named like an id
			summary := review.PullTitle(name.Number) + " has no commit " + name.Commit + " now"
			problem := &gate.Problem{Code: gate.CommitUnknown, Summary: summary}
			problem.Offer("read it as it is", "rein review diff "+Name{Number: name.Number}.String())
			return gate.Change{}, problem
		}
		k.Head = commit
	}
	return k.change(p)
}

func (k Known) change(p *project.Project) (gate.Change, error) {
	c, err := Change(p, k.Remote, k.Pull)
	c.Name = Name{Number: k.Number}.at(k.Head).String()
	c.Pull = &review.Pull{Number: k.Number, Target: k.Target, IsFork: k.IsFork}
	if !k.IsFork {
		c.Pull.Branch = k.Source
	}
	return c, err
}

// NoteRead remembers that the user was shown this version of a pull request.
func NoteRead(p *project.Project, c gate.Change) error {
	return noteRead(p, c, func(reading) reading { return readingOf(c) })
}

// NoteGlance is NoteRead for a summary, which does not stand in for the diff of a version that they have yet to read.
func NoteGlance(p *project.Project, c gate.Change) error {
	return noteRead(p, c, func(old reading) reading { return cmp.Or(old, readingOf(c)) })
}

func readingOf(c gate.Change) reading { return reading{c.Tip, c.Pull.Target} }

func noteRead(p *project.Project, c gate.Change, next func(old reading) reading) error {
	if c.Pull == nil || p.User.Agent() != nil { // what an agent reads, its user has not
		return nil
	}
	return editKnown(p, func(known map[int]Known) {
		k := known[c.Pull.Number]
		k.Read = next(k.Read)
		known[c.Pull.Number] = k
	})
}

// RequireRead refuses to sign a pull request that is no longer what the user read. The command is the one that would have signed.
func RequireRead(p *project.Project, name Name, c gate.Change, command string) error {
	read := Recall(p)[name.Number].Read
	if read == (reading{}) || p.User.Agent() != nil {
		return nil
	}
	problem := gate.Problem{Code: PullMoved, Summary: review.PullTitle(name.Number) + " has changed since you read it"}
	problem.Offer("read what is new", "rein review diff "+Name{Number: name.Number}.String())
	switch {
	case read.Target != c.Pull.Target:
		problem.Add("it was for", read.Target)
		problem.Add("it is for", c.Pull.Target)
	case read.Commit != c.Tip && name.Commit == "":
		problem.Offer("or take the version that you read", command+" "+name.at(read.Commit).String())
	default:
		return nil
	}
	return &gate.Refusal{Outcome: "nothing was signed", Problem: problem}
}
