package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"rein/internal/git"
)

// A commitID is a forge's name for a commit. Anything but a full id reads as none, so it is safe to hand to git.
type commitID git.ID

func (c *commitID) UnmarshalText(text []byte) error {
	*c = ""
	if id, ok := git.ParseID(string(text)); ok {
		*c = commitID(id)
	}
	return nil
}

// A link is the address of a forge's page. Anything but a web address reads as none.
type link string

func (l *link) UnmarshalText(text []byte) error {
	*l = ""
	if _, ok := parseServer(string(text)); ok {
		*l = link(text)
	}
	return nil
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

func escapeID(commit git.ID) string { return url.PathEscape(string(commit)) }

// shorten cuts a status's description to what a forge takes.
func shorten(description string, most int) string {
	if letters := []rune(description); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return description
}

// worst returns the result of several CI jobs that share a name: a failure, else one that is pending, else a success.
// A job that was skipped has no State, and says nothing.
func worst(name string, jobs []Status) Status {
	for _, state := range []Result{Failure, Pending, Success} {
		if i := slices.IndexFunc(jobs, func(s Status) bool { return s.State == state }); i >= 0 {
			return Status{Name: name, State: state, Description: jobs[i].Description}
		}
	}
	return Status{Name: name}
}

func sortReviews(reviews []Review) []Review {
	slices.SortStableFunc(reviews, func(a, b Review) int { return a.Time.Compare(b.Time) })
	return reviews
}

// sortComments orders by time, and then by id. Ids are decimal numbers.
func sortComments(comments []Comment) []Comment {
	slices.SortFunc(comments, func(a, b Comment) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	return comments
}

// lastLine is where a forge shows a note.
func (n Note) lastLine() int { return max(n.Line, n.EndLine) }

// inWords is the note for a forge that takes none on its line, since the diff does not show that.
func (n Note) inWords() string { return fmt.Sprintf("%s:%d: %s", n.Path, n.Line, n.Body) }

// Me and Account serve GitHub and Gitea, which describe users alike.
func (c *client) Me(ctx context.Context) (Account, error) {
	me, _, err := get[Account](ctx, c, "/user")
	return me, err
}

func (c *client) Account(ctx context.Context, login string) (Account, error) {
	a, r, err := get[Account](ctx, c, "/users/"+url.PathEscape(login))
	// Gitea redirects from a login that was given up.
	isAbsent := r.status/100 == 3 || r.status == 404
	if isAbsent || (err == nil && !strings.EqualFold(a.Login, login)) {
		return Account{}, c.noAccount(login)
	}
	return a, err
}

func (c *client) noAccount(login string) error {
	e := c.notFound("account named " + login)
	e.Problem.Add("to mend it", "give the login as it is in the address of that person's page")
	return e
}

// check refuses a draft that a forge would complete by itself, with its latest commit or with an approval.
func (d Draft) check() error {
	if id, _ := git.ParseID(string(d.Commit)); id == "" || (d.Verdict != Approved && d.Verdict != ChangesRequested) {
		return errors.New("a review needs a verdict and a full commit id")
	}
	return nil
}

// resultOf reads the state of a status that has run, or is running. Any word but these two is a failure.
func resultOf(state string) Result {
	if r := Result(state); r == Success || r == Pending {
		return r
	}
	return Failure
}
