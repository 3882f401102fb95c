package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"rein/gate/policy/codeowners"
	"rein/internal/git/object"
	"rein/notes"
)

// A Stage is the point at which a change is judged.
type Stage string

// The stages. Unfinished work can pass the first before a colleague has seen it.
const (
	AtCommit Stage = "commit" // a commit, or a push to an ordinary branch
	AtMerge  Stage = "merge"  // whatever lands on a protected branch
)

// Rules are the policy and the people by which a change is judged.
type Rules struct {
	Policy
	Team
	Mailmap Mailmap

	owners *owners
}

// Parse reads the policy, the signers and the mailmap. With a *ConfigError it
// returns the defaults in place of what is broken.
func Parse(settings, signers, mailmap []byte) (*Rules, error) {
	p, err := ParsePolicy(settings)
	team, teamErr := ParseTeam(signers)
	r := &Rules{Policy: p, Team: team, Mailmap: ParseMailmap(mailmap)}
	r.owners = newOwners(r, "", nil)
	if err = cmp.Or(err, teamErr, r.fault()); err != nil {
		r.Review.Rules, r.Review.Bots = nil, nil
		r.owners = newOwners(r, "", nil)
	}
	return r, err
}

// fault returns the first setting that does not fit the listed people, or nil.
func (r *Rules) fault() error {
	for _, rule := range r.Review.Rules {
		if message := r.owners.fault(rule); message != "" {
			return &ConfigError{File: PolicyFile, Message: "review.rules: " + message}
		}
	}
	for _, bot := range r.Review.Bots {
		if message := bot.fault(r.Team); message != "" {
			return &ConfigError{File: PolicyFile, Message: "review.bots: " + message}
		}
	}
	return nil
}

// WithOwners returns the rules with those of a CODEOWNERS file, which is at one of OwnersFiles.
// With a *ConfigError they lack what could not be read.
func (r *Rules) WithOwners(location string, data []byte) (*Rules, error) {
	if len(data) > codeowners.MaxSize {
		return r, &ConfigError{File: location, Message: fmt.Sprintf("it is larger than the limit of %d MB", codeowners.MaxSize>>20)}
	}
	with := *r
	with.owners = newOwners(&with, location, data)
	// Most commands never need the file parsed, and one that is plain UTF-8 has no unreadable line.
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 || bytes.Contains(data, []byte("\ufffd")) {
		if fault, found := with.OwnersFile().First(codeowners.Unreadable); found {
			return &with, &ConfigError{File: location, Line: fault.Line, Message: fault.Message}
		}
	}
	return &with, nil
}

// Files lists the paths that the rules are read from, or would be if they existed.
func (p Policy) Files() []string {
	return append([]string{PolicyFile, SignersFile, MailmapFile}, p.OwnersFiles()...)
}

// A Grade is the kind of record that a requirement takes.
type Grade int

// The grades.
const (
	AnyApproval  Grade = iota // a person's or a model's
	HandApproval              // a person's
	AnySignature              // any record by which a person stands behind the change, such as that of committing it
	BotSignature              // the same, by a bot
	Override                  // a person's decision to land it without a colleague
	PersonsWord               // a hand approval or an override
)

// Takes reports whether a kind of record can have the grade.
func (g Grade) Takes(kind notes.Kind) bool {
	switch kind {
	case notes.Approve:
		return g != Override
	case notes.Commit:
		return g == AnySignature || g == BotSignature
	case notes.Override:
		return g == Override || g == PersonsWord
	default:
		return false
	}
}

// IsByHand reports whether the grade takes only what a person has signed as their own judgement.
func (g Grade) IsByHand() bool { return g == HandApproval || g == Override || g == PersonsWord }

// A Matcher picks out some paths.
type Matcher interface{ Match(file string) bool }

// A Requirement says that Count of People must vouch for each change to Paths.
type Requirement struct {
	Paths  Matcher   // nil is every path
	People []*Member // nil is everyone who is listed
	Count  int
	Grade  Grade
	// Independent leaves out the hand approvals of those who made the change.
	Independent bool
	// IsConsent takes a signature other than a hand approval only for its signer's own work.
	IsConsent bool
	// OwnKey leaves out what a witness has signed.
	OwnKey bool
}

// Watches reports whether the requirement is about the file.
func (r Requirement) Watches(file string) bool { return r.Paths == nil || r.Paths.Match(file) }

