package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"rein/gate/policy/codeowners"
	"rein/internal/config"
	"rein/internal/text"
)

// An OwnerRule is one [[review.rules]] section.
type OwnerRule struct {
	Paths     Paths     `toml:"paths"`     // gitignore patterns for what the rule is about
	Owners    []Name    `toml:"owners"`    // emails, logins such as `@cat`, or groups (default: any listed person)
	Approvals Approvals `toml:"approvals"` // how many of them must approve, not counting the author (default: `1`)
}

// Approvals is a number of people. It is 0 only where it was left out.
type Approvals int

// UnmarshalTOML refuses 0, which would read as a rule that asks for nothing.
func (a *Approvals) UnmarshalTOML(value any) error {
	n, isNumber := value.(int64)
	if !isNumber || n < 1 {
		return fmt.Errorf("%#v is not a number of people; it must be 1 or more, without quotes", value)
	}
	*a = Approvals(n)
	return nil
}

// A Dialect is a forge's way to read CODEOWNERS. It is empty where rein is to tell from the file.
type Dialect codeowners.Dialect

// UnmarshalText accepts the name of a forge.
func (d *Dialect) UnmarshalText(text []byte) error {
	return config.OneOf((*codeowners.Dialect)(d), text, codeowners.GitHub, codeowners.GitLab, codeowners.Gitea)
}

// OwnersFiles lists where CODEOWNERS may be, in order. It is empty unless the policy uses that file.
func (p Policy) OwnersFiles() []string {
	if !p.Review.CodeOwners {
		return nil
	}
	return codeowners.Locations(codeowners.Dialect(p.Review.Dialect))
}

// owners finds the rules for a path, among thousands. Most commands never ask, so
// all the work waits for the first question.
type owners struct {
	directory
	rules []OwnerRule
	file  func() *codeowners.File // it returns nil where there is none
	// isOwnFile reports whether the rules are read from a path.
	isOwnFile func(string) bool

	lock      sync.Mutex
	byName    map[string][]int // the rules by a name that their paths must hold; under "" are those with none
	ofRule    map[int]*Ownership
	ofEntry   map[*codeowners.Entry]*Ownership
	byPath    map[string][]*Ownership
	hasSource bool
}

func newOwners(r *Rules, location string, data []byte) *owners {
	o := &owners{
		directory: directory{r.Team, r.Review.Groups.byName()}, rules: r.Review.Rules, isOwnFile: r.IsOwnFile,
		hasSource: location != "" || len(r.Review.Rules) > 0,
	}
	dialect := codeowners.Dialect(r.Review.Dialect)
	o.file = sync.OnceValue(func() *codeowners.File {
		if location == "" {
			return nil
		}
		return codeowners.Parse(location, data, dialect)
	})
	return o
}

// HasOwners reports whether any path may have an owner rule.
func (r Rules) HasOwners() bool { return r.owners != nil && r.owners.hasSource }

// OwnersFile returns the CODEOWNERS file that is in force, or nil.
func (r Rules) OwnersFile() *codeowners.File {
	if r.owners == nil {
		return nil
	}
	return r.owners.file()
}

// SkippedOwners describes the first line of CODEOWNERS that gives no rule, or returns "".
func (r Rules) SkippedOwners() string {
	file := r.OwnersFile()
	if file == nil {
		return ""
	}
	fault, found := file.First(codeowners.Skipped)
	if !found {
		return ""
	}
	return fmt.Sprintf("%s:%d: %s", file.Location, fault.Line, fault.Message)
}

// OwnershipsOf returns the owner rules that a change to the paths must meet, each once.
func (r Rules) OwnershipsOf(paths []string) []*Ownership {
	if !r.HasOwners() {
		return nil
	}
	var all []*Ownership
	seen := map[*Ownership]bool{}
	for _, path := range paths {
		for _, o := range r.owners.of(path) {
			if !seen[o] {
				seen[o], all = true, append(all, o)
			}
		}
	}
	return all
}

func (o *owners) of(path string) []*Ownership {
	o.lock.Lock()
	defer o.lock.Unlock()
	if found, known := o.byPath[path]; known {
		return found
	}
	if o.byPath == nil {
		o.prepare()
	}
	found := slices.Concat(o.rulesFor(path), o.entriesFor(path))
	if o.isOwnFile(path) {
		// The files that could mend a rule must stay open to change.
		found = slices.DeleteFunc(found, (*Ownership).IsUnmeetable)
		for i, rule := range found {
			found[i] = rule.withoutUnknown()
		}
	}
	o.byPath[path] = found
	return found
}

