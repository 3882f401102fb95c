package install

import (
	"os"
	"path/filepath"

	"rein/agent/client/all"
	"rein/gate"
	"rein/gate/checks/clean"
	"rein/githooks"
	"rein/internal/text"
	"rein/project"
)

// A Removal says what Uninstall did.
type Removal struct {
	githooks.Installation
	Incomplete bool     `json:"-"` // some file was left alone
	Warnings   []string `json:"-"`
	KeptPolicy bool     `json:"-"`
}

// Uninstall removes rein's hooks, and restores what was there. The records stay, and so does a
// policy that is committed or was edited. With an error, the result still holds the warnings so far.
func Uninstall(p *project.Project) (r Removal, err error) {
	r.Installation, err = githooks.Uninstall(p.Repo)
	if err == nil && len(r.Own) > 0 {
		err = p.Repo.Reset(r.Own...)
	}
	if err == nil {
		err = disconnect(p, &r)
	}
	if err == nil {
		err = withdrawPolicy(p)
	}
	clean.Discard(p.Repo)
	for _, kind := range project.ParkedKinds() {
		if parked, err := p.ParkedDir(kind); err == nil {
			_ = os.RemoveAll(parked)
		}
	}
	policy, _ := p.WorkFile(gate.PolicyFile)
	r.KeptPolicy = policy != nil
	return r, err
}

// disconnect removes every client's hooks.
func disconnect(p *project.Project, r *Removal) error {
	top := p.Repo.WorkTree
	if top == "" {
		return nil
	}
	for _, c := range all.WithHooks() {
		committed := p.Repo.CommittedFile(c.Hooks.File)
		if c.OnlyAdded(top, committed) && !p.Private {
			if err := p.Repo.Reset(c.Hooks.File); err != nil {
				return err
			}
		}
		if changed, err := c.Uninstall(top, committed); err != nil {
			r.Warnings = append(r.Warnings, text.Shell(c.Hooks.File)+" is left alone, with any hooks of rein's in it: "+err.Error())
			r.Incomplete = true
		} else if changed {
			r.Edited = append(r.Edited, c.Hooks.File)
		}
	}
	return p.Repo.SetConfig(ClientsSetting, "")
}

// withdrawPolicy removes a policy that is uncommitted and exactly as init wrote it.
func withdrawPolicy(p *project.Project) error {
	committed, _ := p.Gate.Current()
	draft, _ := p.DraftRules()
	if committed != nil || draft == nil || p.User.Member(draft.Team) == nil {
		return nil
	}
	files, err := initialFiles(p, draft.Profile)
	if err != nil {
		return err
	}
	for _, f := range files {
		if data, err := p.WorkFile(f.name); err != nil || string(data) != f.content {
			return err
		}
	}
	if err := p.Repo.Unstage(gate.PolicyFile, gate.SignersFile); err != nil {
		return err
	}
	for _, f := range files {
		if err := os.Remove(filepath.Join(p.Repo.WorkTree, f.name)); err != nil {
			return err
		}
	}
	_ = os.Remove(filepath.Join(p.Repo.WorkTree, gate.Dir)) // stays if it holds anything else
	return nil
}
