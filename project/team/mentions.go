package team

import (
	"fmt"
	"maps"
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
		if slices.Contains(rules.PeopleNamed(rule.Owners), member) {
			all = append(all, Mention{gate.PolicyFile, "the owner rule for " + text.Some(patternsOf(rule.Paths), 3)})
		}
	}
	if slices.Contains(rules.Overriders(), member) {
		all = append(all, Mention{gate.PolicyFile, "review.override"})
	}
	for _, group := range slices.Sorted(maps.Keys(rules.Review.Groups)) {
		if slices.Contains(rules.PeopleNamed(rules.Review.Groups[group]), member) {
			all = append(all, Mention{gate.PolicyFile, "the group " + group})
		}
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
		if slices.Contains(rules.PeopleNamed(policy.NamesIn(entry)), member) {
			owned = append(owned, fmt.Sprintf("%s (line %d)", entry.Pattern, entry.Line))
		}
	}
	if len(owned) > 0 {
		all = append(all, Mention{file.Location, "the owners of " + text.Some(owned, 5)})
	}
	return all
}

func patternsOf(paths gate.Paths) []string {
	patterns := make([]string, len(paths))
	for i, p := range paths {
		patterns[i] = p.String()
	}
	return patterns
}
