// Package policy reads what a repository asks of a change: its settings, the people
// who may sign, and who must approve which paths. It is all values, and reads no file.
package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"rein/internal/config"
)

// Where a repository keeps its policy.
const (
	Dir         = ".rein"
	PolicyFile  = Dir + "/config.toml"
	SignersFile = Dir + "/allowed_signers"
)

// A ConfigError is a fault in a policy or signers file, with its line.
type ConfigError = config.Error

// A Profile is a set of defaults for the other settings.
type Profile string

// The profiles.
const (
	Lean     Profile = "lean"
	Standard Profile = "standard"
	Strict   Profile = "strict"
)

// UnmarshalText accepts the name of a profile.
func (p *Profile) UnmarshalText(text []byte) error {
	return config.OneOf(p, text, Lean, Standard, Strict)
}

// A Scope is how much of a change needs a review before it merges.
type Scope string

// The scopes.
const (
	SensitivePaths Scope = "sensitive"
	Everything     Scope = "everything"
	EachCommit     Scope = "each-commit"
)

// UnmarshalText accepts the name of a scope.
func (s *Scope) UnmarshalText(text []byte) error {
	return config.OneOf(s, text, SensitivePaths, Everything, EachCommit)
}

// A Policy is the content of .rein/config.toml, with its profile's defaults.
type Policy struct {
	Profile   Profile  `toml:"profile"`   // the defaults for the other settings
	Enforce   bool     `toml:"enforce"`   // `false` reports without blocking, for a roll-out
	Protected []Branch `toml:"protected"` // branches, or patterns such as `release/*`, to which a push is a merge
	Review    Review   `toml:"review"`
	Checks    Checks   `toml:"checks"`
	DoD       DoD      `toml:"dod"`
	Trail     Trail    `toml:"trail"`
	Commit    Message  `toml:"commit"`
	Sync      Sync     `toml:"sync"`
	Guard     Guard    `toml:"guard"`
	Agent     Agent    `toml:"agent"`
}

// Review is the policy's [review] section.
type Review struct {
	BeforeCommit bool  `toml:"before_commit"` // a commit needs an approval
	BeforeMerge  Scope `toml:"before_merge"`  // what a merge needs reviewed: sensitive paths, the range as one, or each commit on its own
	Sensitive    Paths `toml:"sensitive"`     // gitignore patterns for what needs a hand approval; the list replaces the default
	ModelMerges  bool  `toml:"model_merges"`  // in a team, an automatic approval merges an ordinary change
	BeforeTests  bool  `toml:"before_tests"`  // an agent may run tests only on reviewed work; `rein gate` is exempt

	Rules      []OwnerRule `toml:"rules"`              // who must approve which paths; every rule that matches a changed path must be met
	CodeOwners bool        `toml:"codeowners"`         // the target's CODEOWNERS file gives rules too
	Dialect    Dialect     `toml:"codeowners_dialect"` // the forge whose way of reading that file holds (default: by its place and content)
	Groups     Groups      `toml:"groups"`             // the members of each group that a rule or CODEOWNERS names, such as `acme/billing`
	Bots       []Bot       `toml:"bots"`               // programs that may land some files with no reviewer
	Override   []Name      `toml:"override"`           // who may land a change without a colleague, in an emergency
}

// Sync is the policy's [sync] section.
type Sync struct {
	Remotes []string `toml:"remotes"` // the remotes that records are sent to; names only, so a clone cannot redirect them
	Trail   bool     `toml:"trail"`   // also share the trail, which holds prose
}

// DefaultPolicy returns what a profile means where nothing overrides it.
func DefaultPolicy(profile Profile) Policy {
	p := Policy{
		Profile: profile, Enforce: true, Protected: []Branch{"main", "master"},
		Review: Review{BeforeCommit: true, BeforeMerge: Everything, Sensitive: NewPaths(
			".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/workflows/", ".gitlab-ci.yml", ".gitlab/ci/",
			".circleci/", "Jenkinsfile", "auth", "auth.*", "auth_*", "authentication*", "authorization*",
			"payment", "payments", "payment.*", "payments.*", "migrations/", "migrate/")},
		Checks: Checks{Timeout: Duration(30 * time.Minute)},
		DoD:    DoD{BeforeEdit: true, BeforeCommit: Agents, Free: defaultFree()},
		Trail:  Trail{Dir: Dir + "/trail"},
		Sync:   Sync{Remotes: []string{"origin"}},
	}
	switch profile {
	case Lean:
		p.Review.BeforeCommit, p.Review.BeforeMerge = false, SensitivePaths
		p.DoD.BeforeEdit, p.DoD.BeforeCommit = false, Nobody
	case Strict:
		p.Review.BeforeMerge, p.Review.Sensitive = EachCommit, NewPaths("*")
		p.Checks.BeforeCommit, p.DoD.BeforeCommit = true, Everyone
	case Standard:
	}
	return p
}

