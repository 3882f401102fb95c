package team

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/text"
)

// Add lists keys for a person or, with automatic, for a program's records alone. A key belongs
// to one person, and gets no use that its own namespaces do not allow.
func (l *List) Add(email string, keys []gate.Signer, automatic bool) error {
	added := false
	for _, key := range keys {
		key.Emails, key.Hand = []string{email}, key.Hand && !automatic
		if !key.Hand && !key.Auto {
			continue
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
	key.Emails, key.Logins = listed.Emails, listed.Logins
	line := l.lines[listed.Line-1]
	encoded := strings.Fields(key.Key.String())[1]
	_, comment, _ := strings.Cut(line, encoded)
	l.lines[listed.Line-1] = key.String() + comment
	return l.reparse()
}

// AddLogin ties an account on the forge to a listed member.
func (l *List) AddLogin(email, login string) error {
	member := l.team.Named(email)
	if member == nil {
		return gate.Usagef("%s is not listed, so a key is needed too; have them run: rein trust join --login %s", email, text.Shell(login))
	}
	if err := checkLogin(l.team, member, login); err != nil || slices.Contains(member.Logins, login) {
		return err
	}
	i := slices.IndexFunc(l.team.Signers, func(s gate.Signer) bool { return slices.Contains(s.Emails, email) })
	line := &l.lines[l.team.Signers[i].Line-1]
	principals := strings.Trim(strings.Fields(strings.TrimPrefix(*line, "\ufeff"))[0], `"`)
	*line = strings.Replace(*line, principals, principals+",@"+login, 1)
	return l.reparse()
}

// checkLogin refuses a login that another member has, since sharing it would make the two one person.
func checkLogin(team gate.Team, member *gate.Member, login string) error {
	if holder := team.WithLogin(login); holder != nil && holder != member {
		return gate.Usagef("the login %s is listed already, for %s; each person needs their own", login, holder.Name())
	}
	return nil
}
