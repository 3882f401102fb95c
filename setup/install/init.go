// Package install sets rein up in a repository, and takes it out again: the policy, the list
// of people, git's hooks and the coding clients' hooks.
package install

import (
	"errors"
	"os"

	"rein/gate"
	"rein/githooks"
	"rein/internal/git"
	"rein/project"
)

// Options say what Init is to set up.
type Options struct {
	Profile      gate.Profile // for a new policy
	ProfileGiven bool         // the user asked for that profile
	Agents       string       // the clients, as NamedClients reads them, or "" for those that are remembered or found
	Entry        bool         // add a section on rein to the agents' instructions
	CI           bool         // write the forge's workflows
	Forge        Forge        // for those, or "" for the one that is found
	Binary       string       // the rein that the hooks are to run
}

// Open opens the project here. A folder that is in no repository gets a private store.
func Open() (*project.Project, error) {
	p, err := project.Here()
	if !errors.Is(err, git.ErrNoRepository) {
		return p, err
	}
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return project.CreateStore(here)
}

// Init writes a policy where there is none, and installs the hooks. It is safe to repeat.
// With an error, the report still holds the warnings so far.
func Init(p *project.Project, o Options) (r Report, err error) {
	if _, err := p.Repo.CheckVersion(); err != nil {
		return r, err
	}
	if o.CI {
		o.Forge, err = forgeForCI(p, o.Forge)
		if err != nil {
			return r, err
		}
	}
	if p.Private {
		err = initPrivate(p, &r, o)
	} else {
		err = initRepository(p, &r, o)
	}
	if err == nil {
		adviseClients(p, &r)
	}
	return r, err
}

func initRepository(p *project.Project, r *Report, o Options) error {
	if err := p.AdoptStore(); err != nil {
		return err
	}
	hasWorkTree := p.Repo.WorkTree != ""
	if bare, _ := p.Repo.Config("core.bare"); !hasWorkTree && bare == "false" {
		return gate.UsageError("this is git's own folder; run rein init in the work tree")
	}
	rules, err := p.Gate.Current()
	if err != nil {
		return err
	}
	isNew := rules == nil && hasWorkTree
	if isNew {
		r.Written, err = writePolicy(p, o.Profile)
		if err != nil {
			return err
		}
		warnOfOwners(p, r)
	} else if o.ProfileGiven {
		r.warn("--profile is for a new policy; to change this one, edit " + gate.PolicyFile)
	}
	r.Hooks, err = githooks.Install(p.Repo, o.Binary)
	if err != nil {
		return err
	}
	if err := connect(p, r, o); err != nil {
		return err
	}
	if o.CI {
		if err := writeCI(p, r, o.Forge); err != nil {
			return err
		}
	}
	if isNew {
		return adopt(p, r)
	}
	if hasWorkTree {
		join(p, r, *rules)
	}
	return nil
}

// initPrivate sets up a folder that has no commits to gate, and so no git hooks.
func initPrivate(p *project.Project, r *Report, o Options) error {
	r.Hooks.Where, r.Listed = "none, as this is not a git repository; the records are in "+project.StoreDir, true
	head, err := p.Repo.Resolve("HEAD")
	if err == nil {
		r.Written, err = writePolicy(p, o.Profile)
	}
	if err == nil {
		err = connect(p, r, o)
	}
	if err == nil && head == "" {
		err = p.Settle("Add rein")
	}
	return err
}
