package project

import (
	"rein/notes"
)

// tidy leaves rein's refs as git's own commands should find them. It is done on the way
// out of every command and hook, when the policy has been read anyway. What fails now
// loses nothing, and is tried again the next time.
func (p *Project) tidy() {
	if p.isOwnClone() {
		_ = p.Gate.Reviews().MendKept()
		_ = p.placeTrail()
	}
}

// isOwnClone is false on a server, whose refs are what others have sent, and where nothing can be written.
func (p *Project) isOwnClone() bool {
	return p.Top != "" && p.Top != p.GitDir && p.Repo.Getenv("GIT_QUARANTINE_PATH") == "" && p.Repo.IsWritable()
}

// placeTrail has the trail under the repository's refs only while the policy shares it.
func (p *Project) placeTrail() error {
	places, err := notes.FindTrail(p.Repo)
	if err != nil || places == (notes.TrailPlaces{}) {
		return err
	}
	switch shared := p.SharesTrail(); {
	case shared && places.Private:
		return notes.ShareTrail(p.Repo)
	case !shared && places.Shared:
		return notes.HideTrail(p.Repo)
	default:
		return nil
	}
}

// SharesTrail reports whether the trail may leave the machine. Without a policy that says so, it may not.
func (p *Project) SharesTrail() bool {
	rules, err := p.Rules()
	return err == nil && rules.Sync.Trail
}
