package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"rein/internal/config"
	"rein/notes"
)

// A Signer is one line of .rein/allowed_signers.
type Signer struct {
	Emails []string // one person's addresses, in lower case
	Logins []string // their accounts on the forge, in lower case; the file has them as @LOGIN
	Key    notes.Key
	Hand   bool // may approve and reject as a person
	Auto   bool // may sign automatic records
	Line   int
}

// Options returns the signer's namespaces as an OpenSSH option.
func (s Signer) Options() string {
	var namespaces []string
	if s.Hand {
		namespaces = append(namespaces, string(notes.Hand))
	}
	if s.Auto {
		namespaces = append(namespaces, string(notes.Auto))
	}
	return `namespaces="` + strings.Join(namespaces, ",") + `"`
}

// String writes the signer as a line of the file.
func (s Signer) String() string {
	return strings.Join(s.principals(), ",") + " " + s.Options() + " " + s.Key.String()
}

func (s Signer) principals() []string {
	names := slices.Clone(s.Emails)
	for _, login := range s.Logins {
		names = append(names, "@"+login)
	}
	return names
}

// A Team is everyone who may sign. Lines that share an email, a login or a key are one
// member, so nobody becomes two people by listing a key twice.
type Team struct {
	Signers []Signer
	byKey   map[notes.Key]*Member
	byEmail map[string]*Member
	byLogin map[string]*Member
	people  int
}

// A Member is a person, or a machine that has only automatic keys.
type Member struct {
	Emails   []string
	Logins   []string
	IsPerson bool
	may      map[use]bool
}

type use struct {
	key       notes.Key
	namespace notes.Namespace
}

// Name is the member's first email.
func (m *Member) Name() string { return m.Emails[0] }

// NewTeam groups signers into members.
func NewTeam(signers []Signer) Team {
	t := Team{Signers: signers, byKey: map[notes.Key]*Member{}, byEmail: map[string]*Member{}, byLogin: map[string]*Member{}}
	linked := map[string][]int{}
	for i, s := range signers {
		for _, name := range append(s.principals(), string(s.Key)) {
			linked[name] = append(linked[name], i)
		}
	}
	for first := range signers {
		if t.byKey[signers[first].Key] != nil {
			continue
		}
		m := &Member{may: map[use]bool{}}
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			s := signers[queue[0]]
			t.add(m, s)
			for _, name := range append(s.principals(), string(s.Key)) {
				queue = append(queue, linked[name]...)
				delete(linked, name)
			}
		}
		if m.IsPerson {
			t.people++
		}
	}
	return t
}

func (t Team) add(m *Member, s Signer) {
	t.byKey[s.Key] = m
	for _, email := range s.Emails {
		if t.byEmail[email] == nil {
			t.byEmail[email], m.Emails = m, append(m.Emails, email)
		}
	}
	for _, login := range s.Logins {
		if t.byLogin[login] == nil {
			t.byLogin[login], m.Logins = m, append(m.Logins, login)
		}
	}
	if s.Hand {
		m.IsPerson, m.may[use{s.Key, notes.Hand}] = true, true
	}
	if s.Auto {
		m.may[use{s.Key, notes.Auto}] = true
	}
}

// People counts the members who have a key for hand approvals.
func (t Team) People() int { return t.people }

// Member returns who may sign with the key in the namespace, or nil.
func (t Team) Member(key notes.Key, namespace notes.Namespace) *Member {
	if m := t.byKey[key]; m != nil && m.may[use{key, namespace}] {
		return m
	}
	return nil
}

// Holder returns who has the key, whatever it may sign, or nil.
func (t Team) Holder(key notes.Key) *Member { return t.byKey[key] }

// Reviewer returns the member whose judgement a record states, or nil. It is the one
// place where a key becomes a person: the rules count people, and never keys.
func (t Team) Reviewer(e *notes.Entry) *Member { return t.Member(e.Key, e.Namespace) }

// Without lists every member but one.
func (t Team) Without(m *Member) []*Member {
	others := []*Member{}
	for _, s := range t.Signers {
		if other := t.byKey[s.Key]; other != m && !slices.Contains(others, other) {
			others = append(others, other)
		}
	}
	return others
}

// Named returns the member with the email, or nil.
func (t Team) Named(email string) *Member { return t.byEmail[strings.ToLower(email)] }

// WithLogin returns the member whose account on the forge has the name, or nil.
// A listed address that is a forge's private one names its account too.
func (t Team) WithLogin(login string) *Member {
	login = strings.ToLower(login)
	if m := t.byLogin[login]; m != nil || login == "" {
		return m
	}
	for _, s := range t.Signers {
		if slices.ContainsFunc(s.Emails, func(email string) bool { return Login(email) == login }) {
			return t.byKey[s.Key]
		}
	}
	return nil
}

