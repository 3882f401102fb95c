package report

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/internal/git"
	"rein/notes"
	"rein/project"
)

// A Commit is a commit, and what the records say of it.
type Commit struct {
	gate.Finding
	Landed time.Time `json:"landed"`
	// Agent and Definition come from a link record that a listed key signed.
	Agent      string `json:"agent,omitempty"`
	Definition string `json:"definition,omitempty"`
	// AgentHint is a trailer that no record bears out.
	AgentHint string                  `json:"agent_hint,omitempty"`
	Slots     map[string]notes.Result `json:"checks,omitempty"`

	title    string // the definition's
	tree     gate.ID
	team     gate.Team // those listed when it landed
	isChange bool      // it is neither a merge nor empty
	isFirst  bool      // no earlier commit has its tree
}

// checks is the outcome of all that ran on the commit, or "" if nothing did.
func (c Commit) checks() (all notes.Result) {
	for _, result := range c.Slots {
		if all != notes.Failed {
			all = result
		}
	}
	return all
}

// history lists the commits that the query chooses, each in the state that the gate gives it.
func history(p *project.Project, q Query) ([]Commit, error) {
	verdict, err := p.Gate.Range(gate.AtMerge, "", q.Tip)
	if err != nil {
		return nil, err
	}
	commits, err := landed(p, q)
	if err != nil {
		return nil, err
	}
	findings := make(map[gate.ID]gate.Finding, len(verdict.Commits))
	for _, f := range verdict.Commits {
		findings[f.ID] = f
	}
	ids, trees := make([]gate.ID, len(commits)), make([]gate.ID, len(commits))
	for i, c := range commits {
		ids[i], trees[i] = c.ID, c.tree
		if f, judged := findings[c.ID]; judged {
			commits[i].Finding = f
		}
	}
	if err := p.Gate.Runs().Load(trees...); err != nil {
		return nil, err
	}
	for i := range commits {
		if err := errors.Join(commits[i].readLink(p.Gate), commits[i].readChecks(p.Gate)); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(noteWeakened(p.Gate, commits), noteReaders(p.Gate, commits)); err != nil {
		return nil, err
	}
	return commits, p.Repo.ReadAll(ids, func(i int, o git.Object) error {
		if c := &commits[i]; c.isChange && c.Agent == "" {
			c.AgentHint = agentTrailer(o.Data)
		}
		return nil
	})
}

func noteWeakened(g *gate.Gate, newestFirst []Commit) error {
	at := func(i int) *Commit { return &newestFirst[len(newestFirst)-1-i] }
	findings := make([]gate.Finding, len(newestFirst))
	for i := range findings {
		findings[i].Tree = at(i).tree
	}
	err := g.NoteWeakened(findings, func(i int) gate.Team { return at(i).team })
	for i, f := range findings {
		at(i).Weakened = f.Weakened
	}
	return err
}

func noteReaders(g *gate.Gate, commits []Commit) error {
	findings := make([]gate.Finding, len(commits))
	for i, c := range commits {
		findings[i] = c.Finding
	}
	err := g.NoteReaders(findings, func(i int) gate.Team { return commits[i].team })
	for i, f := range findings {
		commits[i].Reviewers = f.Reviewers
	}
	return err
}

// landed lists the commits that the query chooses, newest first, as yet exempt.
func landed(p *project.Project, q Query) ([]Commit, error) {
	all, err := p.Repo.Commits([]gate.ID{q.Tip}, nil)
	if err != nil {
		return nil, err
	}
	byID, firstWith := make(map[gate.ID]git.Commit, len(all)), make(map[gate.ID]gate.ID, len(all))
	for _, c := range slices.Backward(all) {
		byID[c.ID], firstWith[c.Tree] = c, c.ID
	}
	arrivals, err := arrivalsOf(p, byID, q)
	if err == nil && q.Target != "" {
		all, err = p.Repo.Commits([]gate.ID{q.Tip}, []gate.ID{q.Target})
	}
	chosen := []Commit{}
	for _, c := range slices.Backward(all) {
		a := arrivals[c.ID]
		if a == nil || a.time.Before(q.Since) || !q.Until.IsZero() && !a.time.Before(q.Until) {
			continue
		}
		chosen = append(chosen, Commit{
			Finding: gate.Finding{ID: c.ID, Subject: c.Subject, Author: c.Author, State: gate.Exempt}, Landed: a.time, tree: c.Tree, team: a.team,
			isChange: len(c.Parents) == 0 || len(c.Parents) == 1 && byID[c.Parents[0]].Tree != c.Tree, isFirst: firstWith[c.Tree] == c.ID,
		})
	}
	return chosen, err
}

// An arrival is one step of the tip's first-parent line: a commit, with all that it merges.
type arrival struct {
	time time.Time
	team gate.Team
}

func arrivalsOf(p *project.Project, byID map[gate.ID]git.Commit, q Query) (map[gate.ID]*arrival, error) {
	line := []gate.ID{q.Tip}
	for c := byID[q.Tip]; len(c.Parents) > 0; c = byID[c.Parents[0]] {
		line = append(line, c.Parents[0])
	}
	slices.Reverse(line)
	steps := make([]arrival, len(line))
	var latest time.Time
	err := p.Repo.ReadAll(line, func(i int, o git.Object) error {
		// No date takes a commit to before its parent, or past the present.
		when, _ := o.Summary()
		if steps[i].time = q.Now; !when.After(q.Now) {
			if when.After(latest) {
				latest = when
			}
			steps[i].time = latest
		}
		return nil
	})
	changes, changesErr := p.Gate.PolicyChanges(q.Tip)
	if err := errors.Join(err, changesErr); err != nil {
		return nil, err
	}
	var team gate.Team
	arrivals := make(map[gate.ID]*arrival, len(byID))
	for i, id := range line {
		steps[i].team = team
		if len(changes) > 0 && changes[0].ID == id {
			changes = changes[1:]
			rules, err := p.Gate.RulesAt(id)
			if rules == nil && err != nil {
				return nil, err
			} else if rules != nil && err == nil {
				team = rules.Team
			}
			if len(steps[i].team.Signers) == 0 {
				steps[i].team = team
			}
		}
		for todo := []gate.ID{id}; len(todo) > 0; todo = todo[1:] {
			if arrivals[todo[0]] == nil {
				arrivals[todo[0]], todo = &steps[i], append(todo, byID[todo[0]].Parents...)
			}
		}
	}
	return arrivals, nil
}

// readLink credits a link to the commit that made its tree, and not to a revert that returns to it.
func (c *Commit) readLink(g *gate.Gate) error {
	if !c.isChange || !c.isFirst {
		return nil
	}
	entries, err := g.Runs().Read(c.tree)
	for _, e := range entries {
		if e.State == notes.Valid && e.Kind == notes.Link && c.team.Member(e.Key, e.Namespace) != nil && c.Agent == "" {
			c.Agent, c.Definition, c.title = e.Task.Agent, e.Task.Name, e.Task.Title
		}
	}
	return err
}

func (c *Commit) readChecks(g *gate.Gate) error {
	runs, err := g.Evidence(gate.AtMerge, c.team, c.tree)
	c.Slots = map[string]notes.Result{}
	for _, e := range runs {
		if e.Run.Result != notes.Empty && c.Slots[e.Run.Slot] != notes.Failed {
			c.Slots[e.Run.Slot] = e.Run.Result
		}
	}
	return err
}

func agentTrailer(commit []byte) string {
	_, rest, _ := bytes.Cut(commit, []byte("\nRein-Agent:"))
	name, _, _ := bytes.Cut(rest, []byte("\n"))
	return strings.TrimSpace(string(name))
}
