package team

import (
	"slices"

	"rein/gate"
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
	return l.reparse()
}

func (l *List) add(key gate.Signer) error {
	i := slices.IndexFunc(l.team.Signers, func(listed gate.Signer) bool { return listed.Key == key.Key })
	if i < 0 {
		l.lines = append(l.lines, key.String())
		key.Line = len(l.lines)
		l.team.Signers = append(l.team.Signers, key)
		return nil
	}
	listed := l.team.Signers[i]
	if !slices.Contains(listed.Emails, key.Emails[0]) {
		return gate.Usagef("that key is listed already, for %s; each person needs their own, from: rein trust key", listed.Emails[0])
	}
	key.Emails = listed.Emails
	l.lines[listed.Line-1] = key.String()
	return nil
}
