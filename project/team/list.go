// Package team changes the list of people who may sign.
//
// A change is made in the work tree and staged. It takes effect once it has landed, which
// needs an approval like any other change.
package team

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/project"
)

// A List is the work tree's file of signers. It keeps the comments and line ends of the file.
type List struct {
	lines []string // each keeps any \r
	team  gate.Team
}

// Read returns the list in the work tree.
func Read(p *project.Project) (*List, error) {
	data, err := p.WorkFile(gate.SignersFile)
	if err != nil {
		return nil, err
	}
	if data != nil {
		return parse(data)
	}
	// A sparse checkout may leave the file out of the work tree.
	staged, err := p.Repo.Read(":" + gate.SignersFile)
	if err != nil {
		return nil, err
	}
	if staged.ID == "" {
		return nil, gate.ErrNoPolicy
	}
	return parse(staged.Data)
}

func parse(data []byte) (*List, error) {
	team, err := gate.ParseTeam(data)
	return &List{strings.Split(strings.TrimSuffix(string(data), "\n"), "\n"), team}, err
}

// Stage writes the list, stages it, and returns the team that it describes.
func (l *List) Stage(p *project.Project) (gate.Team, error) {
	if err := p.WriteFile(gate.SignersFile, l.content()); err != nil {
		return gate.Team{}, err
	}
	return l.team, p.Repo.Stage(gate.SignersFile)
}

func (l *List) content() (data []byte) {
	newline := "\n"
	if slices.ContainsFunc(l.lines, func(line string) bool { return strings.HasSuffix(line, "\r") }) {
		newline = "\r\n"
	}
	for _, line := range l.lines {
		data = append(data, strings.TrimSuffix(line, "\r")+newline...)
	}
	return data
}

// reparse brings the team up to date with the lines.
func (l *List) reparse() (err error) {
	l.team, err = gate.ParseTeam(l.content())
	return err
}
