package project

import (
	"rein/notes"
)

// tidy leaves rein's refs as git's own commands should find them. It is done on the way
// out of every command and hook, and nearly always costs one question to a git that is
// running anyway. What fails now loses nothing, and is tried again the next time.
func (p *Project) tidy() {
	if !p.isOwnClone() {
		return
	}
	state, _ := notes.Survey(p.Repo)
	if state.KeptAstray {
		_ = p.Gate.Reviews().Keep()
	}
	if state.SharedTrail {
		p.moveTrail(state)
	}
}

// isOwnClone is false on a server, whose refs are what others have sent, and where nothing can be written.
func (p *Project) isOwnClone() bool {
	return p.Top != "" && p.Top != p.GitDir && p.Repo.Getenv("GIT_QUARANTINE_PATH") == "" && p.Repo.IsWritable()
}

// placeTrail has the trail under the repository's refs only while the policy shares it.
func (p *Project) placeTrail() {
	if p.isOwnClone() {
		state, _ := notes.Survey(p.Repo)
		p.moveTrail(state)
	}
}

func (p *Project) moveTrail(state notes.RefState) {
	switch shared := p.SharesTrail(); {
	case shared && state.PrivateTrail:
		_ = notes.ShareTrail(p.Repo)
	case !shared && state.SharedTrail:
		_ = notes.HideTrail(p.Repo)
	}
}

// SharesTrail reports whether the trail may leave the machine. Without a policy that says so, it may not.
func (p *Project) SharesTrail() bool {
	rules, err := p.Rules()
	return err == nil && rules.Sync.Trail
}
