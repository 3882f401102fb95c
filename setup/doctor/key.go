package doctor

import (
	"os"

	"rein/gate"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/project/identity"
)

func examineKey(p *project.Project, d *findings, rules *gate.Rules) {
	if _, err := p.User.Email(); err != nil {
		d.problem("key", "git does not know your email", "git config --global user.email you@example.com")
	}
	file, _ := identity.KeyFile()
	info, err := os.Stat(file)
	if err != nil {
		d.problem("key", "you have no signing key", "rein trust join")
		return
	}
	if info.Mode().Perm()&0o077 != 0 {
		d.problem("key", "others can read your signing key", "chmod 600 "+text.Shell(file))
	}
	listing, err := p.User.Listing()
	if err != nil {
		d.problem("key", err.Error(), "mend or remove that file, then run: rein trust key")
		return
	}
	if rules == nil {
		return
	}
	member, automatic := p.User.Member(rules.Team), listing[len(listing)-1].Key
	switch {
	case rules.Member(automatic, notes.Witness) != nil:
		d.fine("key", "listed as a witness's")
	case member == nil && rules.Member(automatic, notes.Auto) != nil:
		d.fine("key", "listed for automatic records alone")
	case member == nil:
		d.problem("key", "not listed, so your approvals and checks do not count for a merge", "rein trust join")
	case rules.Member(automatic, notes.Auto) == nil:
		d.problem("key", "rein's own key is not listed, so your checks do not count for a merge",
			`rein trust add `+text.Shell(member.Name())+` "$(rein trust key)"`)
	default:
		d.fine("key", "listed as "+member.Name())
	}
}
