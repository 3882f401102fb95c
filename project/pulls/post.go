package pulls

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/project/approval"
	"rein/project/comments"
)

// NotPosted is the code of a verdict that is signed, and that the forge does not show.
const NotPosted gate.Code = "not-posted"

// A Signed is a verdict that is signed and stored, and what the forge was told of it.
type Signed struct {
	approval.Result
	// Posted is set once the forge has the review, and Status once its status is refreshed.
	Posted bool
	Status *api.Status
	// Unposted says what the forge was not told, and why.
	Unposted error
}

// Sign is approval.Sign. Where the change is a pull request, it then posts the verdict as the
// forge's review of that same commit, and refreshes the status.
func Sign(ctx context.Context, p *project.Project, req approval.Request, person approval.Person) (Signed, error) {
	result, err := approval.Sign(p, req, person)
	s := Signed{Result: result}
	if err != nil || req.Change.Pull == nil {
		return s, err
	}
	if err := s.tellForge(ctx, p, req.Change); err != nil {
		s.Unposted = s.problem(req.Change, err)
	}
	return s, NoteRead(p, req.Change)
}

func (s *Signed) tellForge(ctx context.Context, p *project.Project, c gate.Change) error {
	forge, remote, err := p.Forge()
	if err != nil {
		return err
	}
	pull, err := forge.Pull(ctx, c.Pull.Number)
	if err != nil {
		return err
	}
	if pull.Target != c.Pull.Target {
		return fmt.Errorf("you signed it for %s, and it is for %s", c.Pull.Target, pull.Target)
	}
	var unposted error
	if s.isReview() {
		unposted = post(ctx, p, forge, pull, c, s.Record)
		s.Posted = unposted == nil
	}
	if !s.Sent {
		return unposted // a status must not rest on a record that only this clone has
	}
	if err := Fetch(p, remote, pull); err != nil {
		return errors.Join(unposted, err)
	}
	status, err := Refresh(ctx, p, forge, remote, pull)
	if err == nil {
		s.Status = &status
	}
	return errors.Join(unposted, err)
}

// isReview reports whether a forge has a word for the verdict. It has none for an override, or for a bot's signature.
func (s *Signed) isReview() bool { return s.Record.Kind != notes.Override && !s.ByBot }

func (s *Signed) problem(c gate.Change, cause error) *gate.Problem {
	p := &gate.Problem{Code: NotPosted, Summary: "the record is signed, but the review was not posted on the forge"}
	if s.Posted || !s.isReview() {
		p.Summary = "the record is signed, but the forge's status was not refreshed"
	}
	p.Summary += ": " + text.OneLine(cause.Error(), 400)
	again := "rein review " + string(s.Record.Kind) + " " + c.Name
	if s.Record.Reason != "" {
		again += " -m " + text.Shell(s.Record.Reason)
	}
	if !errors.Is(cause, errOwn) && !errors.Is(cause, errClosed) && !errors.Is(cause, api.ErrNoForge) {
		p.Offer("try again", again)
	}
	return p
}

// No second try mends these.
var (
	errOwn    = errors.New("it is your own pull request")
	errClosed = errors.New("the pull request is no longer open")
)

// post leaves out what the forge has already, so it can be repeated.
func post(ctx context.Context, p *project.Project, forge api.Forge, pull api.Pull, c gate.Change, r notes.Record) error {
	me, err := forge.Me(ctx)
	if err != nil {
		return err
	}
	if me.ID == pull.Author.ID {
		return errOwn
	}
	said, err := saidBy(ctx, forge, pull, me)
	if err != nil {
		return err
	}
	threads, err := comments.On(p, c)
	if err != nil {
		return err
	}
	draft := api.Draft{Commit: c.Tip, Verdict: api.Approved, Body: r.Reason}
	if r.Kind == notes.Reject {
		draft.Verdict = api.ChangesRequested
	}
	threads = slices.DeleteFunc(threads, func(t comments.Thread) bool { return !t.IsForPosting() || said.has(t.Marker()) })
	if len(threads) == 0 && said.endsWith(draft) {
		return nil
	}
	for _, t := range threads {
		if t.Line == 0 || t.Outdated { // the forge has no line for it
			draft.Body = strings.TrimSpace(draft.Body + "\n\n" + t.Place() + ": " + t.Posted())
			continue
		}
		draft.Notes = append(draft.Notes, api.Note{Path: t.Path, Line: t.Line, EndLine: t.EndLine, IsRemoved: t.Removed, Body: t.Posted()})
	}
	err = forge.Post(ctx, pull, draft)
	if err != nil && pull.State != api.Open {
		return errClosed
	}
	return err
}

// said is what one account has posted on a pull request.
type said struct {
	texts []string
	last  api.Review
}

func saidBy(ctx context.Context, forge api.Forge, pull api.Pull, who api.Account) (s said, err error) {
	reviews, err := forge.Reviews(ctx, pull)
	if err != nil {
		return s, err
	}
	for _, r := range reviews {
		if r.By.ID == who.ID {
			s.texts, s.last = append(s.texts, r.Body), r
		}
	}
	onLines, err := forge.Comments(ctx, pull)
	for _, c := range onLines {
		if c.By.ID == who.ID {
			s.texts = append(s.texts, c.Body)
		}
	}
	return s, err
}

func (s said) has(words string) bool {
	return slices.ContainsFunc(s.texts, func(t string) bool { return strings.Contains(t, words) })
}

// endsWith reports whether the account's standing review says all that the draft does.
func (s said) endsWith(d api.Draft) bool {
	isSame := s.last.Commit == d.Commit && s.last.Verdict == d.Verdict && strings.Contains(s.last.Body, d.Body)
	return isSame && !s.last.IsDismissed && s.last.Doubt == ""
}
