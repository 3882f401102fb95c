package gate

import (
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/internal/text"
)

// The reasons why the way of working stops an edit or a commit.
const (
	DoDMissing     Code = "dod-missing"
	DoDUnmet       Code = "dod-unmet"
	MessageInvalid Code = "message-invalid"
	TestsTooEarly  Code = "tests-before-review"
)

// Undefined returns the files of a pending commit that need a definition of done.
// Setting rein up needs none, nor does listing a key, nor a merge.
func (g *Gate) Undefined(c Change, byAgent bool) ([]string, error) {
	t, err := g.trialOf(AtCommit, c)
	if err != nil || t.source == c.Tree || len(c.commits[len(c.commits)-1].Parents) > 1 {
		return nil, err
	}
	rules, err := g.RulesFor(c)
	if err != nil || rules.DoD.BeforeCommit == Nobody || rules.DoD.BeforeCommit == Agents && !byAgent {
		return nil, err
	}
	changes, err := g.repo.Diff(c.Base, c.Tree)
	return slices.DeleteFunc(rules.Source(paths(changes)), policy.InDir), err
}

// IsApproved reports whether a change has an approval that would let it be
// committed, even where the policy asks for none.
func (g *Gate) IsApproved(c Change) (bool, error) {
	if c.Empty() {
		return true, nil
	}
	j, err := g.judgeOf(c)
	if err != nil {
		return false, err
	}
	return j.cover(rule{accepts: j.isHeardApproval}).covered, j.err
}

// NeedsDoD is the refusal of work on source that has no definition of done. The
// names are those of open definitions that could be taken up.
func NeedsDoD(summary string, files, open []string) Problem {
	p := Problem{Code: DoDMissing, Summary: summary, Files: files,
		Fixes: []Fix{{"say what done means", `rein dod new "TITLE" --criterion "WHAT WILL BE TRUE :: COMMAND THAT SHOWS IT"`}}}
	if len(files) > 0 {
		p.Details = []Detail{{"source", text.Some(files, maxListed)}}
	}
	for _, name := range open[:min(len(open), 3)] {
		p.Fixes = append(p.Fixes, Fix{"or take up an open one", "rein dod use " + text.Shell(name)})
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
	p := &Problem{Code: MessageInvalid, Details: []Detail{{"subject", subject}},
		Fixes: []Fix{{"edit the message", `git commit --edit --file="$(git rev-parse --git-path COMMIT_EDITMSG)"`}}}
	switch {
	case m.Conventional && !policy.IsConventional(subject):
		p.Summary = "the subject is not a Conventional Commit"
		p.Details = append(p.Details, Detail{"the form", "TYPE(optional scope): description"}, Detail{"the types", strings.Join(policy.CommitTypes, ", ")})
	case !m.Pattern.Allows(subject):
		p.Summary = "the subject does not match the policy's pattern"
		p.Details = append(p.Details, Detail{"the pattern", m.Pattern.Source()})
	default:
		return nil
	}
	return p
}

