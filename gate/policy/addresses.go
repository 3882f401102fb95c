package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"rein/internal/text"
)

// MailmapFile is where git keeps a repository's other names for its authors.
const MailmapFile = ".mailmap"

// Uses reports whether a commit's name and address are the member's: by a listed
// address, by the mailmap, or by their login in a forge's private address.
// The name may be empty.
func (r Rules) Uses(m *Member, name, email string) bool {
	if listed := r.Named(email); listed != nil {
		return listed == m
	}
	proper := r.Mailmap.Proper(name, email)
	if listed := r.Named(proper); listed != nil {
		return listed == m
	}
	if listed := r.byLogin[Login(proper)]; listed != nil {
		return listed == m
	}
	return slices.ContainsFunc(m.Emails, func(own string) bool {
		return r.Mailmap.Proper("", own) == proper || SameAccount(own, proper)
	})
}

// Place returns the listed member who uses the name and address, or nil.
func (r Rules) Place(name, email string) *Member {
	for _, s := range r.Signers {
		if m := r.Holder(s.Key); r.Uses(m, name, email) {
			return m
		}
	}
	return nil
}

// SameAccount reports whether two addresses differ only by a +tag, or one is a
// forge's private address whose login is the other's name.
func SameAccount(a, b string) bool {
	userA, hostA := account(a)
	userB, hostB := account(b)
	return userA != "" && userA == userB && (hostA == hostB || hostA == "" || hostB == "")
}

// Login returns the login in a forge's private address, or "".
func Login(email string) string {
	if user, host := account(email); host == "" {
		return user
	}
	return ""
}

// account returns no host for a private address, such as 1+ann@users.noreply.github.com,
// 1-ann@users.noreply.gitlab.com or ann@noreply.codeberg.org.
func account(email string) (user, host string) {
	user, host, ok := strings.Cut(strings.ToLower(email), "@")
	if !ok {
		return "", ""
	}
	if !strings.HasPrefix(strings.TrimPrefix(host, "users."), "noreply.") {
		user, _, _ = strings.Cut(user, "+")
		return user, host
	}
	rest := strings.TrimLeft(user, "0123456789")
	if rest != user && strings.IndexAny(rest, "+-") == 0 {
		return rest[1:], ""
	}
	return user, ""
}

// SameName compares two people's names, whatever their letter case, spacing and
// encoding of accents.
func SameName(a, b string) bool { return foldName(a) != "" && foldName(a) == foldName(b) }

func foldName(name string) string {
	return norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(name), " ")))
}

// A Mailmap gives the proper address for a name and address in a commit.
type Mailmap struct{ proper func() map[alias]string }

// An alias has no name where any name will do.
type alias struct{ name, email string }

// ParseMailmap reads git's format. Like git, it passes over what it cannot read.
// Most commands never ask, so the work waits for the first question.
func ParseMailmap(data []byte) Mailmap {
	if len(data) == 0 {
		return Mailmap{}
	}
	return Mailmap{sync.OnceValue(func() map[alias]string {
		entry := regexp.MustCompile(`^[^<]*<([^>]+)>([^<]*)<([^>]*)>`)
		proper := map[alias]string{}
		for line := range strings.Lines(text.Decode(data)) {
			if m := entry.FindStringSubmatch(line); m != nil && !strings.HasPrefix(line, "#") {
				proper[alias{foldName(m[2]), strings.ToLower(m[3])}] = strings.ToLower(m[1])
			}
		}
		return proper
	})}
}

// Proper returns the address that stands for the name and address, in lower case.
func (m Mailmap) Proper(name, email string) string {
	email = strings.ToLower(email)
	if m.proper == nil {
		return email
	}
	return cmp.Or(m.proper()[alias{foldName(name), email}], m.proper()[alias{"", email}], email)
}
