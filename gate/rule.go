package gate

import (
	"slices"
	"strings"

	"rein/internal/git"
	"rein/notes"
)

// A rule is one question about coverage: which paths matter, and which records
// may serve as edges. A verdict is the answers to several.
type rule struct {
	watches    func(path string) bool // nil watches every path
	accepts    func(e *notes.Entry, c claim) bool
	eachCommit bool
}

// A claim is the use that a record is being put to. Its parts are functions
// because most rules never need them.
type claim struct {
	files   func() []git.Change // the change that the record would vouch for
	commits func() []*node      // the commits that land it
	partial bool                // those commits land other records' changes too
}

func (r rule) watched(files []git.Change) []git.Change {
	if r.watches == nil {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), func(f git.Change) bool { return !r.watches(f.Path) })
}

// A judge applies one set of rules at one stage to one set of commits.
type judge struct {
	*facts
	Rules
	stage Stage
	// isLocal reports whether a key is the user's own.
	isLocal func(notes.Key) bool
	// obstacles are the rejections and damaged lines that kept an approval from counting.
	obstacles []*notes.Entry
	sensitive map[string]bool
	overrules map[ID][]*notes.Entry
}

func (j *judge) isSensitive(path string) bool {
	is, ok := j.sensitive[path]
	if !ok {
		is = j.IsSensitive(path)
		j.sensitive[path] = is
	}
	return is
}

func (j *judge) anySensitive(files []git.Change) bool {
	return slices.ContainsFunc(files, func(f git.Change) bool { return j.isSensitive(f.Path) })
}

// asking returns a rule with the reach that the policy gives the stage.
func (j *judge) asking(accepts func(*notes.Entry, claim) bool) rule {
	r := rule{accepts: accepts, eachCommit: j.Needs(j.stage) == EachCommit}
	if j.Needs(j.stage) == SensitivePaths {
		r.watches = j.isSensitive
	}
	return r
}

func (j *judge) member(e *notes.Entry) *Member { return j.Member(e.Key, e.Namespace) }

// heard reports whether the entry's signer has a say at this stage.
func (j *judge) heard(e *notes.Entry) bool {
	return j.member(e) != nil || j.stage == AtCommit && j.isLocal(e.Key)
}

// sameSigner reports whether two keys are one person's.
func (j *judge) sameSigner(a, b notes.Key) bool {
	return a == b || j.Holder(a) != nil && j.Holder(a) == j.Holder(b) || j.stage == AtCommit && j.isLocal(a) && j.isLocal(b)
}

// counts is the policy's own test of an approval.
func (j *judge) counts(e *notes.Entry, c claim) bool {
	return e.Kind == notes.Approve && j.weigh(e, c) == "" && j.unopposed(e, c)
}

func (j *judge) weigh(e *notes.Entry, c claim) Code {
	m := j.member(e)
	a := Approval{Listed: m != nil, ByHand: e.ByHand()}
	switch {
	case j.stage == AtCommit:
		a.Local = m == nil && j.isLocal(e.Key)
	case m == nil:
	case a.ByHand:
		a.Independent = j.People() > 1 && j.independent(e, c)
	default:
		a.Sensitive = j.anySensitive(c.files())
	}
	return j.Weigh(j.stage, a)
}

// independent reports whether every commit of the change was approved by someone
// who had no hand in it. Two people who approve a branch that both worked on
// each vouch for the other's commits.
//
// A forge's merge button makes whoever presses it the committer, and its squash
// gives several people's commits one author. So where the record names those who
// made the commits that were reviewed, those names replace the ones that a
// forge may have changed.
func (j *judge) independent(e *notes.Entry, c claim) bool {
	outsider := func(makers ...string) bool {
		return slices.ContainsFunc(j.note(e.Tree), func(a *notes.Entry) bool {
			if a.State != notes.Valid || a.Kind != notes.Approve || !a.ByHand() || a.Base != e.Base || j.member(a) == nil ||
				a != e && (len(a.Makers) == 0 || !slices.Equal(a.Makers, e.Makers) || !slices.Equal(a.Files, e.Files)) {
				return false
			}
			return !slices.ContainsFunc(makers, func(email string) bool { return j.isNamed(a, email) })
		})
	}
	named := len(e.Makers) > 0
	if !named && j.hasCommitted(j.member(e), e.Base, e.Tree) || slices.ContainsFunc(e.Makers, func(pair [2]string) bool { return !outsider(pair[:]...) }) {
		return false
	}
	return named && c.partial || !slices.ContainsFunc(c.commits(), func(n *node) bool {
		return (named && !outsider(n.Author) || !named && !outsider(n.Author, n.Committer)) && !j.isCleanMerge(n)
	})
}

// isNamed reports whether the email is that of a listed record's signer.
func (j *judge) isNamed(e *notes.Entry, email string) bool {
	return strings.EqualFold(email, e.By) || j.Named(email) == j.member(e)
}

// hasCommitted reports whether the member has signed that they committed the change.
func (j *judge) hasCommitted(m *Member, base, tree ID) bool {
	return slices.ContainsFunc(j.note(tree), func(e *notes.Entry) bool {
		return e.State == notes.Valid && e.Kind == notes.Commit && e.Base == base && j.member(e) == m
	})
}

// signedByOtherThan asks for any person's signature but one on the sensitive paths.
func (j *judge) signedByOtherThan(first *Member) rule {
	r := j.asking(func(e *notes.Entry, _ claim) bool { return j.isOtherPerson(e, first) })
	r.watches = j.isSensitive
	return r
}

func (j *judge) isOtherPerson(e *notes.Entry, first *Member) bool {
	m := j.member(e)
	return e.Kind != notes.Reject && m != nil && m.IsPerson && m != first
}

func (j *judge) reviewer(e *notes.Entry) Reviewer {
	if m := j.member(e); m != nil {
		return Reviewer{m.Name(), e.ByHand()}
	}
	return Reviewer{e.By, e.ByHand()}
}
