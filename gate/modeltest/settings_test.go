package modeltest

import (
	"fmt"
	"slices"
	"strings"
)

// An edition is what a policy says of who must approve. A team may change from one to another.
type edition struct {
	rules      []rule
	botPaths   paths
	overriders []person
}

type rule struct {
	paths     paths
	owners    []person // any listed person, if there are none
	approvals int      // 1, if it is 0
}

// Each of the paths is a folder, or the start of a name and a star.
type paths []string

func (p paths) match(file string) bool {
	return slices.ContainsFunc(p, func(one string) bool { return strings.HasPrefix(file, strings.TrimSuffix(one, "*")) })
}

const policyFolder = ".rein/"

// A team can meet the usable editions' rules with or without cat.
const (
	plainEdition   = 0
	usableEditions = 4
)

var editions = []edition{
	plainEdition: {},
	{
		rules: []rule{
			{paths{"lib/file16-*"}, []person{bob, cat, dan}, 2}, // too few, once cat is removed
			{paths{"auth/"}, []person{bob}, 0},
			{paths{"notes/"}, nil, 2},
		},
		botPaths: paths{"notes/", "lib/file18-*", policyFolder}, overriders: []person{ann, cat},
	},
	{
		rules: []rule{
			{paths{"lib/"}, []person{ann, cat}, 1},
			{paths{"lib/file17-*", "auth/file17-*"}, []person{ann, bob}, 2},
		},
		botPaths: paths{"lib/file16-*", "auth/", policyFolder}, overriders: []person{bob},
	},
	{
		rules: []rule{
			{paths{"lib/file16-*", "lib/file18-*"}, nil, 2},
			{paths{policyFolder, "lib/file17-*"}, []person{ann, dan}, 0},
		},
		overriders: []person{ann, dan},
	},
	usableEditions: {rules: []rule{{paths{"lib/"}, nil, 4}}},
	{rules: []rule{{paths{"lib/"}, []person{ann, eve}, 2}}},
	{rules: []rule{{paths{"lib/"}, []person{bot}, 1}}},
}

// editionNumber gives the plain one for the negative value that marks a conflict.
func (c content) editionNumber() int { return max(0, int(c[settingsFile])) % len(editions) }

func (c content) edition() edition { return editions[c.editionNumber()] }

// settings returns the policy's text. Each line ends on the slot's value, so that two
// edits share no line, as with any other slot.
func (c content) settings() string {
	e := c.edition()
	lines := []string{`protected = ["main", "release", "stable"]`}
	if e.overriders != nil {
		lines = append(lines, "[review]", "override = "+tomlList(emails(e.overriders)))
	}
	for _, r := range e.rules {
		lines = append(lines, "[[review.rules]]", "paths = "+tomlList(r.paths))
		if r.owners != nil {
			lines = append(lines, "owners = "+tomlList(emails(r.owners)))
		}
		if r.approvals != 0 {
			lines = append(lines, fmt.Sprint("approvals = ", r.approvals))
		}
	}
	if e.botPaths != nil {
		lines = append(lines, "[[review.bots]]", fmt.Sprintf("email = %q", bot.email()), "paths = "+tomlList(e.botPaths))
	}
	end := fmt.Sprintf(" # %d\n", c[settingsFile])
	return strings.Join(lines, end) + end
}

func emails(of []person) (all []string) {
	for _, p := range of {
		all = append(all, p.email())
	}
	return all
}

func tomlList(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }
