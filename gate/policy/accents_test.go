package policy

import "testing"

func TestAnOwnerIsFoundHoweverAnAccentIsStored(t *testing.T) {
	const composed, decomposed = "ren\u00e9@example.com", "rene\u0301@example.com"
	for _, listed := range []string{composed, decomposed} {
		team := NewTeam([]Signer{{Emails: []string{listed}, Key: "one", Hand: true}})
		if team.Named(composed) == nil || team.Named(decomposed) == nil {
			t.Errorf("%+q does not answer to both forms", listed)
		}
	}
	twice := NewTeam([]Signer{{Emails: []string{composed}, Key: "one", Hand: true}, {Emails: []string{decomposed}, Key: "two", Hand: true}})
	if twice.People() != 1 {
		t.Errorf("the two forms are %d people, want 1", twice.People())
	}
}
