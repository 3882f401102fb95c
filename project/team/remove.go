package team

import (
	"bytes"
	"errors"
	"slices"

	"rein/gate"
	"rein/gate/policy"
	"rein/internal/text"
	"rein/project"
	"rein/project/queue"
)

// A Removal says what relies on a member who is leaving.
type Removal struct {
	Name     string
	Branches []queue.Reliance
	Mentions []Mention
	// Unread says why the branches could not be read, which must not keep anyone on the list.
	Unread error
}

// Remove takes all of a member's keys off the list. It refuses where the settings, in the work tree
// or as they are staged, could not do without them, since such a change could never land.
func (l *List) Remove(p *project.Project, email string) (Removal, error) {
	before, _ := l.rulesWith(p, stagedFile) // the removal may be what mends a fault in them
	name, err := l.remove(email)
	if err != nil {
		return Removal{}, err
	}
	_, err = l.rulesWith(p, workFile)
	if fault, ok := errors.AsType[*gate.ConfigError](err); ok {
		fault.Message = name + " is not removed, as the change could not land: " + fault.Message +
			"; edit that setting, stage the file, and run this again"
	}
	if err != nil {
		return Removal{}, err
	}
	after, err := l.rulesWith(p, stagedFile)
	if fault, ok := errors.AsType[*gate.ConfigError](err); ok {
		fault.Message = name + " is not removed, as the edit that allows it is not staged; run: " +
			stageSettings(p) + " && rein trust remove " + text.Shell(email)
	}
	if err != nil {
		return Removal{}, err
	}
	r := Removal{Name: name}
	if before != nil {
		r.Mentions = mentionsOf(*before, before.Named(name))
	}
	r.Branches, r.Unread = queue.RelyingOn(p, name, after)
	return r, nil
}

// remove returns the member's name. The last person stays, since nobody else could approve a change.
func (l *List) remove(email string) (name string, err error) {
	member := l.team.Named(email)
	if member == nil {
		return "", gate.Usagef("%s is not listed; see: rein trust list", email)
	}
	if member.IsPerson && l.team.People() == 1 {
		return "", gate.Usagef("%s is the only person listed, and nobody could approve a change; add another first", member.Name())
	}
	for _, signer := range slices.Backward(l.team.Signers) {
		if l.team.Named(signer.Emails[0]) == member {
			l.lines = slices.Delete(l.lines, signer.Line-1, signer.Line)
		}
	}
	return member.Name(), l.reparse()
}

// A fileSource reads one version of the project's files. It returns nil for a file that is missing.
type fileSource func(p *project.Project, name string) ([]byte, error)

// stagedFile reads what the next commit would hold.
func stagedFile(p *project.Project, name string) ([]byte, error) {
	if p.Private {
		return workFile(p, name)
	}
	staged, err := p.Repo.Read(":" + name)
	return staged.Data, err
}

// rulesWith returns the rules that the list makes with the other files.
func (l *List) rulesWith(p *project.Project, read fileSource) (*gate.Rules, error) {
	settings, err := read(p, gate.PolicyFile)
	if err != nil {
		return nil, err
	}
	mailmap, _ := read(p, policy.MailmapFile) // git too passes over one that it cannot read
	rules, err := policy.Parse(settings, l.content(), mailmap)
	if err != nil {
		return rules, err
	}
	for _, location := range rules.OwnersFiles() {
		if data, _ := read(p, location); data != nil {
			return rules.WithOwners(location, data)
		}
	}
	return rules, nil
}

// stageSettings is the command that stages the edits to the files which the rules are made of.
func stageSettings(p *project.Project) string {
	names := []string{gate.PolicyFile, policy.MailmapFile}
	if own, _ := p.Policy(); own != nil {
		names = append(names, gate.Rules{Policy: *own}.OwnersFiles()...)
	}
	command := "git add --"
	for _, name := range names {
		edited, _ := workFile(p, name)
		if staged, _ := stagedFile(p, name); !bytes.Equal(edited, staged) {
			command += " " + text.Shell(p.PathFromHere(name))
		}
	}
	return command
}
