// Package doctor looks for problems with rein's set-up, and says how to fix each.
// It fetches the records, and runs no check.
package doctor

import "rein/project"

// A Finding is one thing that doctor looked at. With a fix, it is a problem.
type Finding struct {
	Topic string `json:"topic"`
	OK    bool   `json:"ok"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

type findings []Finding

func (d *findings) fine(topic, text string) { *d = append(*d, Finding{topic, true, text, ""}) }

func (d *findings) problem(topic, text, fix string) {
	*d = append(*d, Finding{topic, false, text, fix})
}

// Examine looks at each part of the set-up in turn.
func Examine(p *project.Project) ([]Finding, error) {
	var d findings
	if version, err := p.Repo.CheckVersion(); err != nil {
		d.problem("git", err.Error(), "install a newer git: https://git-scm.com/downloads")
	} else {
		d.fine("git", version)
	}
	rules := examinePolicy(p, &d)
	if rules != nil {
		examineOwners(p, &d, *rules)
	}
	examineHooks(p, &d)
	if p.Repo.WorkTree == "" {
		return d, nil
	}
	examineClients(p, &d)
	examineKey(p, &d, rules)
	if rules != nil {
		examineRecords(p, &d, *rules)
		examineWitness(p, &d, *rules)
		examineCI(p, &d, *rules)
	}
	err := examineChecks(p, &d, rules)
	return d, err
}