// ParseTeam reads a signers file in OpenSSH's allowed_signers format. Its error
// is a *ConfigError.
func ParseTeam(data []byte) (Team, error) {
	text, err := config.Text(SignersFile, data)
	if err != nil {
		return Team{}, err
	}
	var signers []Signer
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		s, err := parseSigner(line)
		if err != nil {
			return Team{}, &ConfigError{File: SignersFile, Line: i + 1, Message: err.Error()}
		}
		s.Line = i + 1
		signers = append(signers, s)
	}
	team := NewTeam(signers)
	if team.People() == 0 {
		return team, &ConfigError{File: SignersFile, Message: "no person is listed, so nobody could approve a change"}
	}
	return team, nil
}

func parseSigner(line string) (Signer, error) {
	principals := strings.Fields(line)[0]
	s, err := ParseKey(line[len(principals):])
	if err != nil {
		return s, fmt.Errorf(`%w; a line reads: EMAIL [namespaces="…"] KEY-TYPE KEY`, err)
	}
	for email := range strings.SplitSeq(strings.Trim(principals, `"`), ",") {
		if email, err = ParseEmail(email); err != nil {
			return s, err
		}
		if login, isLogin := strings.CutPrefix(email, "@"); isLogin {
			s.Logins = append(s.Logins, login)
		} else {
			s.Emails = append(s.Emails, email)
		}
	}
	if len(s.Emails) == 0 {
		// With no address beside them, these are the names that the person goes by.
		s.Emails, s.Logins = s.principals(), nil
	}
	return s, nil
}

// ParseLogin returns the name of a forge account as the signers file holds it, without its @.
func ParseLogin(name string) (string, error) {
	login := strings.ToLower(strings.TrimPrefix(name, "@"))
	isForeign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("._-[]", r)
	}
	switch {
	case strings.Contains(login, "/"):
		return "", fmt.Errorf("%q is a team; name its people under [review.groups] in %s", name, PolicyFile)
	case login == "" || strings.ContainsFunc(login, isForeign):
		return "", fmt.Errorf("%q is not the name of an account on a forge", name)
	}
	return login, nil
}

// ParseEmail returns an address as the signers file holds it.
func ParseEmail(email string) (string, error) {
	if email == "" || strings.ContainsAny(email[:1], "#!") || strings.HasPrefix(strings.ToLower(email), "namespaces=") ||
		strings.ContainsFunc(email, func(r rune) bool { return r <= ' ' || strings.ContainsRune("*?,\"<>\x7f\u00a0\ufeff\ufffd", r) }) {
		return "", fmt.Errorf("%q is not one person's email", email)
	}
	return strings.ToLower(email), nil
}

// ParseKey reads a public key as in an authorized_keys file: optional
// namespaces, the key, and a comment. Without namespaces it may sign in both.
func ParseKey(line string) (Signer, error) {
	public, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(strings.TrimSpace(line)))
	if err != nil || !slices.Contains(strings.Fields(line), public.Type()) {
		return Signer{}, errors.New("there is no SSH public key here")
	}
	// Read as a comment, these would drop a person or a limit without a word.
	if strings.Contains(comment, " AAAA") {
		return Signer{}, errors.New("two keys are on one line")
	}
	if strings.Contains(strings.ToLower(comment), "namespaces=") {
		return Signer{}, errors.New("namespaces must come before the key")
	}
	if _, ok := public.(*ssh.Certificate); ok {
		return Signer{}, errors.New("certificates are not supported; list the key itself")
	}
	s := Signer{Key: notes.KeyOf(public), Hand: true, Auto: true}
	for i, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if !strings.EqualFold(name, "namespaces") {
			// An expiry would let the clock turn two people into one.
			return s, fmt.Errorf("%q is not supported: namespaces is the only option", name)
		}
		if i > 0 {
			return s, errors.New("namespaces is set twice")
		}
		patterns := strings.Split(strings.Trim(value, `"`), ",")
		s.Hand, s.Auto = allows(patterns, notes.Hand), allows(patterns, notes.Auto)
		for _, p := range patterns {
			if p = strings.TrimPrefix(p, "!"); !allows([]string{p}, notes.Hand) && !allows([]string{p}, notes.Auto) && p != "git" {
				return s, fmt.Errorf("unknown namespace %q: rein signs in %s and %s", p, notes.Hand, notes.Auto)
			}
		}
	}
	return s, nil
}

// allows follows OpenSSH's pattern lists, in which a negated match wins.
func allows(patterns []string, namespace notes.Namespace) bool {
	match := func(pattern string) bool {
		ok, _ := path.Match(pattern, string(namespace))
		return ok
	}
	return slices.ContainsFunc(patterns, match) && !slices.ContainsFunc(patterns, func(p string) bool {
		negated, ok := strings.CutPrefix(p, "!")
		return ok && match(negated)
	})
}
