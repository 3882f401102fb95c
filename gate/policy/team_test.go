package policy_test

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"rein/gate/policy"
	"rein/notes"
)

func numberedKey(n byte) notes.Key {
	public, _ := ssh.NewPublicKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{n}, ed25519.SeedSize)).Public())
	return notes.KeyOf(public)
}

// withKeys turns K1 and K2 into keys, and B2 into a key without its type.
func withKeys(text string) []byte {
	one, two := numberedKey(1).String(), numberedKey(2).String()
	return []byte(strings.NewReplacer("K1", one, "K2", two, "B2", strings.Fields(two)[1]).Replace(text))
}

func TestTeamCountsPeople(t *testing.T) {
	for _, tc := range []struct {
		text       string
		people     int
		hand, auto bool // what K2 may sign
	}{
		{"ann@x K1\nbob@x K2", 2, true, true},
		{"\ufeff# Team\r\n\r\n  ann@x\tK1 her laptop\r\n\"zoë@x\" K2\r\n", 2, true, true},
		{"ann@x K1\nANN@X K2", 1, true, true},
		{"ann@x K2\nbob@x K2", 1, true, true},
		{"ann@x K1\nbob@x K2\nann@x,bob@x K1", 1, true, true},
		{"ann@x K1\nci@x namespaces=\"rein-auto\" K2", 1, false, true},
		{"ann@x K1\nbob@x NAMESPACES=\"rein-*,!rein-auto\" K2", 2, true, false},
		{"ann@x K1\nbob@x namespaces=\"git\" K2", 1, false, false},
		{"ann@x K1\n# bob@x K2", 1, false, false},
	} {
		team, err := policy.ParseTeam(withKeys(tc.text))
		hand, auto := team.Member(numberedKey(2), notes.Hand) != nil, team.Member(numberedKey(2), notes.Auto) != nil
		if err != nil || team.People() != tc.people || hand != tc.hand || auto != tc.auto {
			t.Errorf("%q: %d people, hand %v, automatic %v, %v", tc.text, team.People(), hand, auto, err)
		}
	}
}

// badSigners holds second lines, and what is said about each.
var badSigners = map[string]string{
	"K2":                             "no SSH public key",
	"bob@x":                          "no SSH public key",
	"bob@x K2x":                      "no SSH public key",
	`ci@x namespaces="rein-auto" B2`: "no SSH public key",
	"*@x K2":                         "not one person's email",
	"!bob@x K2":                      "not one person's email",
	"namespaces=rein-auto K2":        "not one person's email",
	"bob@x K2 cy@x K1":               "two keys",
	"bob@x K2\rcy@x K1":              "carriage return",
	`ci@x K2 namespaces="rein-auto"`: "before the key",
	`ci@x namespace="rein-auto" K2`:  "only option",
	`ci@x namespaces="rein-atuo" K2`: "unknown namespace",
	"bob@x cert-authority K2":        "only option",
	`ci@x namespaces="rein-auto",namespaces="*" K2`: "set twice",
}

func TestBadSignerNamesItsLine(t *testing.T) {
	for line, message := range badSigners {
		team, err := policy.ParseTeam(withKeys("ann@x K1\n" + line))
		fault, ok := errors.AsType[*policy.ConfigError](err)
		if !ok || fault.File != policy.SignersFile || fault.Line != 2 || !strings.Contains(fault.Message, message) || team.People() != 0 {
			t.Errorf("%q: got %v; want %q", line, err, message)
		}
	}
	if _, err := policy.ParseTeam(withKeys(`ci@x namespaces="rein-auto" K1`)); err == nil {
		t.Error("a team needs a person")
	}
}

func FuzzParseTeam(f *testing.F) {
	f.Add(withKeys("ann@x,a@y K1\nci@x namespaces=\"rein-auto\" K2"))
	f.Add(withKeys("ann@x,@Ann#github:7,@annie K1\nci@x namespaces=\"rein-witness\" K2"))
	for line := range badSigners {
		f.Add(withKeys("ann@x K1\n" + line))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		team, err := policy.ParseTeam(data)
		if _, ok := errors.AsType[*policy.ConfigError](err); ok {
			return
		}
		if err != nil || team.People() == 0 {
			t.Fatalf("%d people, %v", team.People(), err)
		}
		for _, s := range team.Signers {
			if !s.Hand {
				continue
			}
			again, err := policy.ParseTeam([]byte(s.String()))
			if err != nil || again.Signers[0].Key != s.Key || again.Signers[0].Auto != s.Auto || !slices.Equal(again.Signers[0].Emails, s.Emails) {
				t.Fatalf("%q does not read back as itself: %v", s, err)
			}
			if read := again.Signers[0]; !slices.Equal(read.Logins, s.Logins) || !slices.Equal(read.Accounts, s.Accounts) {
				t.Fatalf("%q reads back with the logins %q and the accounts %v", s, read.Logins, read.Accounts)
			}
		}
	})
}
