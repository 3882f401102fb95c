package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rein/notes"
)

// noKey stands in the signers file for the key of a person who only approves on the forge.
const noKey = "no-key"

// A Tie is a login and, if it is known, the account that had it when it was listed.
type Tie struct {
	Login   string
	Account notes.Account
}

// String writes the tie as the signers file holds it.
func (t Tie) String() string {
	if t.Account == "" {
		return "@" + t.Login
	}
	return "@" + t.Login + "#" + string(t.Account)
}

// Account names the account that has an id on a kind of forge.
func Account(forge string, id int64) notes.Account {
	return notes.Account(forge + ":" + strconv.FormatInt(id, 10))
}

// ParseTie reads a login, which may be followed by its account, as in cat#github:583231.
func ParseTie(written string) (t Tie, err error) {
	login, account, hasAccount := strings.Cut(strings.ToLower(written), "#")
	t.Login, err = ParseLogin(login)
	if err != nil || !hasAccount {
		return t, err
	}
	forge, number, _ := strings.Cut(account, ":")
	id, err := strconv.ParseInt(number, 10, 64)
	if err != nil || id < 1 || !slices.Contains([]string{"github", "gitlab", "gitea"}, forge) {
		return t, fmt.Errorf("%q is not an account, such as github:583231, gitlab:7 or gitea:7", account)
	}
	t.Account = Account(forge, id)
	return t, nil
}

func (s *Signer) addLogin(written string) error {
	if !strings.Contains(written, "#") {
		s.Logins = append(s.Logins, written)
		return nil
	}
	tie, err := ParseTie(written)
	s.Logins, s.Accounts = append(s.Logins, tie.Login), append(s.Accounts, tie)
	return err
}

// TieOf returns one of the signer's logins, with its account if it has one.
func (s Signer) TieOf(login string) Tie {
	if i := slices.IndexFunc(s.Accounts, func(t Tie) bool { return t.Login == login }); i >= 0 {
		return s.Accounts[i]
	}
	return Tie{Login: login}
}

// HasKey is false for the line of a person who only approves on the forge.
func (s Signer) HasKey() bool { return len(s.Accounts) == 0 || s.Key != s.Accounts[0].Account.Key() }

// Witnesses lists the members that have a witness's key.
func (t Team) Witnesses() []*Member { return t.witnesses }

// WithAccount returns the member who is tied to an account on a forge, or nil.
func (t Team) WithAccount(a notes.Account) *Member { return t.byKey[a.Key()] }

// witnessed returns the person whose verdict on a forge a listed witness has signed, or nil.
// A witness speaks for nothing else, and for no work that is not committed.
func (t Team) witnessed(e *notes.Entry) *Member {
	isVerdict := (e.Kind == notes.Approve && len(e.Makers) > 0) || e.Kind == notes.Reject || e.Kind == notes.Withdraw
	if !isVerdict || !e.IsWitnessed() || e.Branch == "" || t.Member(e.Key, notes.Witness) == nil {
		return nil
	}
	if m := t.WithAccount(e.Click.Account); m != nil && m.IsPerson {
		return m
	}
	return nil
}

// witnessFault says how a witness could change the policy alone, or how nobody could. It returns "" otherwise.
func (t Team) witnessFault() string {
	if i := slices.IndexFunc(t.witnesses, func(m *Member) bool { return m.IsPerson }); i >= 0 {
		return t.witnesses[i].Name() + " is a person; a witness needs an email and a key of its own"
	}
	if !slices.ContainsFunc(t.Signers, func(s Signer) bool { return s.Hand }) {
		return "no person has a key, so nobody could approve a change to the policy"
	}
	return ""
}
