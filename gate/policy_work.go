package gate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rein/internal/config"
	"rein/internal/text"
)

// The reasons why the way of working stops an edit or a commit.
const (
	DoDMissing     Code = "dod-missing"
	DoDUnmet       Code = "dod-unmet"
	MessageInvalid Code = "message-invalid"
	TestsTooEarly  Code = "tests-before-review"
)

// DoD is the policy's [dod] section, on definitions of done.
type DoD struct {
	BeforeEdit   bool       `toml:"before_edit"`   // an agent needs a definition of done before it edits source
	BeforeCommit Committers `toml:"before_commit"` // whose commits need a definition of done
	Free         Paths      `toml:"free"`          // gitignore patterns for what is not source
}

// Committers says whose commits need a definition of done.
type Committers string

// The choices.
const (
	Nobody   Committers = "none"
	Agents   Committers = "agents"
	Everyone Committers = "all"
)

// UnmarshalText accepts the name of a choice.
func (c *Committers) UnmarshalText(text []byte) error {
	return config.OneOf(c, text, Nobody, Agents, Everyone)
}

// defaultFree is documentation. What instructs an agent is source, whatever its format.
func defaultFree() Paths {
	return NewPaths("*.md", "*.markdown", "*.rst", "*.adoc", "**/docs/**/*.txt", "**/docs/**/*.png", "**/docs/**/*.jpg", "**/docs/**/*.svg",
		"README", "README.txt", "LICENSE", "LICENSE.txt", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "CHANGELOG.txt",
		"!requirements*.txt", "!CMakeLists.txt", "!AGENTS.md", "!CLAUDE.md", "!SKILL.md", "!**/.claude/**", "!**/.codex/**", "!**/.agents/**")
}

// Trail is the policy's [trail] section.
type Trail struct {
	Dir Folder `toml:"dir"` // the trail's folder, all of which git ignores; one that holds other files is refused
}

func (t Trail) fault() string {
	if top, _, _ := strings.Cut(strings.ToLower(string(t.Dir)), "/"); top == "." || top == ".git" || strings.EqualFold(string(t.Dir), Dir) {
		return fmt.Sprintf("%q cannot be the trail's folder, all of which git ignores", t.Dir)
	}
	return ""
}

// IsSource reports whether changing the file is work that needs a definition of
// done. The caller knows whether git ignores it.
func (p Policy) IsSource(file string) bool {
	return !p.Trail.Dir.Holds(file) && !p.DoD.Free.Match(file)
}

// Source returns those of the files that are source.
func (p Policy) Source(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !p.IsSource(file) })
}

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
	return slices.DeleteFunc(rules.Source(paths(changes)), inPolicyDir), err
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

// Message is the policy's [commit] section: an optional rule for a commit's subject.
type Message struct {
	Conventional bool       `toml:"conventional"` // a subject must be a Conventional Commit
	Pattern      Expression `toml:"pattern"`      // a subject must match this regular expression
}

// An Expression is a regular expression in a settings file.
type Expression struct{ re *regexp.Regexp }

// UnmarshalText compiles it.
func (e *Expression) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		return errors.New("the pattern is empty")
	}
	e.re, err = regexp.Compile(string(text))
	return err
}

// IsSet reports whether there is a rule.
func (m Message) IsSet() bool { return m.Conventional || m.Pattern.re != nil }

// Check returns what is wrong with a subject, or nil. Those that git writes pass.
func (m Message) Check(subject string) *Problem {
	for _, prefix := range []string{"Merge ", `Revert "`, `Reapply "`, "fixup! ", "squash! ", "amend! "} {
		if strings.HasPrefix(subject, prefix) {
			return nil
		}
	}
	p := &Problem{Code: MessageInvalid, Details: []Detail{{"subject", subject}},
		Fixes: []Fix{{"edit the message", `git commit --edit --file="$(git rev-parse --git-path COMMIT_EDITMSG)"`}}}
	switch {
	case m.Conventional && !isConventional(subject):
		p.Summary = "the subject is not a Conventional Commit"
		p.Details = append(p.Details, Detail{"the form", "TYPE(optional scope): description"}, Detail{"the types", strings.Join(commitTypes, ", ")})
	case m.Pattern.re != nil && !m.Pattern.re.MatchString(subject):
		p.Summary = "the subject does not match the policy's pattern"
		p.Details = append(p.Details, Detail{"the pattern", m.Pattern.re.String()})
	default:
		return nil
	}
	return p
}

var commitTypes = []string{"feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert"}

func isConventional(subject string) bool {
	head, description, _ := strings.Cut(subject, ": ")
	kind, scope, scoped := strings.Cut(strings.TrimSuffix(head, "!"), "(")
	scope, closed := strings.CutSuffix(scope, ")")
	return slices.Contains(commitTypes, strings.ToLower(kind)) && strings.TrimSpace(description) != "" &&
		(!scoped || closed && strings.TrimSpace(scope) != "" && !strings.ContainsAny(scope, "()"))
}
