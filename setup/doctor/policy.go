package doctor

import (
	"errors"

	"rein/gate"
	"rein/internal/text"
	"rein/project"
)

func examinePolicy(p *project.Project, d *findings) *gate.Rules {
	committed, err := p.Gate.Current()
	draft, draftErr := p.DraftRules()
	switch {
	case draftErr != nil:
		d.problem("config", draftErr.Error(), fixOf(draftErr))
	case err != nil:
		d.problem("config", "as committed, "+err.Error(), fixOf(err)+", then approve and commit that")
		return nil
	case committed == nil && draft == nil && p.Repo.WorkTree == "":
		d.fine("config", "no policy has been pushed yet")
	case committed == nil && draft == nil:
		d.problem("config", "there is no "+gate.PolicyFile, "rein init")
	case committed == nil:
		d.problem("config", "the policy is not committed, so it gates nothing yet", "rein init, which prints the commit command")
		return draft
	case !committed.Enforce:
		d.fine("config", string(committed.Profile)+"; reports without blocking")
	default:
		d.fine("config", string(committed.Profile)+"; protects "+text.Join(committed.Protected))
	}
	if err != nil {
		return nil
	}
	return committed
}

func fixOf(err error) string {
	if bad, ok := errors.AsType[*gate.ConfigError](err); ok {
		return "edit " + text.Shell(bad.File)
	}
	return "rein init"
}
