package comments

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
)

// maxText keeps a pasted log, which may hold a secret, out of shared records.
const maxText = 8192

// A Writer signs comments: a person's with their own key, and with rein's in a coding agent's session.
type Writer struct {
	Project *project.Project
	// Relayed says that a person types them on a page that an agent opened. Outside such a session it means nothing.
	Relayed bool
}

// A Result is a comment that is signed and stored.
type Result struct {
	Thread Thread `json:"thread"`
	Sent   bool   `json:"sent"` // it is on each remote that holds the work
	// Unsent says why a remote that holds the work does not have it.
	Unsent error `json:"-"`
}

// Add starts a thread on a change. A spot in a file that the change deletes is on its old lines.
func (w Writer) Add(c gate.Change, s Spot, words string) (Result, error) {
	p := w.Project
	if strings.TrimSpace(words) == "" {
		return Result{}, gate.Usagef("the comment is empty")
	}
	anchor, err := w.anchor(c, s)
	if err != nil {
		return Result{}, err
	}
	work, err := p.Gate.WorkOf(c)
	if err != nil {
		return Result{}, err
	}
	r := notes.Record{Tree: c.Tree, Tip: c.Tip, Work: work.Origin(), Reason: words, Comment: &notes.Comment{Anchor: &anchor}}
	if err := p.Gate.Comments().Keep(c.Tree); err != nil {
		return Result{}, err
	}
	return w.store(r)
}

func (w Writer) anchor(c gate.Change, s Spot) (notes.Anchor, error) {
	repo := w.Project.Repo
	a := notes.Anchor{Path: s.Path, Blob: s.Blob, Line: s.Line, EndLine: cmp.Or(s.EndLine, s.Line), Removed: s.Removed}
	if a.Blob == "" {
		before, err := repo.VersionAt(c.Base, s.Path)
		if err != nil {
			return a, err
		}
		after, err := repo.VersionAt(c.Tree, s.Path)
		if err != nil {
			return a, err
		}
		a.Removed, a.Blob = s.Removed || after == "", after.ID()
		if a.Removed {
			a.Blob = before.ID()
		}
	}
	if a.Blob == "" {
		return a, gate.Usagef("the change's tree has no file %s", text.Shell(s.Path))
	}
	if a.Line == 0 && a.EndLine == 0 {
		return a, nil
	}
	v, err := placer{repo: repo, versions: map[gate.ID]version{}}.read(a.Blob)
	switch {
	case err != nil:
		return a, err
	case a.Line < 1 || a.EndLine < a.Line:
		return a, gate.Usagef("lines count from 1, and a range runs from its first to its last")
	case a.EndLine > len(v):
		return a, gate.Usagef("%s has %s in the change, and no line %d", text.Shell(s.Path), text.Count(len(v), "line"), a.EndLine)
	}
	v.describe(&a)
	return a, nil
}

// Reply adds to a thread. A person's reply opens a resolved one again.
func (w Writer) Reply(id, words string) (Result, error) {
	t, err := w.find(id)
	if err != nil {
		return Result{}, err
	}
	if strings.TrimSpace(words) == "" {
		return Result{}, gate.Usagef("the reply is empty")
	}
	return w.store(t.answer(words))
}

// Resolve closes a thread, with some last words or none.
func (w Writer) Resolve(id, words string) (Result, error) {
	t, err := w.find(id)
	if err != nil || (t.Resolved && words == "") {
		return Result{Thread: t}, err
	}
	if slices.ContainsFunc(t.Messages, func(m Message) bool { return m.ByPerson }) {
		err := w.Project.User.PeopleOnly("only a person resolves a person's comment", "rein review resolve "+t.ID)
		if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
			refusal.Problem.Offer("or say what you did", "rein review comment "+t.ID+` -m "TEXT"`)
			return Result{}, refusal
		}
	}
	r := t.answer(words)
	for _, m := range t.Messages {
		r.Comment.Resolves = append(r.Comment.Resolves, m.ID)
	}
	return w.store(r)
}

func (w Writer) find(id string) (Thread, error) {
	x, err := Load(w.Project)
	if err != nil {
		return Thread{}, err
	}
	return x.find(id)
}

func (t Thread) answer(words string) notes.Record {
	return notes.Record{Tree: t.first.Tree, Tip: t.first.Tip, Reason: words, Comment: &notes.Comment{Thread: t.Messages[0].ID}}
}

// store signs a comment, and sends it to the remotes that hold its work.
func (w Writer) store(r notes.Record) (Result, error) {
	p := w.Project
	r.Kind, r.Reason = notes.Remark, strings.TrimSpace(r.Reason)
	if len(r.Reason) > maxText {
		return Result{}, gate.Usagef("the comment is longer than the limit of %d bytes", maxText)
	}
	rules, err := p.Rules()
	if err != nil {
		return Result{}, err
	}
	signed, err := w.sign(r, rules.Team)
	if err != nil {
		return Result{}, err
	}
	if err := p.Gate.Comments().Append(signed); err != nil {
		return Result{}, err
	}
	exchanges, unsent := p.FetchWhereShared(w.sharedCommit(r), rules.Policy)
	unsent = errors.Join(unsent, project.Send(exchanges))
	t, err := w.find(cmp.Or(r.Comment.Thread, (&notes.Entry{Line: signed.Line}).ID()))
	return Result{Thread: t, Sent: len(exchanges) > 0 && unsent == nil, Unsent: unsent}, err
}

// sharedCommit is the commit that a comment is on, if this clone has it.
func (w Writer) sharedCommit(r notes.Record) gate.ID {
	if has, _ := w.Project.Repo.Has(r.Tip); !has {
		return ""
	}
	return r.Tip
}

func (w Writer) sign(r notes.Record, team gate.Team) (signed notes.Signed, err error) {
	user := w.Project.User
	r.By, err = user.Email()
	if err != nil {
		return signed, err
	}
	if user.Agent() == nil {
		signer, err := user.Hand(team)
		if err != nil {
			return signed, err
		}
		return notes.Sign(r, signer, notes.Hand)
	}
	r.Comment.Agent, r.Comment.Relayed = user.Agent().ID(), w.Relayed
	if !w.Relayed {
		r.Reason = ledger.Redacted(r.Reason) // nobody reads an agent's words before they are sent
	}
	signer, err := user.Automatic()
	if err != nil {
		return signed, err
	}
	return notes.Sign(r, signer, notes.Auto)
}
