package doctor

import (
	"fmt"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/policy"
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
		name := unknown[0]
		fix := gate.HowToResolve(name) + "; or take " + name + " out of " + strings.Join(filesNaming(rules, name), " and ")
		d.problem("owners", "nobody who is listed answers to "+text.Some(unknown, 10), fix)
	}
}

// filesNaming returns the files that make an owner of a name. One that CODEOWNERS lacks may be in a group of the policy's.
func filesNaming(rules gate.Rules, owner string) (files []string) {
	isOwner := func(name policy.Name) bool { return strings.EqualFold(string(name), owner) }
	if file := rules.OwnersFile(); file != nil {
		for _, entry := range file.Entries {
			if slices.ContainsFunc(policy.NamesIn(entry), isOwner) {
				files = []string{file.Location}
			}
		}
	}
	inPolicy := len(files) == 0
	for _, rule := range rules.Review.Rules {
		inPolicy = inPolicy || slices.ContainsFunc(rule.Owners, isOwner)
	}
	for _, members := range rules.Review.Groups {
		inPolicy = inPolicy || slices.ContainsFunc(members, isOwner)
	}
	if inPolicy {
		files = append(files, gate.PolicyFile)
	}
	return files
}
