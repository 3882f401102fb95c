// Package team changes the list of people who may sign.
//
// A member makes a change in the work tree, and stages it. A newcomer sends theirs as a request: a
// branch that only adds their lines. Either takes effect once it has landed, which needs approvals
// like any other change.
package team

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/project"
)

// A List is a file of signers. It keeps the comments and line ends of the file.
type List struct {
	lines []string // each with its line end, which the last may lack
	team  gate.Team
}

// Read returns the list in the work tree.
func Read(p *project.Project) (*List, error) {
	data, err := workFile(p, gate.SignersFile)
	if err != nil {
		return nil, err
	}
	if data == nil {
		return nil, gate.ErrNoPolicy
	}
	return parse(data)
}

// workFile returns nil where there is no such file.
func workFile(p *project.Project, name string) ([]byte, error) {
	data, err := p.WorkFile(name)
	if data != nil || err != nil {
		return data, err
	}
	// A sparse checkout may leave the file out of the work tree.
	staged, err := p.Repo.Read(":" + name)
	return staged.Data, err
}

// listAt returns the list in a commit or tree.
func listAt(p *project.Project, id gate.ID) (*List, error) {
	file, err := p.Repo.Read(string(id) + ":" + gate.SignersFile)
	if err != nil {
		return nil, err
	}
	return parse(file.Data)
}

func parse(data []byte) (*List, error) {
	team, err := gate.ParseTeam(data)
	return &List{slices.Collect(strings.Lines(string(data))), team}, err
}

// Stage writes the list, stages it, and returns the team that it describes.
func (l *List) Stage(p *project.Project) (gate.Team, error) {
	if err := p.WriteFile(gate.SignersFile, l.content()); err != nil {
		return gate.Team{}, err
	}
	return l.team, p.Repo.Stage(gate.SignersFile)
}

func (l *List) content() []byte { return []byte(strings.Join(l.lines, "")) }

// reparse brings the team up to date with the lines.
func (l *List) reparse() (err error) {
	l.team, err = gate.ParseTeam(l.content())
	return err
}

// insert puts the signers' lines below the first n lines.
func (l *List) insert(n int, signers ...gate.Signer) error {
	newline := "\n"
	if strings.HasSuffix(l.lines[0], "\r\n") {
		newline = "\r\n"
	}
	if !strings.HasSuffix(l.lines[n-1], "\n") {
		l.lines[n-1] += newline
	}
	for i, signer := range signers {
		l.lines = slices.Insert(l.lines, n+i, signer.String()+newline)
	}
	return l.reparse()
}

// addedTo returns the signers whose lines the list has and an older one lacks. It
// reports false if the two differ in any other way.
func (l *List) addedTo(old *List) (added []gate.Signer, isAll bool) {
	kept := 0
	for i, line := range l.lines {
		if kept < len(old.lines) && isKept(old.lines[kept], line) {
			kept++
			continue
		}
		at, isSigner := slices.BinarySearchFunc(l.team.Signers, i+1, func(s gate.Signer, n int) int { return s.Line - n })
		if !isSigner {
			return nil, false
		}
		added = append(added, l.team.Signers[at])
	}
	return added, kept == len(old.lines)
}

// isKept allows for the line end that a last line gains when another follows it.
func isKept(old, line string) bool {
	return line == old || line == old+"\n" || line == old+"\r\n"
}
