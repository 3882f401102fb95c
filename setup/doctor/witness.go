package doctor

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/gate/policy"
	"rein/internal/disk"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/project/identity"
)

// examineWitness looks at who may sign for a click, and for whom. The signers file itself refuses a witness who is a person.
func examineWitness(p *project.Project, d *findings, rules gate.Rules) {
	witnesses := rules.Witnesses()
	var ties []policy.Tie
	var keyOnly []string
	before := len(*d)
	for _, m := range rules.Without(nil) {
		ties = append(ties, m.Accounts...)
		switch {
		case len(witnesses) == 0 && len(m.Accounts) > 0 && !m.HasKey:
			d.problem("witness", m.Name()+" approves only on the forge, and no witness is listed to sign that", initCI)
		case len(witnesses) > 0 && m.IsPerson && len(m.Logins) > 0 && len(m.Accounts) == 0:
			d.problem("witness", m.Name()+"'s login is tied to no account, so their approvals on the forge do not count",
				"rein trust add "+text.Shell(m.Name())+" --login "+text.Shell(m.Logins[0]))
		case len(witnesses) > 0 && m.IsPerson && len(m.Accounts) == 0:
			keyOnly = append(keyOnly, m.Name())
		}
	}
	if len(witnesses) == 0 {
		if len(ties) > 0 && len(*d) == before {
			d.fine("witness", "none is listed, so an approval on the forge does not count")
		}
		return
	}
	if own := ownWitness(p, rules); own != nil {
		d.problem("witness", "your own key is the witness's, so you and your agents can sign for anyone",
			"rein trust remove "+text.Shell(own.Name())+", then list a key that is kept elsewhere")
	} else {
		d.fine("witness", witnesses[0].Name()+" signs for "+text.Count(len(ties), "account"))
	}
	if len(keyOnly) > 0 {
		d.fine("accounts", "no review on the forge counts for "+text.Some(keyOnly, 5)+"; to change that: rein trust add EMAIL --login NAME")
	}
	examineAccounts(p, d, rules, ties)
}

// ownWitness returns the witness whose key is one of the user's, if the user is a listed person. The witness's own machine is not.
func ownWitness(p *project.Project, rules gate.Rules) *policy.Member {
	email, _ := p.User.Email()
	if m := rules.Named(email); m == nil || !m.IsPerson {
		return nil
	}
	if file, _ := identity.KeyFile(); !disk.Exists(file) {
		return nil // Listing would make one
	}
	listing, _ := p.User.Listing()
	for _, own := range listing {
		if m := rules.Member(own.Key, notes.Witness); m != nil {
			return m
		}
	}
	return nil
}

// examineAccounts asks the forge whether each listed login still belongs to its account.
func examineAccounts(p *project.Project, d *findings, rules gate.Rules, ties []policy.Tie) {
	forge, _, err := p.Forge()
	if err != nil || len(ties) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	holders := make([]api.Account, len(ties))
	lookups, ctx := errgroup.WithContext(ctx)
	lookups.SetLimit(8)
	for i, tie := range ties {
		lookups.Go(func() (err error) {
			holders[i], err = forge.Account(ctx, tie.Login)
			if errors.Is(err, api.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	if err := lookups.Wait(); err != nil {
		d.fine("logins", "not checked: "+firstLine(err.Error()))
		return
	}
	kind := string(forge.Kind())
	for i, tie := range ties {
		name := rules.WithAccount(tie.Account).Name()
		switch {
		case !strings.HasPrefix(string(tie.Account), kind+":"): // it is on another forge
		case holders[i].ID == 0:
			d.fine("logins", "the forge shows no @"+tie.Login+"; "+name+"'s account counts under any name")
		case policy.Account(kind, holders[i].ID) != tie.Account:
			d.problem("logins", "@"+tie.Login+" is now another account than "+name+"'s; its approvals do not count",
				"write their new login in place of @"+tie.Login+" in "+gate.SignersFile)
		}
	}
}
