package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rein/internal/config"
	"rein/internal/known"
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
	patterns := []string{"*.md", "*.markdown", "*.rst", "*.adoc", "**/docs/**/*.txt", "**/docs/**/*.png", "**/docs/**/*.jpg", "**/docs/**/*.svg",
		"README", "README.txt", "LICENSE", "LICENSE.txt", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "CHANGELOG.txt",
		"!requirements*.txt", "!CMakeLists.txt", "!AGENTS.md", "!SKILL.md", "!**/.agents/**"}
	for _, pattern := range known.Collect(func(c known.Client) []string { return c.Instructions }) {
		patterns = append(patterns, "!"+pattern)
	}
	return NewPaths(patterns...)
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

// Allows reports whether the text matches, as any does where there is no expression.
func (e Expression) Allows(text string) bool { return e.re == nil || e.re.MatchString(text) }

// Source returns the expression as it was written.
func (e Expression) Source() string { return e.re.String() }

// IsSet reports whether there is a rule.
func (m Message) IsSet() bool { return m.Conventional || m.Pattern.re != nil }

// CommitTypes are the types that a Conventional Commit may have.
var CommitTypes = []string{"feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert"}

// IsConventional reports whether the subject is that of a Conventional Commit.
func IsConventional(subject string) bool {
	head, description, _ := strings.Cut(subject, ": ")
	kind, scope, scoped := strings.Cut(strings.TrimSuffix(head, "!"), "(")
	scope, closed := strings.CutSuffix(scope, ")")
	return slices.Contains(CommitTypes, strings.ToLower(kind)) && strings.TrimSpace(description) != "" &&
		(!scoped || closed && strings.TrimSpace(scope) != "" && !strings.ContainsAny(scope, "()"))
}