// Admits reports whether the member is one of the requirement's people.
func (r Requirement) Admits(m *Member) bool { return r.People == nil || slices.Contains(r.People, m) }

// Asks reports whether a listed member is one whose record could count towards the requirement.
// A bot's key speaks for the bot's own paths, and for nothing else.
func (r Rules) Asks(q Requirement, m *Member, e *notes.Entry) bool {
	switch {
	case q.Grade == AnySignature && !m.IsPerson, q.Grade != BotSignature && r.IsBot(m):
		return false
	case q.OwnKey && e.IsWitnessed():
		return false
	case q.IsConsent && !q.Admits(m):
		// An author who has no key cannot sign for their work, so a reviewer's word must do.
		author := r.OnlyAuthor(e.Makers)
		return author != nil && !author.HasKey && q.Admits(author) && e.Kind == notes.Approve && e.ByHand()
	case q.IsConsent && (e.Kind != notes.Approve || !e.ByHand()):
		return q.Admits(m) && (len(e.Makers) == 0 || r.OnlyAuthor(e.Makers) == m)
	default:
		return q.Admits(m)
	}
}

// OnlyAuthor returns the member who wrote all of some commits, given each one's author and
// committer, or nil. Where another listed person committed one, its author's name proves nothing.
func (r Rules) OnlyAuthor(makers [][2]string) *Member {
	var only *Member
	for _, pair := range makers {
		author, committer := r.Place("", pair[0]), r.Place("", pair[1])
		isByAnother := committer != nil && committer != author && committer.IsPerson
		if author == nil || isByAnother || (only != nil && only != author) {
			return nil
		}
		only = author
	}
	return only
}

// OnlyAuthorOf is OnlyAuthor for commits as they are now. It passes over merges.
func (r Rules) OnlyAuthorOf(commits []*object.Commit) *Member {
	var makers [][2]string
	for _, c := range commits {
		if pair := [2]string{c.Author, c.Committer}; len(c.Parents) < 2 && !slices.Contains(makers, pair) {
			makers = append(makers, pair)
		}
	}
	return r.OnlyAuthor(makers)
}

type sensitivePaths struct{ *Policy }

func (s sensitivePaths) Match(file string) bool { return s.IsSensitive(file) }

// Requirements returns all that every change must meet at the stage, the widest first.
// A merge must meet the owner rules of its paths too: see OwnershipsOf.
func (r Rules) Requirements(stage Stage) []Requirement {
	if r.Needs(stage) == "" {
		return nil
	}
	if stage == AtCommit {
		return []Requirement{{Count: 1}}
	}
	team := r.People() > 1
	sensitive := sensitivePaths{&r.Policy}
	byHand := Requirement{Paths: sensitive, Count: 1, Grade: HandApproval, Independent: team}

	var all []Requirement
	switch {
	case r.Needs(stage) == SensitivePaths:
		all = append(all, byHand)
	case team && !r.Review.ModelMerges:
		byHand.Paths = nil
		all = append(all, byHand)
	default:
		all = append(all, Requirement{Count: 1, Independent: team}, byHand)
	}
	if team {
		// Names in commits prove nothing, so here two people's keys must have signed.
		all = append(all, Requirement{Paths: sensitive, Count: 2, Grade: AnySignature})
	}
	if len(r.Witnesses()) > 0 {
		// So a stolen witness key cannot change the policy.
		all = append(all, Requirement{Paths: sensitive, Count: 1, Grade: AnySignature, OwnKey: true})
	}
	return all
}

// NeedsTwo reports whether sensitive paths need the signatures of two people.
func (r Rules) NeedsTwo(stage Stage) bool { return stage == AtMerge && r.People() > 1 }

// TakesCommitRecords reports whether a merge may ask who signed for a commit.
func (r Rules) TakesCommitRecords() bool { return r.NeedsTwo(AtMerge) || len(r.Review.Bots) > 0 }

// Needs returns how much of a change must be reviewed at the stage; "" is none.
func (r Rules) Needs(stage Stage) Scope {
	switch {
	case stage == AtMerge:
		return r.Review.BeforeMerge
	case !r.Review.BeforeCommit:
		return ""
	case r.Review.BeforeMerge == EachCommit:
		return EachCommit
	default:
		return Everything
	}
}
