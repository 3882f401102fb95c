package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"rein/gate"
	"rein/internal/text"
)

// The reasons why a forge gave no answer.
const (
	Unknown     gate.Code = "forge-unknown"     // there is no forge, or it has no such thing
	Unreachable gate.Code = "forge-unreachable" // it is down, or its reply cannot be read
	Refused     gate.Code = "forge-refused"     // the token may not do this
	Limited     gate.Code = "forge-limited"     // there were too many requests
)

// ErrNoForge means that a remote is not on a forge that rein can recognise.
var ErrNoForge = errors.New("the remote is not on a known forge")

// ErrNotFound means that the forge has no such account or pull request.
var ErrNotFound = errors.New("the forge has no such thing")

// An Error is any failure to use a forge. errors.As finds a *gate.Problem in it.
type Error struct {
	Problem gate.Problem
	// Status is that of the reply, if there was one.
	Status int
	// RetryAt is when a rate limit ends, on this machine's clock.
	RetryAt time.Time
	cause   error
}

func (e *Error) Error() string {
	message := e.Problem.Error()
	for _, d := range e.Problem.Details {
		message += "; " + d.Label + ": " + d.Text
	}
	return message
}

func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{&e.Problem}
	}
	return []error{&e.Problem, e.cause}
}

// statusOf returns the status of the reply that caused an error, or 0.
func statusOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

func failure(code gate.Code, summary string, cause error) *Error {
	return &Error{Problem: gate.Problem{Code: code, Summary: text.Safe(summary)}, cause: cause}
}

const nameTheServer = "set url under [forge] in your own rein/config.toml"

func noForge(why string) error {
	e := failure(Unknown, why, ErrNoForge)
	e.Problem.Add("to name the server", nameTheServer+", with kind, and repository if the remote does not show it")
	e.Problem.Offer("see the remotes", "git remote -v")
	return e
}

// quote makes what a server or the network said fit to show.
func (c *client) quote(said string) string {
	if c.token != "" {
		said = strings.ReplaceAll(said, c.token, "[token]")
	}
	return text.Safe(text.OneLine(said, 300))
}

func (c *client) unreachable(why string, cause error) *Error {
	e := failure(Unreachable, c.server.String()+" "+c.quote(why), cause)
	e.Problem.Offer("try again once this answers", "curl -I "+text.Shell(c.server.String()))
	return e
}

func (c *client) limited(wait time.Duration) *Error {
	until := time.Now().Add(wait)
	e := failure(Limited, c.server.String()+" takes no more requests until "+until.Format("15:04:05 MST"), nil)
	e.RetryAt = until
	e.Problem.Offer("wait, and then try again", fmt.Sprintf("sleep %.0f", wait.Seconds()))
	if c.token == "" {
		c.offerToken(e)
	}
	return e
}

func (c *client) notFound(what string) *Error {
	return failure(Unknown, c.server.String()+" has no "+c.quote(what), ErrNotFound)
}

// rejection explains a reply that is neither a success nor worth another try.
func (c *client) rejection(method, path string, r reply) *Error {
	path, _, _ = strings.Cut(path, "?")
	e := failure(Refused, fmt.Sprintf("%s answered %d to %s %s", c.server, r.status, method, c.quote(path)), nil)
	e.Status = r.status
	if said := r.message(); said != "" {
		e.Problem.Add("it said", c.quote(said))
	}
	switch {
	case r.status < http.StatusBadRequest:
		e.Problem.Add("it redirects to", c.quote(r.header.Get("Location")))
		e.Problem.Add("to mend it", "rein follows no redirect, so give the remote, or url under [forge], the present address")
		e.Problem.Offer("see the remotes", "git remote -v")
	case r.status == http.StatusNotFound:
		e.Problem.Code, e.cause = Unknown, ErrNotFound
		e.Problem.Add("why", "there is no such thing, or the token may not see it")
		c.offerToken(e)
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden:
		c.offerToken(e)
	default:
		e.Problem.Add("to mend it", "look at the pull request on the forge, which may have changed, and try again")
	}
	return e
}

func (c *client) offerToken(e *Error) {
	if c.token == "" && c.withheld != "" {
		e.Problem.Add("no token was sent", c.withheld)
		e.Problem.Add("to send it", nameTheServer+" to "+c.server.String())
		return
	}
	e.Problem.Offer("give a token that may do this", "export "+TokenVariable+"=TOKEN")
}

// message returns the forge's own words for a failure. GitLab's may be a list or an object.
func (r reply) message() string {
	var said struct{ Message, Error, Errors json.RawMessage }
	_ = json.Unmarshal(r.body, &said) // a proxy's page says nothing worth showing
	var parts []string
	for _, raw := range []json.RawMessage{said.Message, said.Error, said.Errors} {
		var words string
		if json.Unmarshal(raw, &words) != nil {
			words = string(raw)
		}
		parts = append(parts, words)
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