// ParsePolicy reads a policy file. Its error is a *ConfigError, and comes with
// the standard profile.
func ParsePolicy(data []byte) (Policy, error) {
	p := DefaultPolicy(Standard)
	err := config.Decode(PolicyFile, data, &p)
	if err == nil && p.Profile != Standard {
		p = DefaultPolicy(p.Profile)
		err = config.Decode(PolicyFile, data, &p)
	}
	if i := slices.IndexFunc(p.Sync.Remotes, notRemoteName); err == nil && i >= 0 {
		err = config.Fault(PolicyFile, data, "sync.remotes", fmt.Sprintf(`%q is not the name of a remote, such as "origin"`, p.Sync.Remotes[i]))
	}
	if setting, message := p.Checks.fault(); err == nil && setting != "" {
		err = config.Fault(PolicyFile, data, setting, message)
	}
	if setting, message := p.Guard.Fault(); err == nil && setting != "" {
		err = config.Fault(PolicyFile, data, setting, message)
	}
	if message := p.Trail.fault(); err == nil && message != "" {
		err = config.Fault(PolicyFile, data, "trail.dir", message)
	}
	if err != nil {
		return DefaultPolicy(Standard), err
	}
	p.Checks.text = data
	return p, nil
}

func notRemoteName(name string) bool { return !isRefName(name) || strings.ContainsAny(name, "*?[") }

// isRefName allows glob characters. It refuses a comma, which git allows but
// which here means two names in one pair of quotes.
func isRefName(name string) bool {
	return !slices.Contains(strings.Split(name, "/"), "") && !strings.Contains(name, "..") && name[0] != '.' &&
		!strings.ContainsFunc(name, func(r rune) bool {
			return unicode.IsSpace(r) || unicode.In(r, unicode.C) || strings.ContainsRune(`~:\,`, r)
		})
}

// IsBranchName reports whether git would read the text as the name of a branch, and as nothing else.
func IsBranchName(name string) bool {
	return isRefName(strings.ReplaceAll(name, ",", "-")) && !strings.ContainsAny(name, "*?[^") && !strings.Contains(name, "@{")
}

// IsSensitive reports whether a path needs more than an ordinary review.
// No setting takes the policy's own files off the list.
func (p Policy) IsSensitive(file string) bool {
	return p.IsOwnFile(file) || p.Review.Sensitive.Match(file)
}

// IsOwnFile reports whether a change to the file could change who must approve.
// No bot and no override can make one.
func (p Policy) IsOwnFile(file string) bool {
	return InDir(file) || slices.ContainsFunc(p.OwnersFiles(), func(place string) bool { return strings.EqualFold(place, file) })
}

// InDir reports whether the file is in the policy's own folder.
func InDir(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	return strings.EqualFold(top, Dir)
}

// Protects reports whether a push to the branch is a merge.
func (p Policy) Protects(branch string) bool {
	return slices.ContainsFunc(p.Protected, func(b Branch) bool { return b.Match(branch) })
}

// A Branch is a branch's name, or a pattern such as "release/*".
type Branch string

// UnmarshalText refuses a pattern that no branch could match.
func (b *Branch) UnmarshalText(text []byte) error {
	name := strings.TrimPrefix(strings.TrimSpace(string(text)), "refs/heads/")
	if _, err := path.Match(name, ""); err != nil || !isRefName(name) || strings.ContainsAny(name[:1], "!^") {
		return fmt.Errorf("%q is not a branch name or pattern", text)
	}
	*b = Branch(name)
	return nil
}

// Match reports whether the pattern names the branch, or a folder that holds it.
func (b Branch) Match(branch string) bool {
	for name := branch; name != "." && name != "/"; name = path.Dir(name) {
		if ok, _ := path.Match(string(b), name); ok {
			return true
		}
		if !strings.HasSuffix(string(b), "*") {
			break
		}
	}
	return false
}
