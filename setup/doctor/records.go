package doctor

import (
	"errors"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

func examineRecords(p *project.Project, d *findings, rules gate.Rules) {
	remotes, _ := p.Gate.SendsTo(rules.Policy)
	if all, _ := p.Repo.Remotes(); len(remotes) == 0 && len(all) > 0 && len(rules.Sync.Remotes) > 0 {
		d.problem("records", "they are shared with no remote: sync.remotes names "+text.Join(rules.Sync.Remotes),
			"git remote rename "+text.Shell(all[0])+" "+text.Shell(rules.Sync.Remotes[0]))
	} else if len(remotes) == 0 {
		d.fine("records", "local only, with no remote to share them with")
	}
	for _, remote := range remotes {
		x := p.Gate.Exchange(rules.Policy, remote)
		err := x.Fetch()
		failed, unreachable := errors.AsType[*git.Error](err)
		switch {
		case unreachable:
			d.problem("records", remote+" cannot be reached: "+firstLine(failed.Stderr), "make this work: git fetch "+text.Shell(remote))
		case err != nil:
			d.problem("records", err.Error(), "rein sync")
		case x.Unsent():
			d.problem("records", "some are not on "+remote+" yet", "rein sync")
		default:
			d.fine("records", "in sync with "+remote)
		}
	}
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}
