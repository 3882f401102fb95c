package guard

import (
	"cmp"
	"slices"

	"rein/gate"
)

// An OwnRule is a rule or a protected path from the settings.
type OwnRule struct {
	ID      string      `json:"id"`
	From    string      `json:"from"` // user or project
	Kind    string      `json:"kind"` // command, path, tool or protected
	Pattern string      `json:"pattern"`
	Action  gate.Action `json:"action"`
	InForce bool        `json:"in_force"`
}

// OwnRules lists the user's own rules and protected paths, and then the project's.
func (s Settings) OwnRules() []OwnRule {
	return append(s.rulesOf("user", s.User), s.rulesOf("project", s.Project)...)
}

func (s Settings) rulesOf(from string, section gate.Guard) []OwnRule {
	own := []OwnRule{}
	for _, r := range section.Rules {
		kind, pattern := "command", cmp.Or(r.Command, r.Path, r.Tool)
		if r.Path != "" {
			kind = "path"
		} else if r.Tool != "" {
			kind = "tool"
		}
		inForce := from == "user" || r.Action != gate.Allow || s.Accepted
		own = append(own, OwnRule{"own." + cmp.Or(r.ID, pattern), from, kind, pattern, cmp.Or(r.Action, gate.Ask), inForce})
	}
	builtIn := Rules()
	protected := builtIn[slices.IndexFunc(builtIn, func(r Rule) bool { return r.ID == "files.protected" })]
	for _, pattern := range section.Protected {
		own = append(own, OwnRule{protected.ID, from, "protected", pattern, s.Action(protected), true})
	}
	return own
}

// A Loosening is one thing that a project's section allows beyond the user's.
type Loosening struct {
	What string      `json:"what"`
	From gate.Action `json:"from,omitempty"`
	To   gate.Action `json:"to"`
}

// Loosenings lists what takes effect only once a person has accepted the project's section.
func (s Settings) Loosenings() []Loosening {
	with, without := s, s
	with.Accepted, without.Accepted = true, false
	all := []Loosening{}
	for _, r := range Rules() {
		if from, to := without.Action(r), with.Action(r); from != to {
			all = append(all, Loosening{r.ID, from, to})
		}
	}
	for _, r := range without.rulesOf("project", s.Project) {
		if !r.InForce {
			all = append(all, Loosening{What: r.Kind + " " + r.Pattern, To: r.Action})
		}
	}
	return all
}
