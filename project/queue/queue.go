// Package queue lists the branches that wait for the user, the user's own that others have answered,
// and what has landed with its review still owed.
//
// It asks git about all branches at once, and so does not put each to the verifier. No verdict depends
// on it: where it cannot tell whether a branch needs the user, the branch waits.
package queue

import (
	"cmp"
	"slices"
	"time"

	"rein/gate"
	"rein/gate/history"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/project/comments"
	"rein/project/pulls"
)

// A Kind says why a branch is in the queue.
type Kind string

// The kinds of row.
const (
	Owed     Kind = "owed"     // it has landed by an override, or was forced, and nobody has reviewed it
	Waiting  Kind = "waiting"  // it waits for the user's review
	Answered Kind = "answered" // it is the user's own, and others have answered
	Idle     Kind = "idle"     // it would wait, but nobody has touched it for IdleDays
)

// Kinds lists them, the most pressing first.
func Kinds() []Kind { return []Kind{Waiting, Owed, Answered, Idle} }

// A Row is one branch, with its twins.
type Row struct {
	Kind   Kind   `json:"kind"`
	Branch string `json:"branch"` // without a remote's name
	// Change is the name that Gate.Select takes, and Command is what to run next.
	Change  string  `json:"change"`
	Command string  `json:"command"`
	Tip     gate.ID `json:"commit"`
	Subject string  `json:"subject"` // of its last commit
	// Authors holds their addresses, that of the last commit first.
	Authors []string `json:"authors"`
	Agents  []string `json:"agents,omitempty"` // the coding agents that its commits name
	Commits int      `json:"commits"`
	git.LineTotal
	Updated time.Time `json:"updated"` // when its last commit was made
	// Looked is the user's last approval, rejection or comment, if there is one.
	Looked *Response `json:"looked,omitempty"`
	// Answers are each other reviewer's verdict, and their comments that wait for a reply. The newest is first.
	Answers []Response `json:"answers,omitempty"`
	// Pull is set where the branch has an open pull request.
	Pull *Pull `json:"pull,omitempty"`
	// Debt is set in a row that is owed, whose Branch is the protected one.
	Debt *Debt `json:"debt,omitempty"`
}

// A Verb is what a reviewer did.
type Verb string

// The verbs.
const (
	Approved  Verb = "approved"
	Rejected  Verb = "rejected"
	Commented Verb = "commented"
)

// A Response is an approval, a rejection or a comment.
type Response struct {
	Verb  Verb      `json:"verb"`
	By    string    `json:"by"`
	Model bool      `json:"model,omitempty"` // a model's verdict, which By's key signed
	Time  time.Time `json:"time"`
	// Changed is set where the branch has changed since. After an approval or a rejection, a clean rebase is no change.
	Changed bool `json:"changed"`
}

// A survey is one look at all branches.
type survey struct {
	*project.Project
	history  *history.Repo
	home     history.Home
	refs     []git.Ref
	pulls    map[string]*pulls.Known // the open ones, by their refs
	email    string
	comments *comments.Index
}

// Of returns the queue from what the clone has, without fetching. The rows are in the order of Kinds,
// and among each kind the newest come first. Where rein is not set up, there are none.
func Of(p *project.Project) ([]Row, error) {
	s, branches, err := begin(p)
	if err != nil {
		return nil, err
	}
	owed, err := s.owed()
	if err != nil {
		return nil, err
	}
	open, err := s.openRows(branches)
	rows := append(append([]Row{}, owed...), open...)
	slices.SortFunc(rows, func(a, b Row) int {
		byKind := slices.Index(Kinds(), a.Kind) - slices.Index(Kinds(), b.Kind)
		return cmp.Or(byKind, b.Updated.Compare(a.Updated), cmp.Compare(a.Change, b.Change))
	})
	return rows, err
}

func (s *survey) openRows(branches []*branch) ([]Row, error) {
	if len(branches) == 0 {
		return nil, nil
	}
	memory := recall(s.Repo)
	defer memory.save(branches)
	listed, err := s.inQueue(branches, memory)
	if err != nil {
		return nil, err
	}
	if err := memory.measure(listed); err != nil {
		return nil, err
	}
	rows := make([]Row, len(listed))
	for i, b := range listed {
		rows[i] = b.row()
	}
	return rows, nil
}

func begin(p *project.Project) (*survey, []*branch, error) {
	s := &survey{Project: p, history: history.New(p.Repo, p.Gate.Reviews())}
	branches, err := s.openBranches()
	if err != nil || len(branches) == 0 {
		return s, nil, err
	}
	s.email, _ = s.User.Email() // someone with no address has no commits of their own
	s.comments, err = comments.Load(p)
	return s, branches, err
}

// inQueue returns those of the branches that are in the queue, each with its kind.
func (s *survey) inQueue(branches []*branch, m *memory) ([]*branch, error) {
	branches, err := s.dropLanded(branches, m)
	if err != nil {
		return nil, err
	}
	if err := s.readResponses(branches); err != nil {
		return nil, err
	}
	for _, b := range branches {
		b.kind = s.kindOf(b)
		if b.kind == Waiting && b.isIdle() {
			b.kind = Idle
		}
	}
	return slices.DeleteFunc(branches, func(b *branch) bool { return b.kind == "" }), nil
}

func (b *branch) row() Row {
	r := rowOf(b.kind, b.names[0], b.target.name+".."+b.revision, b.commits, b.size)
	r.Agents, r.Looked, r.Answers = b.agents, b.looked, b.answers
	r.Command = "rein review " + r.subcommand() + " " + text.Shell(r.Change)
	if k := b.pull; k != nil {
		r.Pull = &Pull{Number: k.Number, URL: k.URL, IsFork: k.IsFork, IsDraft: k.IsDraft}
		r.Command = "rein review " + r.subcommand() + " " + pulls.Name{Number: k.Number}.String()
		if k.IsFork {
			r.Branch = k.Author.Login + ":" + k.Source
		}
	}
	return r
}

func rowOf(kind Kind, branch, change string, commits []git.Commit, size git.LineTotal) Row {
	tip := commits[len(commits)-1]
	r := Row{Kind: kind, Branch: branch, Change: change, Tip: tip.ID, Subject: tip.Subject,
		Commits: len(commits), LineTotal: size, Updated: time.Unix(tip.Committed, 0).UTC()}
	for _, c := range slices.Backward(commits) {
		if !slices.Contains(r.Authors, c.Author) {
			r.Authors = append(r.Authors, c.Author)
		}
	}
	return r
}

// subcommand shows a reviewer the change, and an author what was said of it.
func (r Row) subcommand() string {
	has := func(v Verb) bool {
		return slices.ContainsFunc(r.Answers, func(a Response) bool { return a.Verb == v && (v == Commented || !a.Changed) })
	}
	switch {
	case r.Kind == Waiting, r.Kind == Idle:
		return "open"
	case has(Commented) && !has(Rejected):
		return "comments"
	default:
		return "check"
	}
}
