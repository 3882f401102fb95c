package team

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/policy"
	"rein/internal/text"
)

// A Role is what a key is listed for.
type Role int

// The roles.
const (
	Person  Role = iota
	Machine      // automatic records alone
	Witness      // what people did on a forge
)

// Add lists keys for a role. A key belongs to one member, and gets no use that its own namespaces do not allow.
func (l *List) Add(email string, keys []gate.Signer, role Role) error {
	added := false
	for _, key := range keys {
		key.Emails, key.Hand = []string{email}, key.Hand && role == Person
		key.Witness = role == Witness && (key.Auto || key.Witness)
		key.Auto = key.Auto && role != Witness
		if !key.Hand && !key.Auto && !key.Witness {
			continue
		}
		isPerson := func(m *gate.Member) bool { return m != nil && m.IsPerson }
		if key.Witness && (isPerson(l.team.Named(email)) || isPerson(l.team.Holder(key.Key))) {
			return gate.UsageError("a witness needs an email and a key that are no person's; " +
				"make one with: ssh-keygen -t ed25519 -N '' -f witness")
		}
		if err := l.add(key); err != nil {
			return err
		}
		added = true
	}
	if !added {
		return gate.UsageError("the key's namespaces do not allow this use; its owner prints the right key with: rein trust key")
	}
	return nil
}

func (l *List) add(key gate.Signer) error {
	i := slices.IndexFunc(l.team.Signers, func(listed gate.Signer) bool { return listed.Key == key.Key })
	if i < 0 {
		return l.insert(len(l.lines), key)
	}
	listed := l.team.Signers[i]
	if !slices.Contains(listed.Emails, key.Emails[0]) {
		return gate.Usagef("that key is listed already, for %s; each person needs their own, from: rein trust key", listed.Emails[0])
	}
	if key.Options() == listed.Options() {
		return nil
	}
	key.Emails, key.Logins, key.Accounts = listed.Emails, listed.Logins, listed.Accounts
	line := l.lines[listed.Line-1]
	encoded := strings.Fields(key.Key.String())[1]
	_, comment, _ := strings.Cut(line, encoded)
	l.lines[listed.Line-1] = key.String() + comment
	return l.reparse()
}

// AddLogin ties an account on the forge to a member. It lists someone who is not one yet without a key.
func (l *List) AddLogin(email string, tie policy.Tie) error {
	member := l.team.Named(email)
	if holder := l.team.WithAccount(tie.Account); holder != nil && holder != member {
		return gate.Usagef("the account of %s is listed already, for %s; each person needs their own", tie.Login, holder.Name())
	}
	if err := checkLogin(l.team, member, tie.Login); err != nil {
		return err
	}
	switch {
	case member == nil && tie.Account == "":
		return gate.Usagef("%s is not listed, so a key is needed too; have them run: rein trust join --login %s",
			email, text.Shell(tie.Login))
	case member == nil:
		keyless := gate.Signer{Emails: []string{email}, Logins: []string{tie.Login}, Accounts: []policy.Tie{tie}, Key: tie.Account.Key()}
		return l.insert(len(l.lines), keyless)
	case slices.Contains(member.Accounts, tie), tie.Account == "" && slices.Contains(member.Logins, tie.Login):
		return nil
	default:
		return l.tie(member, tie)
	}
}

// tie takes the place of what the member's lines say of that login, or of that account under an older login.
func (l *List) tie(member *gate.Member, tie policy.Tie) error {
	isOutdated := func(principal string) bool {
		old, err := policy.ParseTie(principal)
		isSame := old.Login == tie.Login || (old.Account != "" && old.Account == tie.Account)
		return err == nil && strings.HasPrefix(principal, "@") && isSame
	}
	isTied := false
	for _, s := range l.team.Signers {
		if l.team.Holder(s.Key) != member {
			continue
		}
		line := &l.lines[s.Line-1]
		written := strings.Trim(strings.Fields(strings.TrimPrefix(*line, "\ufeff"))[0], `"`)
		principals := strings.Split(written, ",")
		if kept := slices.DeleteFunc(slices.Clone(principals), isOutdated); !isTied || len(kept) < len(principals) {
			*line, isTied = strings.Replace(*line, written, strings.Join(append(kept, tie.String()), ","), 1), true
		}
	}
	return l.reparse()
}

// checkLogin refuses a login that another member has, since sharing it would make the two one person.
func checkLogin(team gate.Team, member *gate.Member, login string) error {
	if holder := team.WithLogin(login); holder != nil && holder != member {
		return gate.Usagef("the login %s is listed already, for %s; each person needs their own", login, holder.Name())
	}
	return nil
}
