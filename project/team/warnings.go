package team

import (
	"fmt"
	"slices"

	"rein/gate"
	"rein/gate/policy"
)

// warningsOf says what a request would give beyond one more person's say. The rules
// are those before it lands, and those after.
func warningsOf(q *Request, before, after gate.Rules) (warnings []string) {
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	var joined []*gate.Member
	joins := func(member *gate.Member, shared string) {
		if member != nil && !slices.Contains(joined, member) {
			joined = append(joined, member)
			warn("%s is listed already, with the same %s: whoever holds this key will sign as %[1]s; "+
				"accept it only if they say that it is theirs", member.Name(), shared)
		}
	}
	joins(before.Named(q.Email), "email")
	for _, s := range q.Signers {
		joins(before.Holder(s.Key), "key")
	}
	for _, login := range append(q.Logins(), policy.Login(q.Email)) {
		if member := before.WithLogin(login); member != nil && after.Named(member.Name()) == after.Named(q.Email) {
			joins(member, "login")
		} else if member != nil {
			warn("the login %s belongs to %s, and this would list a second person under it", login, member.Name())
		}
	}
	if alike := before.Place("", q.Email); alike != nil && !slices.Contains(joined, alike) {
		warn("%s looks like an address of %s, and would count as a second person", q.Email, alike.Name())
	}
	for _, m := range mentionsOf(after, after.Named(q.Email)) {
		warn("this key gets a say of its own: %s names its holder in %s", m.File, m.Setting)
	}
	return warnings
}
