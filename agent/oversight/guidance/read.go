package guidance

import (
	"rein/agent/oversight/scan"
	"rein/gate"
	"rein/gate/guard"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

// Read gathers what the advice for a repository's work tree is written from.
func Read(repo *git.Repo) (p Project, err error) {
	place, ok := project.Find(repo.WorkTree)
	if !ok || repo.WorkTree == "" {
		return p, git.ErrNoWorkTree
	}
	policy, err := place.Policy()
	if err != nil {
		return p, err
	} else if policy != nil {
		p.Policy = policy.Guard
	}
	if id := guard.UnknownRule(p.Policy); id != "" {
		message := "guard.actions: no rule or pack is named " + id + "; see: rein guard rules"
		return p, &gate.ConfigError{File: gate.PolicyFile, Message: message}
	}
	p.Servers, err = scan.ProjectServers(place.Top)
	if err != nil {
		return p, err
	}
	p.Read = func(name string) string {
		data, _ := place.ReadFile(name) // a file that is gone, or leads elsewhere, names no tool
		return text.Decode(data)
	}
	p.Paths, err = repo.WorkFiles(nil)
	return p, err
}
