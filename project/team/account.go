package team

import (
	"context"
	"errors"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/gate/policy"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
)

// Tie is AddLogin for a login as the user wrote it, whose account it asks the forge for. The
// warning, if any, says why that person's approvals on the forge will not count yet.
func (l *List) Tie(ctx context.Context, p *project.Project, email, written string) (warning string, err error) {
	tie, err := policy.ParseTie(written)
	if err != nil {
		return "", gate.Usagef("--login: %v", err)
	}
	if tie.Account == "" {
		tie.Account, err = accountOf(ctx, p, tie.Login)
	}
	switch {
	case errors.Is(err, api.ErrNotFound):
		return "", gate.Usagef("the forge has no account named %s", tie.Login)
	case errors.Is(err, api.ErrNoForge):
	case err != nil && l.team.Named(email) == nil:
		return "", err
	case err != nil:
		warning = "the forge did not say whose login that is, so no approval there counts for them yet; later, run again: " +
			"rein trust add " + text.Shell(email) + " --login " + text.Shell(tie.Login)
	}
	if err := l.AddLogin(email, tie); err != nil {
		return "", err
	}
	if m := l.team.Named(email); !m.IsPerson && len(m.Accounts) > 0 && len(l.team.Witnesses()) == 0 {
		warning = email + " has no key, and counts only once a witness is listed: rein trust add EMAIL KEY --witness"
	}
	return warning, nil
}

func accountOf(ctx context.Context, p *project.Project, login string) (notes.Account, error) {
	forge, _, err := p.Forge()
	if err != nil {
		return "", err
	}
	account, err := forge.Account(ctx, login)
	if err != nil {
		return "", err
	}
	return policy.Account(string(forge.Kind()), account.ID), nil
}

// Surprises says what the list would do, once it has landed, that whoever edits it is unlikely to mean.
func (l *List) Surprises(p *project.Project) (warnings []string) {
	if landed, err := p.Gate.Current(); landed == nil && err == nil && l.team.People() > 1 {
		warnings = append(warnings, "rein's own set-up is not committed yet, and with a second person listed it needs their approval; "+
			"to land it alone, commit it first, and list them afterwards")
	}
	for _, m := range l.team.Without(nil) {
		if len(l.team.Witnesses()) > 0 && m.IsPerson && len(m.Accounts) == 0 {
			warnings = append(warnings, "no review on the forge counts for "+m.Name()+" until their account is listed: "+
				"rein trust add "+text.Shell(m.Name())+" --login NAME")
		}
	}
	return warnings
}
