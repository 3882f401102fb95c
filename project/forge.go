package project

import "rein/gate/forge/api"

// Forge returns the repository on a forge that the project is shared through, and the name of its remote.
// It makes no request.
func (p *Project) Forge() (forge api.Forge, remote string, err error) {
	return nil, "", api.ErrNoForge
}
