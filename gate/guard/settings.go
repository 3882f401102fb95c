package guard

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
)

// Settings are the user's [guard] section and the project's.
type Settings struct {
	User, Project gate.Guard
	// Accepted is set once the user has agreed to the project's section as it is.
	// Until then it can only make the guard stricter.
	Accepted bool
	// Fault says why a section could not be read. As its rules are then unknown,
	// every call is put to a person, except rein doctor and reading a settings file.
	Fault string
}

// Digest identifies a section, so that an acceptance ends when it changes.
func Digest(g gate.Guard) string {
	data, _ := json.Marshal(g)
	return fmt.Sprintf("%.16x", sha256.Sum256(data))
}

// UnknownRule returns an id under actions that names no rule or pack, or "".
func UnknownRule(g gate.Guard) string {
	for _, id := range slices.Sorted(maps.Keys(g.Actions)) {
		if !slices.ContainsFunc(Rules(), func(r Rule) bool { return r.ID == id || r.pack() == id }) {
			return id
		}
	}
	return ""
}

// Action returns what becomes of a call that a rule applies to.
func (s Settings) Action(r Rule) gate.Action {
	user := cmp.Or(actionIn(s.User, r), byPreset("standard", r))
	if project := actionIn(s.Project, r); project != "" && (s.Accepted || project.Above(user)) {
		return project
	}
	return user
}

// actionIn returns "" where the section leaves the rule alone.
func actionIn(g gate.Guard, r Rule) gate.Action {
	if r.pack() == ownPack {
		return ""
	}
	return cmp.Or(g.Actions[r.ID], g.Actions[r.pack()], byPreset(g.Preset, r))
}

func byPreset(preset gate.Preset, r Rule) gate.Action {
	switch {
	case preset == "":
		return ""
	case r.Severity == Critical, preset == "strict" && r.Severity == High:
		return gate.Deny
	case preset == "permissive" && r.Severity == Medium && r.pack() != selfPack:
		return gate.Allow
	default:
		return gate.Ask
	}
}

const ownPack = "own"

// applyOwn flags the users' rules that match, and reports whether one allows the call.
func (j *judge) applyOwn(matches func(gate.GuardRule) bool) (allowed bool) {
	for i, r := range slices.Concat(j.Settings.User.Rules, j.Settings.Project.Rules) {
		if !matches(r) {
			continue
		}
		name := cmp.Or(r.ID, r.Command, r.Path, r.Tool)
		rule := Rule{ownPack + "." + name, High, cmp.Or(r.Reason, "a rule of this project or user names it"), "rein guard rules"}
		switch r.Action {
		case gate.Allow:
			allowed = allowed || i < len(j.Settings.User.Rules) || j.Settings.Accepted
			continue
		case gate.Deny:
			rule.Severity = Critical
		default:
		}
		j.findings = append(j.findings, finding{rule: rule})
	}
	return allowed
}

// during judges something with the built-in rules off, if a user's rule allows it.
func (j *judge) during(allowed bool, f func()) {
	defer func(was bool) { j.allowed = was }(j.allowed)
	j.allowed = j.allowed || allowed
	f()
}

// commandMatches takes the pattern's first word for the program. The others must
// follow in order, with anything between them.
func commandMatches(pattern string, c command) bool {
	want := strings.Fields(pattern)
	if len(want) == 0 || !globMatch(path.Base(want[0]), c.name) {
		return false
	}
	want = want[1:]
	for _, arg := range c.args {
		if len(want) > 0 && (globMatch(want[0], arg.text) || matchesOne(want[0], arg.text)) {
			want = want[1:]
		}
	}
	return len(want) == 0
}

func globMatch(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok
}

// pathMatches reports whether a user's pattern names the file. With below, it is
// enough that the file is a folder above what the pattern spells out.
func (p places) pathMatches(pattern, file string, below bool) bool {
	root := p.project
	switch {
	case pattern == "":
		return false
	case strings.HasPrefix(pattern, "~/"):
		root, pattern = p.home, pattern[1:]
	case strings.HasPrefix(pattern, "//"):
		root, pattern = "/", pattern[1:]
	case strings.HasPrefix(pattern, "/") && gate.NewPaths(pattern).Match(file[1:]):
		return true // as people write an absolute path
	}
	rel, inside := under(root, file)
	if inside && (gate.NewPaths(pattern).Match(rel) || gate.NewPaths(pattern).Match(rel+"/x") && strings.HasSuffix(pattern, "/")) {
		return true
	}
	_, holds := under(file, filepath.Join(root, pattern))
	return below && holds && strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
}
