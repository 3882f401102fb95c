package project

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/gate/forge/api"
	"rein/project/identity"
)

// Forge returns the repository on a forge that the project is shared through, and the name of its remote.
// It makes no request.
func (p *Project) Forge() (forge api.Forge, remote string, err error) {
	settings, err := identity.ReadSettings()
	if err != nil {
		return nil, "", err
	}
	remotes, err := p.forgeRemotes()
	if err != nil {
		return nil, "", err
	}
	return api.Find(remotes, settings.Forge, p.Repo.Getenv)
}

// forgeRemotes lists origin and then the policy's remotes. The policy only picks among those that the user has configured.
func (p *Project) forgeRemotes() ([]api.Remote, error) {
	configured, err := p.Repo.Remotes()
	if err != nil {
		return nil, err
	}
	names := []string{"origin"}
	// A repository has a forge before it has a policy, and while that is broken.
	if rules, err := p.Rules(); err == nil {
		names = append(names, rules.Sync.Remotes...)
	}
	isSubmodule := filepath.Base(p.Repo.CommonDir) != ".git" && strings.Contains(p.Repo.CommonDir, "/modules/")
	var remotes []api.Remote
	for _, name := range slices.Compact(names) {
		if !slices.Contains(configured, name) {
			continue
		}
		address, err := p.Repo.RemoteAddress(name)
		if err != nil {
			return nil, err
		}
		remotes = append(remotes, api.Remote{Name: name, Address: address, IsSubmodule: isSubmodule})
	}
	return remotes, nil
}
