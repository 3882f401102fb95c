package team

import (
	"strings"
	"testing"
)

const (
	annKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"
	bobKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC"
)

func listWithBob(t *testing.T, role Role) *List {
	t.Helper()
	l, err := parse([]byte("# our people\r\nann@example.com " + annKey + "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	keys, err := ParseKeys("the key", []byte(bobKey))
	if err != nil {
		t.Fatal(err)
	}
	if err := l.Add("bob@example.com", keys, role); err != nil {
		t.Fatal(err)
	}
	return l
}

func TestAProgramDoesNotReplaceTheLastPerson(t *testing.T) {
	_, err := listWithBob(t, Machine).remove("ann@example.com")
	if err == nil || !strings.Contains(err.Error(), "the only person listed") {
		t.Errorf("removing the last person: %v", err)
	}
}

func TestChangesKeepCommentsAndLineEnds(t *testing.T) {
	l := listWithBob(t, Person)
	if _, err := l.remove("ann@example.com"); err != nil {
		t.Fatal(err)
	}
	got := string(l.content())
	if !strings.HasPrefix(got, "# our people\r\nbob@example.com ") || !strings.HasSuffix(got, bobKey+"\r\n") {
		t.Errorf("the list is %q", got)
	}
}
