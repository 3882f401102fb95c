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
	// Accounts holds the lasting ids of those logins that have one, which the file has as @LOGIN#ID.
	Accounts []Tie
	Key      notes.Key // for a person who has no key, their account's
	Hand     bool      // may approve and reject as a person
	Auto     bool      // may sign automatic records
	Witness  bool      // may sign what people did on a forge
	Line     int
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
	if s.Witness {
		namespaces = append(namespaces, string(notes.Witness))
	}
	return `namespaces="` + strings.Join(namespaces, ",") + `"`
}

// String writes the signer as a line of the file.
func (s Signer) String() string {
	names := slices.Clone(s.Emails)
	for _, login := range s.Logins {
		names = append(names, s.TieOf(login).String())
	}
	if !s.HasKey() {
		return strings.Join(names, ",") + " " + noKey
	}
	return strings.Join(names, ",") + " " + s.Options() + " " + s.Key.String()
}

// links returns all that makes two lines one member's.
func (s Signer) links() []string {
	names := []string{string(s.Key)}
	for _, principal := range s.principals() {
		names = append(names, fold(principal))
	}
	for _, tie := range s.Accounts {
		names = append(names, string(tie.Account.Key()))
	}
	return names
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
	Signers   []Signer
	byKey     map[notes.Key]*Member
	byEmail   map[string]*Member
	byLogin   map[string]*Member
	witnesses []*Member
	people    int
}

// A Member is a person, or a machine that has only automatic keys.
type Member struct {
	Emails   []string
	Logins   []string
	Accounts []Tie
	IsPerson bool
	HasKey   bool // they can sign by hand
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
	hasWitness := slices.ContainsFunc(signers, func(s Signer) bool { return s.Witness })
	linked := map[string][]int{}
	for i, s := range signers {
		for _, name := range s.links() {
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
			// Without a witness, a person who has no key could approve nothing, and would lock the others out.
			m.IsPerson = m.IsPerson || s.Hand || (hasWitness && !s.HasKey())
			if s.Witness && !slices.Contains(t.witnesses, m) {
				t.witnesses = append(t.witnesses, m)
			}
			for _, name := range s.links() {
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
		if t.byEmail[fold(email)] == nil {
			t.byEmail[fold(email)], m.Emails = m, append(m.Emails, email)
		}
	}
	for _, login := range s.Logins {
		if t.byLogin[login] == nil {
			t.byLogin[login], m.Logins = m, append(m.Logins, login)
		}
	}
	for _, tie := range s.Accounts {
		if !slices.Contains(m.Accounts, tie) {
			t.byKey[tie.Account.Key()], m.Accounts = m, append(m.Accounts, tie)
		}
	}
	if s.Witness {
		m.may[use{s.Key, notes.Witness}] = true
	}
	if s.Hand {
		m.HasKey, m.may[use{s.Key, notes.Hand}] = true, true
	}
	if s.Auto {
		m.may[use{s.Key, notes.Auto}] = true
	}
}

// People counts the members who can approve by hand: with a key, or through a witness.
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
func (t Team) Reviewer(e *notes.Entry) *Member {
	if e.Namespace == notes.Witness {
		return t.witnessed(e)
	}
	return t.Member(e.Key, e.Namespace)
}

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
func (t Team) Named(email string) *Member { return t.byEmail[fold(email)] }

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
	if message := team.witnessFault(); message != "" {
		return Team{}, &ConfigError{File: SignersFile, Message: message}
	}
	return team, nil
}

func parseSigner(line string) (Signer, error) {
	principals := strings.Fields(line)[0]
	isKeyless := strings.EqualFold(strings.TrimSpace(line[len(principals):]), noKey)
	s, err := ParseKey(line[len(principals):])
	if err != nil && !isKeyless {
		return s, fmt.Errorf(`%w; a line reads: EMAIL [namespaces="…"] KEY-TYPE KEY`, err)
	}
	for email := range strings.SplitSeq(strings.Trim(principals, `"`), ",") {
		if email, err = ParseEmail(email); err != nil {
			return s, err
		}
		if login, isLogin := strings.CutPrefix(email, "@"); isLogin {
			if err := s.addLogin(login); err != nil {
				return s, err
			}
		} else {
			s.Emails = append(s.Emails, email)
		}
	}
	if len(s.Emails) == 0 {
		// With no address beside them, these are the names that the person goes by.
		s.Emails, s.Logins, s.Accounts = s.principals(), nil, nil
	}
	if isKeyless {
		if len(s.Accounts) == 0 {
			return s, errors.New("a person without a key needs an email and an account; list them with: rein trust add EMAIL --login NAME")
		}
		s.Key = s.Accounts[0].Account.Key()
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
		// No wildcard makes a witness: that key speaks for everyone.
		s.Witness = slices.Contains(patterns, string(notes.Witness)) && allows(patterns, notes.Witness)
		for _, p := range slices.DeleteFunc(patterns, func(p string) bool { return strings.TrimPrefix(p, "!") == string(notes.Witness) }) {
			if p = strings.TrimPrefix(p, "!"); !allows([]string{p}, notes.Hand) && !allows([]string{p}, notes.Auto) && p != "git" {
				return s, fmt.Errorf("unknown namespace %q: rein signs in %s, %s and %s", p, notes.Hand, notes.Auto, notes.Witness)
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
