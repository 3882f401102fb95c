package done

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/text"
	"rein/trail/plan"
)

// commit commits the move alone, through the hooks. What the gate would refuse
// stays staged, and the report says how to go on.
func (m *move) commit(name string, o Options, r *Report) error {
	var added []string
	for _, file := range m.tracked {
		added = append(added, m.archived(file))
	}
	paths := slices.Concat(m.tracked, added)
	if err := cmp.Or(m.Repo.Stage(added...), m.Repo.Unstage(m.tracked...)); err != nil {
		return err
	}
	tree, err := m.Repo.TreeWith(m.head, paths...)
	if err != nil {
		return err
	}
	c, err := m.Gate.Pending(tree)
	if err != nil {
		return err
	}
	if m.User.Agent() == nil && m.isOnlyMoved(c) {
		if err := o.Approve(m.Project, c); err != nil {
			return err
		}
	}
	v, err := m.Check(gate.AtCommit, c)
	if err != nil {
		return err
	}
	rules, err := m.Gate.RulesFor(c)
	if err != nil {
		return err
	}
	subject := "Archive the plan " + name
	if rules.Commit.Conventional {
		subject = "chore: archive the plan " + name
	}
	if misfit := gate.CheckSubject(rules.Commit, subject) != nil; v.Blocks() || misfit {
		command := "git commit -m " + text.Shell(subject)
		if misfit {
			command = "git commit"
		}
		for _, p := range v.Problems {
			r.Next = append(r.Next, p.In(m.Top).Fixes...)
		}
		rest := problem("", "", "commit the move", command+" -- "+strings.Join(quoted(paths), " "))
		r.Next, r.Archive.Staged = append(r.Next, rest.In(m.Top).Fixes...), true
		return nil
	}
	if err := m.Repo.CommitOnly(subject, paths); err != nil {
		return stopped(err, problem(ArchiveRefused, "the plan's move is staged, but git did not commit it", "put that right, and run", o.Again))
	}
	if r.Archive.Commit, err = m.Repo.Resolve("HEAD"); err != nil {
		return err
	}
	v, err = m.Gate.Range(gate.AtMerge, m.head, r.Archive.Commit)
	for _, p := range m.ForUser(v).Problems {
		for _, fix := range p.In(m.Top).Fixes {
			r.Next = append(r.Next, gate.Fix{Label: "before it can land, " + fix.Label, Command: fix.Command})
		}
	}
	return err
}

// isOnlyMoved reports whether the change leaves the plan's files as they were, but for
// ticks. Nothing else may be approved unseen.
func (m *move) isOnlyMoved(c gate.Change) bool {
	return !slices.ContainsFunc(m.tracked, func(file string) bool {
		before, errBefore := m.Repo.VersionAt(c.Base, file)
		after, errAfter := m.Repo.VersionAt(c.Tree, m.archived(file))
		return cmp.Or(errBefore, errAfter) != nil || before != after && (file != m.file || !plan.SameButTicks(m.content(before), m.content(after)))
	})
}

func quoted(paths []string) (words []string) {
	for _, path := range paths {
		words = append(words, text.Shell(path))
	}
	return words
}
