// Package api talks to GitHub, GitLab, Gitea and Forgejo, behind one interface.
//
// It reports what a forge says, in terms that all of them share, and holds no rule. Where a forge
// cannot say for certain what a reviewer saw, the review says so in Doubt.
package api

import (
	"context"
	"time"

	"rein/internal/git"
)

// A Kind is a forge's software. Forgejo speaks Gitea's API.
type Kind string

// The kinds of forge.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
)

// A Forge is one repository on a forge. It is safe for concurrent use.
type Forge interface {
	Kind() Kind
	// Me returns the account that the token belongs to.
	Me(ctx context.Context) (Account, error)
	// Account looks up a login.
	Account(ctx context.Context, login string) (Account, error)

	// Open lists the open pull requests.
	Open(ctx context.Context) (Listing, error)
	// UpdatedSince lists the pull requests, in any state, whose Updated is not before the time.
	// It takes one request while they fit on a page, however many others there are.
	UpdatedSince(ctx context.Context, since time.Time) (Listing, error)
	Pull(ctx context.Context, number int) (Pull, error)
	// Reviews lists the approvals and the requests for changes, oldest first.
	Reviews(ctx context.Context, p Pull) ([]Review, error)
	// Comments lists the comments on lines, oldest first.
	Comments(ctx context.Context, p Pull) ([]Comment, error)
	// Status returns the latest result under a name on a commit. Its State is empty where there is none.
	Status(ctx context.Context, commit git.ID, name string) (Status, error)

	// Post gives the review of the token's account, of exactly the draft's commit.
	Post(ctx context.Context, p Pull, d Draft) error
	SetStatus(ctx context.Context, commit git.ID, s Status) error
}

// An Account is a user of a forge. Only its ID lasts: a login can be renamed, and then taken.
type Account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

// A Listing is some pull requests.
type Listing struct {
	Pulls []Pull
	// Settled is a time on the forge's clock. Whatever happens after the listing, a new review or
	// a dismissal too, leaves its pull request with an Updated that is not before it.
	Settled time.Time
}

// A State says how a pull request stands.
type State string

// The states of a pull request.
const (
	Open   State = "open"
	Merged State = "merged"
	Closed State = "closed"
)

// A Pull is a pull request, or a merge request.
type Pull struct {
	Number  int     `json:"number"`
	Title   string  `json:"title"`
	URL     string  `json:"url"`
	Author  Account `json:"author"`
	State   State   `json:"state"`
	IsDraft bool    `json:"draft,omitempty"`
	IsFork  bool    `json:"fork,omitempty"`

	Target string `json:"target"` // the branch that it is for
	Source string `json:"source"` // its own branch, perhaps in a fork
	Head   git.ID `json:"head"`
	// HeadRef is the ref of the target's repository that holds Head, such as refs/pull/7/head.
	HeadRef string `json:"head_ref"`

	Updated  time.Time `json:"updated"`
	MergedAt time.Time `json:"merged_at,omitzero"`
	// Landed is the commit that the merge left as the target's tip, if the forge says.
	Landed git.ID `json:"landed,omitempty"`
}

// A Verdict is what a reviewer chose.
type Verdict string

// The verdicts.
const (
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes-requested"
)

// A Review is one verdict on a pull request.
type Review struct {
	// ID is the same each time that the review is listed, and no other review of the pull request has it.
	ID      string
	By      Account
	Verdict Verdict
	Body    string
	Time    time.Time
	// IsDismissed is set where the verdict was taken back, by anyone. A forge may instead stop listing it.
	IsDismissed bool

	// Commit is exactly the commit that was reviewed, unless there is a Doubt.
	Commit git.ID
	// Base is a commit of the target, no newer than its tip at the review, if the forge names one. The
	// reviewer's diff started at its merge base with Commit, or else at a later commit of the target.
	Base git.ID
	// Proposed holds the commits that the forge had listed as the pull request's own by the review, if it keeps such a list.
	Proposed []git.ID
	// Doubt says, in words, why it is not certain what the reviewer saw: the commit may have moved,
	// or the pull request was for another branch at the time.
	Doubt string
}

// A Comment is a remark on a line.
type Comment struct {
	ID string
	// Thread is the ID of the first comment in its thread.
	Thread     string
	By         Account
	Time       time.Time
	IsResolved bool
	Commit     git.ID // the version of the pull request that its Note is about
	Note
}

// A Note is some text about a line, or about those from Line to EndLine.
type Note struct {
	Path          string
	Line, EndLine int
	IsRemoved     bool // the lines are those of the version before the change
	Body          string
}

// A Draft is a review to post.
type Draft struct {
	Commit  git.ID
	Verdict Verdict
	Body    string
	Notes   []Note
}

// A Result is the state of a commit status.
type Result string

// The results.
const (
	Pending Result = "pending"
	Success Result = "success"
	Failure Result = "failure"
)

// A Status is a named result on a commit.
type Status struct {
	Name        string `json:"name"`
	State       Result `json:"state"`
	Description string `json:"description"` // it is cut to what the forge takes
}
