package team

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"rein/gate"
	"rein/gate/policy"
)

const (
	annLine = "ann@example.com " + annKey
	bobLine = "bob@example.com " + bobKey
)

func TestARequestOnlyAddsOnePersonsLines(t *testing.T) {
	for _, c := range []struct{ before, after, fault string }{
		{annLine + "\n", annLine + "\n" + bobLine + "\n", ""},
		{annLine, annLine + "\n" + bobLine, ""},
		{"\ufeff" + annLine + "\r\n", "\ufeff" + annLine + "\r\nBob@Example.com,@bob " + bobKey + "\r\n", ""},
		{annLine + "\n", annLine + "\n", "adds no key"},
		{annLine + "\n", bobLine + "\n", "other lines"},
		{annLine + "\n", annLine + "\r\n" + bobLine + "\r\n", "other lines"},
		{annLine + "\n", annLine + "\n# Checked by Ann\n" + bobLine + "\n", "other lines"},
		{"# Ours\n" + annLine + "\n", annLine + "\n" + bobLine + "\n", "other lines"},
		{annLine + "\n", annLine + "\ncat@example.com " + bobKey + "\n", "a line for cat@example.com"},
	} {
		before, _ := parse([]byte(c.before))
		after, _ := parse([]byte(c.after))
		_, fault := linesFor("bob@example.com", before, after)
		if (fault == "") != (c.fault == "") || !strings.Contains(fault, c.fault) {
			t.Errorf("from %q to %q: the fault is %q, want %q", c.before, c.after, fault, c.fault)
		}
	}
}

// Whatever the file, the request that rein builds is one that it accepts, and a login changes nothing else.
func FuzzEdits(f *testing.F) {
	for _, seed := range []string{annLine, "\ufeff" + annLine + "\r\n# End", "# Ours\r\n \"ANN@example.com\"\t" + annKey + " laptop\n\n"} {
		f.Add([]byte(seed))
	}
	bob, _ := gate.ParseKey(bobKey)
	bob.Emails = []string{"bob@example.com"}
	f.Fuzz(func(t *testing.T, data []byte) {
		before, err := parse(data)
		if err != nil || before.team.Named("ann@example.com") == nil || bytes.Contains(data, []byte("@new")) {
			return
		}
		after, _ := parse(data)
		if err := after.insert(after.freePlace(nil), bob); err != nil {
			t.Fatal(err)
		}
		if added, fault := linesFor("bob@example.com", before, after); len(added) != 1 {
			t.Errorf("%q gives %d lines: %s", after.content(), len(added), fault)
		}
		if err := before.AddLogin("ann@example.com", policy.Tie{Login: "new"}); err != nil {
			return // another member has that login
		}
		hasLogin := slices.Contains(before.team.Named("ann@example.com").Logins, "new")
		if rest := bytes.Replace(before.content(), []byte(",@new"), nil, 1); !hasLogin || !bytes.Equal(rest, data) {
			t.Errorf("with a login, %q became %q", data, before.content())
		}
	})
}
