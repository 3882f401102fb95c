package policy

import (
	"crypto/ed25519"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"rein/notes"
)

func keyFrom(t *testing.T, seed string) notes.Key {
	t.Helper()
	public, err := ssh.NewPublicKey(ed25519.NewKeyFromSeed([]byte(strings.Repeat(seed, ed25519.SeedSize))).Public())
	if err != nil {
		t.Fatal(err)
	}
	return notes.KeyOf(public)
}

func TestAWitnessSpeaksOnlyForVerdictsOnTheForge(t *testing.T) {
	ann, witness, ci := keyFrom(t, "a"), keyFrom(t, "w"), keyFrom(t, "c")
	team, err := ParseTeam([]byte("ann@example.com " + ann.String() + "\r\nBob@example.com,@Bob#GitHub:2  No-Key\r\n" +
		`w@example.com namespaces="rein-witness" ` + witness.String() + "\n" +
		`ci@example.com,@ci#github:3 namespaces="rein-auto" ` + ci.String()))
	if err != nil || team.People() != 2 {
		t.Fatalf("%d people: %v", team.People(), err)
	}
	bob := team.Named("bob@example.com")
	for name, test := range map[string]struct {
		change func(*notes.Entry)
		want   *Member
	}{
		"an approval":           {func(*notes.Entry) {}, bob},
		"a rejection":           {func(e *notes.Entry) { e.Kind = notes.Reject }, bob},
		"an override":           {func(e *notes.Entry) { e.Kind = notes.Override }, nil},
		"a commit record":       {func(e *notes.Entry) { e.Kind = notes.Commit }, nil},
		"uncommitted work":      {func(e *notes.Entry) { e.Makers = nil }, nil},
		"no branch":             {func(e *notes.Entry) { e.Branch = "" }, nil},
		"no click":              {func(e *notes.Entry) { e.Click = nil }, nil},
		"another forge's id":    {func(e *notes.Entry) { e.Click.Account = "gitea:2" }, nil},
		"a machine's account":   {func(e *notes.Entry) { e.Click.Account = "github:3" }, nil},
		"a person as a witness": {func(e *notes.Entry) { e.Key = ann }, nil},
		"the witness by hand":   {func(e *notes.Entry) { e.Namespace = notes.Hand }, nil},
		"a person who claims a click": {
			func(e *notes.Entry) { e.Key, e.Namespace = ann, notes.Hand }, team.Named("ann@example.com"),
		},
	} {
		e := &notes.Entry{Key: witness, Namespace: notes.Witness, Record: notes.Record{
			Kind: notes.Approve, Branch: "main", Makers: [][2]string{{"ann@example.com", "ann@example.com"}},
			Click: &notes.Click{Account: "github:2"},
		}}
		test.change(e)
		if got := team.Reviewer(e); got != test.want {
			t.Errorf("%s counts for %v", name, got)
		}
	}
}

func TestListsThatWouldLetAWitnessRuleAreRefused(t *testing.T) {
	ann, witness := "ann@example.com "+keyFrom(t, "a").String()+"\n", ` namespaces="rein-witness" `+keyFrom(t, "w").String()+"\n"
	for list, want := range map[string]string{
		ann + "ann@example.com" + witness:                             "is a person",
		"w@example.com" + witness + "b@example.com,@b#gitea:1 no-key": "no person has a key",
		ann + "b@example.com,@b no-key":                               "needs an email and an account",
		ann + "b@example.com,@b#gitea:first no-key":                   "is not an account",
	} {
		if _, err := ParseTeam([]byte(list)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, and not %q", list, err, want)
		}
	}
	team, err := ParseTeam([]byte(`ann@example.com namespaces="rein-*" ` + keyFrom(t, "a").String() + "\nb@example.com,@b#gitea:1 no-key"))
	if err != nil || len(team.Witnesses()) != 0 || team.People() != 1 {
		t.Errorf("a wildcard gives %d witnesses and %d people: %v", len(team.Witnesses()), team.People(), err)
	}
}
