package policy_test

import (
	"strings"
	"testing"

	"rein/gate/policy"
)

const mailmap = `# Who is who
Ann <ann@example.com> <ann@home.test>
<ann@example.com> Zoë  Smith <shared@host.test>
Bob <bob@proper.test> <bob@example.com>
Bob <bob@proper.test> <bob@old.test>
Other Ann <other@elsewhere.test> <9+ann@users.noreply.github.com>
Only a name <named@host.test>
`

func teamWith(mailmap string) policy.Rules {
	return policy.Rules{Mailmap: policy.ParseMailmap([]byte(mailmap)), Team: policy.NewTeam([]policy.Signer{
		{Emails: []string{"ann@example.com"}, Key: numberedKey(1), Hand: true},
		{Emails: []string{"bob@example.com", "5+octo@users.noreply.github.com"}, Key: numberedKey(2), Hand: true},
	})}
}

func TestPlace(t *testing.T) {
	saved := map[string]string{
		"clean": mailmap, "CRLF": strings.ReplaceAll(mailmap, "\n", "\r\n"), "upper case": strings.ToUpper(mailmap),
		"BOM":        "\ufeff" + strings.SplitN(mailmap, "\n", 2)[1],
		"decomposed": strings.ReplaceAll(mailmap, "ë", "e\u0308"),
	}
	for form, text := range saved {
		rules := teamWith(text)
		for _, c := range []struct{ name, email, want string }{
			{"", "ANN@example.com", "ann@example.com"},
			{"", "ann@home.test", "ann@example.com"},
			{"zoë smith", "shared@host.test", "ann@example.com"},
			{"Someone else", "shared@host.test", ""},
			{"", "bob@old.test", "bob@example.com"},
			{"", "ann+work@example.com", "ann@example.com"},
			{"", "1+ann@users.noreply.github.com", "ann@example.com"},
			{"", "1-ann@users.noreply.gitlab.com", "ann@example.com"},
			{"", "ann@noreply.codeberg.org", "ann@example.com"},
			{"", "octo@users.noreply.github.com", "bob@example.com"},
			{"", "9+ann@users.noreply.github.com", ""},
			{"", "ann@elsewhere.test", ""},
			{"", "noreply@github.com", ""},
			{"", "", ""},
		} {
			got := ""
			if m := rules.Place(c.name, c.email); m != nil {
				got = m.Name()
			}
			if got != c.want {
				t.Errorf("%s: %s <%s> is %q, want %q", form, c.name, c.email, got, c.want)
			}
		}
	}
}

// No mailmap can take a listed address from its owner.
func FuzzMailmap(f *testing.F) {
	f.Add(mailmap, "Ann", "ann@home.test")
	f.Add("<bob@example.com> <ann@example.com>", "", "1+@noreply.")
	f.Fuzz(func(t *testing.T, text, name, email string) {
		rules := teamWith(text)
		rules.Place(name, email)
		if m := rules.Place(name, "ann@example.com"); m == nil || m.Name() != "ann@example.com" {
			t.Errorf("Ann's address went to %v", m)
		}
	})
}
