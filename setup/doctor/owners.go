package doctor

import (
	"fmt"

	"rein/gate"
	"rein/internal/text"
	"rein/project"
)

// examineOwners looks for the names and lines that do not do what their writer meant.
func examineOwners(p *project.Project, d *findings, rules gate.Rules) {
	var files []string
	if len(rules.Review.Rules) > 0 && p.Repo.WorkTree != "" {
		files, _ = p.Repo.WorkFiles(nil) // without them, no rule is called idle
	}
	idle := rules.Idle(files)
	for _, fault := range idle[:min(len(idle), 5)] {
		d.problem("owners", fault, "if that is a slip, edit "+gate.PolicyFile)
	}
	file, unknown := rules.OwnersFile(), rules.Unknown()
	switch {
	case file != nil:
		d.fine("owners", fmt.Sprintf("%s, read as %s does: %s", file.Location, file.Dialect, text.Count(len(file.Entries), "rule")))
		faults := file.Faults()
		for _, f := range faults[:min(len(faults), 5)] {
			d.problem("owners", fmt.Sprintf("%s:%d: %s", file.Location, f.Line, f.Message), "edit "+text.Shell(file.Location))
		}
	case rules.Review.CodeOwners:
		d.problem("owners", "review.codeowners is on, and there is no such file", "commit one as "+text.Either(rules.OwnersFiles()))
	}
	if len(unknown) > 0 {
		d.problem("owners", "nobody who is listed answers to "+text.Some(unknown, 10), gate.HowToResolve(unknown[0]))
	}
}
