package policy

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Name stands for some people: it is an email, a login such as @cat, or a group such as @acme/billing.
type Name string

// UnmarshalText refuses what is plainly not one name.
func (n *Name) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(text)))
	isForeign := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(",<>", r) }
	if !strings.Contains(name, "@") || strings.HasSuffix(name, "@") || strings.ContainsFunc(name, isForeign) {
		return fmt.Errorf(`%q is not one email, login or group, such as "cat@example.com", "@cat" or "@acme/billing"`, text)
	}
	*n = Name(name)
	return nil
}

// Groups holds each group's members, who may be groups too.
type Groups map[string][]Name

// byName joins the groups by the name that a rule would use, however their keys are spelt.
func (g Groups) byName() map[Name][]Name {
	all := make(map[Name][]Name, len(g))
	for key, members := range g {
		name := groupName(key)
		all[name] = append(all[name], members...)
	}
	return all
}

// groupName takes a GitLab role, such as @@maintainer, for a group.
func groupName(written string) Name {
	return Name("@" + strings.TrimLeft(strings.ToLower(strings.TrimSpace(written)), "@"))
}

// A directory finds the people whom names stand for.
type directory struct {
	team   Team
	groups map[Name][]Name
}

// resolve returns the listed people whom the names stand for, and the names that stand for none.
func (d directory) resolve(names []Name) (people []*Member, unknown []Name) {
	people = []*Member{}
	var opened []Name
	for todo := slices.Clone(names); len(todo) > 0; todo = todo[1:] {
		name := todo[0]
		if members := d.membersOf(name); len(members) > 0 {
			if !slices.Contains(opened, name) {
				opened, todo = append(opened, name), append(todo, members...)
			}
			continue
		}
		switch m := d.member(name); {
		case m != nil && m.IsPerson && !slices.Contains(people, m):
			people = append(people, m)
		case (m == nil || !m.IsPerson) && !slices.Contains(unknown, name):
			unknown = append(unknown, name)
		}
	}
	if len(people) == 0 && len(unknown) == 0 {
		unknown = opened // the groups only name each other
	}
	return people, unknown
}

// groupsNaming maps each of the unknown names that is not among the written ones to the group, reached from those, that holds it.
func (d directory) groupsNaming(unknown, written []Name) map[string]string {
	groups := map[string]string{}
	seen := slices.Clone(written)
	for i := 0; i < len(seen) && len(unknown) > 0; i++ {
		for _, member := range d.membersOf(seen[i]) {
			if slices.Contains(seen, member) {
				continue
			}
			seen = append(seen, member)
			if slices.Contains(unknown, member) {
				groups[string(member)] = string(seen[i])
			}
		}
	}
	return groups
}

// InGroup words the place of a name that a group holds.
func InGroup(group string) string {
	return "the group " + group + ", under [review.groups] in " + PolicyFile
}

func (d directory) membersOf(name Name) []Name {
	if len(d.groups) == 0 || !strings.HasPrefix(string(name), "@") {
		return nil
	}
	return d.groups[groupName(string(name))]
}

func (d directory) member(name Name) *Member {
	if login, isLogin := strings.CutPrefix(string(name), "@"); isLogin {
		return d.team.WithLogin(login)
	}
	// The mailmap has no say, as a change to it needs no second signature.
	return d.team.Named(string(name))
}

// Unknown lists the owners, in the policy and in CODEOWNERS, that no listed person answers to.
func (r Rules) Unknown() []string {
	if r.owners == nil {
		return nil
	}
	var names []Name
	for _, rule := range r.Review.Rules {
		names = append(names, rule.Owners...)
	}
	if file := r.OwnersFile(); file != nil {
		for _, entry := range file.Entries {
			names = append(names, NamesIn(entry)...)
		}
	}
	slices.Sort(names)
	_, unknown := r.owners.resolve(slices.Compact(names))
	slices.Sort(unknown)
	return spelt(slices.Compact(unknown))
}

// Idle words the settings that do nothing: an override or a bot that names no member, and a rule that matches none of the files.
func (r Rules) Idle(files []string) (all []string) {
	for _, name := range r.Review.Override {
		if len(r.PeopleNamed([]Name{name})) == 0 {
			all = append(all, "review.override names "+string(name)+", who is not a listed person")
		}
	}
	for _, bot := range r.Review.Bots {
		if r.Named(string(bot.Email)) == nil {
			all = append(all, "review.bots names "+string(bot.Email)+", whose key is not listed")
		}
	}
	if len(r.Review.Rules) == 0 {
		return all
	}
	r.OwnershipsOf(files)
	for i, rule := range r.Review.Rules {
		if len(files) > 0 && r.owners.ofRule[i] == nil {
			all = append(all, "the owner rule for "+rule.name()+" matches no file")
		}
	}
	return all
}

func spelt(names []Name) (all []string) {
	for _, name := range names {
		all = append(all, string(name))
	}
	return all
}

// Overriders lists the people who may land a change without a colleague.
func (r Rules) Overriders() []*Member { return r.PeopleNamed(r.Review.Override) }

// PeopleNamed returns the listed people whom the names stand for.
func (r Rules) PeopleNamed(names []Name) []*Member {
	if r.owners == nil {
		return []*Member{}
	}
	people, _ := r.owners.resolve(names)
	return people
}
