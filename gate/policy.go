// Package gate decides whether a change may be committed, pushed or merged.
//
// An approval is an edge between two trees, and a change is covered when edges
// that count lead from its first tree to its last. Policy, Team and Weigh are
// plain values and functions; a Gate gathers the facts for them from a
// repository. A method returns a Verdict when it can tell, and an error when it
// cannot: never treat an error as a pass.
package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"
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
	Profile   Profile  `toml:"profile"`
	Enforce   bool     `toml:"enforce"`
	Protected []Branch `toml:"protected"`
	Review    Review   `toml:"review"`
	Sync      Sync     `toml:"sync"`
}

// Review is the policy's [review] section.
type Review struct {
	BeforeCommit bool  `toml:"before_commit"`
	BeforeMerge  Scope `toml:"before_merge"`
	Sensitive    Paths `toml:"sensitive"`
	ModelMerges  bool  `toml:"model_merges"`
}

// Sync is the policy's [sync] section.
type Sync struct {
	Remotes []string `toml:"remotes"` // names only, so a clone cannot redirect records
	Trail   bool     `toml:"trail"`
}

// DefaultPolicy returns what a profile means where nothing overrides it.
func DefaultPolicy(profile Profile) Policy {
	p := Policy{
		Profile: profile, Enforce: true, Protected: []Branch{"main", "master"},
		Review: Review{BeforeCommit: true, BeforeMerge: Everything, Sensitive: NewPaths(
			".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/workflows/", ".gitlab-ci.yml", ".gitlab/ci/",
			".circleci/", "Jenkinsfile", "auth", "auth.*", "auth_*", "authentication*", "authorization*",
			"payment", "payments", "payment.*", "payments.*", "migrations/", "migrate/")},
		Sync: Sync{Remotes: []string{"origin"}},
	}
	switch profile {
	case Lean:
		p.Review.BeforeCommit, p.Review.BeforeMerge = false, SensitivePaths
	case Strict:
		p.Review.BeforeMerge, p.Review.Sensitive = EachCommit, NewPaths("*")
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
	if err != nil {
		return DefaultPolicy(Standard), err
	}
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

// IsSensitive reports whether a path needs more than an ordinary review.
// No setting takes the policy's own folder off the list.
func (p Policy) IsSensitive(file string) bool {
	return inPolicyDir(file) || p.Review.Sensitive.Match(file)
}

func inPolicyDir(file string) bool {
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

// Paths is a list of gitignore patterns. Letter case is ignored, since on some
// file systems Auth/ and auth/ are one folder.
type Paths []Pattern

// A Pattern is one line of a gitignore file.
type Pattern struct {
	text             string
	parts            []string // each is ** or a pattern for path.Match
	negated, dirOnly bool
}

// NewPaths compiles patterns that are known to be valid.
func NewPaths(patterns ...string) Paths {
	paths := make(Paths, len(patterns))
	for i, text := range patterns {
		p := Pattern{text: text}
		text, p.negated = strings.CutPrefix(strings.ToLower(text), "!")
		text, p.dirOnly = strings.CutSuffix(text, "/")
		if !strings.Contains(text, "/") {
			text = "**/" + text
		}
		p.parts = strings.Split(negatedClass.Replace(strings.TrimPrefix(text, "/")), "/")
		if p.parts[len(p.parts)-1] == "**" {
			// A final ** means what is inside a folder, and not the folder.
			p.parts = append(p.parts, "*")
		}
		paths[i] = p
	}
	return paths
}

var negatedClass = strings.NewReplacer(`\[`, `\[`, "[!", "[^")

// UnmarshalText refuses a pattern that would silently match nothing.
func (p *Pattern) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	if strings.HasPrefix(strings.TrimPrefix(written, "!"), "./") {
		written = strings.Replace(written, "./", "/", 1)
	}
	pattern := NewPaths(written)[0]
	if strings.HasPrefix(written, "#") {
		return fmt.Errorf(`%q is a comment; a name that starts with # is written \#`, text)
	}
	for _, part := range pattern.parts {
		_, malformed := path.Match(part, "")
		_, escaped, hasEscape := strings.Cut(part, `\`)
		switch {
		case hasEscape && strings.IndexAny(escaped, `*?[]!# \,`) != 0:
			return fmt.Errorf("%q has a backslash; separate folders with /", text)
		case malformed != nil, part == "", part == ".", part == "..", strings.Contains(part, "[:"), strings.ContainsFunc(part, unicode.IsControl):
			return fmt.Errorf("%q is not a valid pattern", text)
		case strings.Count(part, ",") > strings.Count(part, `\,`):
			return fmt.Errorf(`%q has a comma; give each pattern its own quotes, or write a comma in a name as \,`, text)
		}
	}
	*p = pattern
	return nil
}

func (p Pattern) String() string { return p.text }

// Match reports whether the patterns include the file. As in git, the last one
// that applies decides, and none takes a file out of an included folder.
func (paths Paths) Match(file string) bool {
	names := strings.Split(strings.ToLower(file), "/")
	for depth := 1; depth <= len(names); depth++ {
		for _, p := range slices.Backward(paths) {
			if (depth < len(names) || !p.dirOnly) && matchParts(p.parts, names[:depth]) {
				if !p.negated {
					return true
				}
				break
			}
		}
	}
	return false
}

// matchParts works from the end, where most paths fail at once. After a
// mismatch only the latest ** needs to take one more name.
func matchParts(parts, names []string) bool {
	p, n := len(parts)-1, len(names)-1
	star, resume := -1, 0
	for n >= 0 {
		switch {
		case p == 0 && parts[p] == "**":
			return true
		case p >= 0 && parts[p] == "**":
			star, resume, p = p, n, p-1
		case p >= 0 && matchName(parts[p], names[n]):
			p, n = p-1, n-1
		case star >= 0:
			resume--
			p, n = star-1, resume
		default:
			return false
		}
	}
	return !slices.ContainsFunc(parts[:p+1], func(part string) bool { return part != "**" })
}

func matchName(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok
}