func (o *owners) prepare() {
	o.byPath, o.byName = map[string][]*Ownership{}, make(map[string][]int, len(o.rules))
	o.ofRule, o.ofEntry = map[int]*Ownership{}, map[*codeowners.Entry]*Ownership{}
	for i, rule := range o.rules {
		for _, p := range rule.Paths {
			name := p.lastName()
			o.byName[name] = append(o.byName[name], i)
		}
	}
}

// lastName returns the last part of the pattern that has no wildcard, or "".
func (p Pattern) lastName() string {
	for _, part := range slices.Backward(p.parts) {
		if !strings.ContainsAny(part, `*?[\`) {
			return part
		}
	}
	return ""
}

func (o *owners) rulesFor(path string) (found []*Ownership) {
	candidates := slices.Clone(o.byName[""])
	for name := range strings.SplitSeq(fold(path), "/") {
		candidates = append(candidates, o.byName[name]...)
	}
	slices.Sort(candidates)
	for _, i := range slices.Compact(candidates) {
		if !o.rules[i].Paths.Match(path) {
			continue
		}
		if o.ofRule[i] == nil {
			o.ofRule[i] = o.ownership(o.rules[i].name(), o.rules[i].Owners, int(o.rules[i].Approvals))
		}
		found = append(found, o.ofRule[i])
	}
	return found
}

// entriesFor finds none for someone who works alone: CODEOWNERS says which colleague to ask, and they have none.
func (o *owners) entriesFor(path string) (found []*Ownership) {
	if o.team.People() < 2 {
		return nil
	}
	file := o.file()
	if file == nil {
		return nil
	}
	for _, e := range file.For(path) {
		if o.ofEntry[e] == nil {
			// A forge may have more people than rein lists, so its count is no settings error.
			count := min(e.Approvals, o.mostApprovals())
			o.ofEntry[e] = o.ownership(e.Pattern, NamesIn(e), count)
			o.ofEntry[e].Source = fmt.Sprintf("%s:%d", file.Location, e.Line)
		}
		found = append(found, o.ofEntry[e])
	}
	return found
}

// NamesIn returns the owners on a line of CODEOWNERS.
func NamesIn(e *codeowners.Entry) []Name {
	names := make([]Name, len(e.Owners))
	for i, owner := range e.Owners {
		names[i] = Name(owner)
	}
	return names
}

func (o *owners) ownership(name string, names []Name, count int) *Ownership {
	made := &Ownership{Name: name, Source: PolicyFile, Count: cmp.Or(count, 1), index: o}
	if len(names) > 0 {
		listed, unknown := o.resolve(names)
		made.Owners, made.Unknown, made.Groups = listed, spelt(unknown), o.groupsNaming(unknown, names)
	}
	return made
}

// mostApprovals is the number of colleagues that an author has. Someone who works alone approves their own work.
func (o *owners) mostApprovals() int { return max(1, o.team.People()-1) }

func (r OwnerRule) name() string {
	patterns := make([]string, len(r.Paths))
	for i, p := range r.Paths {
		patterns[i] = p.text
	}
	return text.Some(patterns, 3)
}

// fault says why the listed people can never meet a rule, or returns "".
func (o *owners) fault(r OwnerRule) string {
	count := cmp.Or(int(r.Approvals), 1)
	switch {
	case !slices.ContainsFunc(r.Paths, func(p Pattern) bool { return !p.negated }):
		return `a rule needs the paths that it is about; for all of them, write paths = ["*"]`
	case r.Owners != nil && len(r.Owners) == 0:
		return "the rule for " + r.name() + " has no owners; for any listed person, leave the setting out"
	case count > o.mostApprovals():
		return fmt.Sprintf("the rule for %s can never be met: it needs %s besides the author's, and the list has %s",
			r.name(), text.Count(count, "approval"), people(o.team.People()))
	case r.Owners == nil:
		return ""
	}
	listed, unknown := o.resolve(r.Owners)
	if len(listed) >= count {
		return ""
	}
	message := fmt.Sprintf("the rule for %s can never be met: it needs %s, and its listed owners are %s",
		r.name(), text.Count(count, "approval"), people(len(listed)))
	if len(unknown) > 0 {
		names, groups := spelt(unknown), o.groupsNaming(unknown, r.Owners)
		for i, name := range names {
			if group := groups[name]; group != "" {
				names[i] += " (" + InGroup(group) + ")"
			}
		}
		message += "; no listed person answers to " + text.Join(names)
	}
	return message
}

func people(n int) string {
	if n == 1 {
		return "1 person"
	}
	return fmt.Sprint(n, " people")
}
