package gate

import (
	"slices"
	"strings"

	"rein/gate/explain"
	"rein/gate/policy"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// The reasons why the way of working stops an edit or a commit.
const (
	DoDMissing     Code = "dod-missing"
	DoDUnmet            = problem.DoDUnmet
	MessageInvalid Code = "message-invalid"
	TestsTooEarly  Code = "tests-before-review"
)

// Undefined returns the files of a pending commit that need a definition of done.
// Setting rein up needs none, nor does listing a key, nor a merge.
func (g *Gate) Undefined(c Change, byAgent bool) ([]string, error) {
	source, err := g.history.PolicySource(c.Target())
	if commits := c.Commits(); err != nil || source == "" || len(commits[len(commits)-1].Parents) > 1 {
		return nil, err
	}
	rules, err := g.RulesFor(c)
	if err != nil || rules.DoD.BeforeCommit == Nobody || (rules.DoD.BeforeCommit == Agents && !byAgent) {
		return nil, err
	}
	changes, err := g.history.Diff(c.Base, c.Tree)
	return slices.DeleteFunc(rules.Source(verify.Paths(changes)), policy.InDir), err
}

// NeedsDoD is the refusal of work on source that has no definition of done. The
// names are those of open definitions that could be taken up.
func NeedsDoD(summary string, files, open []string) Problem {
	p := Problem{Code: DoDMissing, Summary: summary, Files: files,
		Fixes: []Fix{{Label: "say what done means", Command: `rein dod new "TITLE" --criterion "WHAT WILL BE TRUE :: COMMAND THAT SHOWS IT"`}}}
	if len(files) > 0 {
		p.Details = []Detail{{Label: "source", Text: text.Some(files, explain.MaxListed)}}
	}
	for _, name := range open[:min(len(open), 3)] {
		p.Fixes = append(p.Fixes, Fix{Label: "or take up an open one", Command: "rein dod use " + text.Shell(name)})
	}
	return p
}

// CheckSubject returns what is wrong with a subject, or nil. Those that git writes pass.
func CheckSubject(m Message, subject string) *Problem {
	for _, prefix := range []string{"Merge ", `Revert "`, `Reapply "`, "fixup! ", "squash! ", "amend! "} {
		if strings.HasPrefix(subject, prefix) {
			return nil
		}
	}
	p := &Problem{Code: MessageInvalid, Details: []Detail{{Label: "subject", Text: subject}},
		Fixes: []Fix{{Label: "edit the message", Command: `git commit --edit --file="$(git rev-parse --git-path COMMIT_EDITMSG)"`}}}
	switch {
	case m.Conventional && !policy.IsConventional(subject):
		p.Summary = "the subject is not a Conventional Commit"
		p.Details = append(p.Details, Detail{Label: "the form", Text: "TYPE(optional scope): description"}, Detail{Label: "the types", Text: strings.Join(policy.CommitTypes, ", ")})
	case !m.Pattern.Allows(subject):
		p.Summary = "the subject does not match the policy's pattern"
		p.Details = append(p.Details, Detail{Label: "the pattern", Text: m.Pattern.Source()})
	default:
		return nil
	}
	return p
}

// TaskNames returns the definitions of done that the commits were made under.
func (g *Gate) TaskNames(commits []git.Commit) ([]string, error) {
	trees := make([]ID, len(commits))
	for i, c := range commits {
		trees[i] = c.Tree
	}
	if err := g.Runs().Load(trees...); err != nil {
		return nil, err
	}
	var names []string
	for _, tree := range trees {
		tasks, err := g.Linked(tree)
		if err != nil {
			return nil, err
		}
		for _, task := range tasks {
			if !slices.Contains(names, task.Name) {
				names = append(names, task.Name)
			}
		}
	}
	return names, nil
}

// Linked returns the definitions of done that a tree was committed under.
func (g *Gate) Linked(tree ID) ([]*notes.Task, error) {
	entries, err := g.Runs().Read(tree)
	var tasks []*notes.Task
	for _, e := range entries {
		if e.State == notes.Valid && e.Kind == notes.Link {
			tasks = append(tasks, e.Task)
		}
	}
	return tasks, err
}
