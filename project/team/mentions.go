package team

import (
	"fmt"
	"slices"

	"rein/gate"
	"rein/gate/policy"
	"rein/internal/text"
)

// A Mention is a setting that gives a member a say of their own.
type Mention struct{ File, Setting string }

// mentionsOf lists the owner rules, overrides and bots that name a member: by an email, a login or a group.
func mentionsOf(rules gate.Rules, member *gate.Member) (all []Mention) {
	for _, rule := range rules.Review.Rules {
		if slices.Contains(peopleNamed(rules, rule.Owners), member) {
			all = append(all, Mention{gate.PolicyFile, "the owner rule for " + text.Some(patternsOf(rule.Paths), 3)})
		}
	}
	if slices.Contains(rules.Overriders(), member) {
		all = append(all, Mention{gate.PolicyFile, "review.override"})
	}
	if rules.IsBot(member) {
		all = append(all, Mention{gate.PolicyFile, "review.bots"})
	}
	file := rules.OwnersFile()
	if file == nil {
		return all
	}
	var owned []string
	for _, entry := range file.Entries {
		if slices.Contains(peopleNamed(rules, entry.Owners), member) {
			owned = append(owned, fmt.Sprintf("%s (line %d)", entry.Pattern, entry.Line))
		}
	}
	if len(owned) > 0 {
		all = append(all, Mention{file.Location, "the owners of " + text.Some(owned, 5)})
	}
	return all
}

// peopleNamed resolves names as the rules resolve those of review.override, which is how they resolve any.
func peopleNamed[S ~string](rules gate.Rules, names []S) []*gate.Member {
	rules.Review.Override = make([]policy.Name, len(names))
	for i, name := range names {
		rules.Review.Override[i] = policy.Name(name)
	}
	return rules.Overriders()
}

func patternsOf(paths gate.Paths) []string {
	patterns := make([]string, len(paths))
	for i, p := range paths {
		patterns[i] = p.String()
	}
	return patterns
}
