// Package comments holds what reviewers and agents say about a change's lines.
//
// A thread is signed records that are only ever added to. It belongs to a piece of work, and
// not to one tree, so it is placed afresh on whichever version is being read.
package comments

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/notes"
	"rein/project"
	"rein/project/findings"
)

// A Thread is a comment and its replies, or a model's finding.
type Thread struct {
	ID string `json:"id"`
	Spot
	// Outdated is set where its lines are gone. Spot is then where they were.
	Outdated bool `json:"outdated"`
	// Quote is its first line as it was commented on, if this clone has that version.
	Quote      string    `json:"quote,omitempty"`
	Messages   []Message `json:"messages"`
	Resolved   bool      `json:"resolved"`
	ResolvedBy string    `json:"resolved_by,omitempty"`
	// Finding is set for a model's, which cannot be answered or resolved.
	Finding *findings.Finding `json:"finding,omitempty"`

	anchor notes.Anchor
	first  *notes.Entry
}

// A Message is one comment of a thread.
type Message struct {
	ID   string    `json:"id"`
	By   string    `json:"by"`
	Time time.Time `json:"time"`
	Text string    `json:"text"`
	// Agent is the coding agent that wrote it or, if it is Relayed, that opened the page on which it was typed.
	Agent   string `json:"agent,omitempty"`
	Relayed bool   `json:"relayed,omitempty"`
	// ByPerson is set for what only a person may resolve.
	ByPerson bool `json:"by_person"`
	Listed   bool `json:"listed"` // the policy lists its key
	Own      bool `json:"own"`    // its key is the user's
	// Forge is where it was written, if not in rein. It is then unsigned, and Listed is about its account.
	Forge api.Kind `json:"forge,omitempty"`
}

// Author says who wrote the message, as far as its signature shows.
func (m Message) Author() string {
	name := m.By
	switch {
	case m.Forge != "" && m.Listed:
		return name + " (on " + string(m.Forge) + ")"
	case m.Forge != "":
		return name + " (on " + string(m.Forge) + ", not listed)"
	case m.Relayed:
		name += " (on a page that " + m.Agent + " opened)"
	case !m.ByPerson:
		name = cmp.Or(m.Agent, "a program") + " for " + name
	}
	if !m.Listed && !m.Own {
		name += " (key not listed)"
	}
	return name
}

// Last is the newest message.
func (t Thread) Last() Message { return t.Messages[len(t.Messages)-1] }

// An Index is the comments of a repository, with no signature checked until it is asked for.
type Index struct {
	project  *project.Project
	team     gate.Team
	protects func(branch string) bool
	first    []*notes.Entry
	later    map[string][]*notes.Entry

	onForge      []forgeStart
	forgeReplies map[string][]Message // to the threads that rein posted
}

// An id is short enough to type, and long enough that threads differ. Its start will do.
const idLength, shortestID = 10, 4

// Load reads every comment.
func Load(p *project.Project) (*Index, error) {
	x := &Index{project: p, later: map[string][]*notes.Entry{}, protects: func(string) bool { return true }}
	pulls := readForge(p)
	if err := x.addRecords(); err != nil || len(x.first)+len(pulls) == 0 {
		return x, err
	}
	if rules, _ := p.Gate.Current(); rules != nil {
		x.team, x.protects = rules.Team, rules.Protects
	}
	x.addForge(pulls)
	return x, nil
}

func (x *Index) addRecords() error {
	if tip, err := x.project.Repo.Resolve(string(notes.Comments)); tip == "" || err != nil {
		return err
	}
	store := x.project.Gate.Comments()
	trees, err := store.Trees()
	if err != nil {
		return err
	}
	all, err := store.Peek(trees...)
	for _, e := range slices.Concat(all...) {
		switch {
		case e.Kind != notes.Remark || (e.State != notes.Unchecked && e.State != notes.Valid):
		case e.Comment.Anchor != nil:
			x.first = append(x.first, e)
		default:
			x.later[e.Comment.Thread] = append(x.later[e.Comment.Thread], e)
		}
	}
	slices.SortStableFunc(x.first, byTime)
	return err
}

func byTime(a, b *notes.Entry) int { return a.Time.Compare(b.Time) }

// Empty reports whether the repository has no comment at all.
func (x *Index) Empty() bool { return len(x.first)+len(x.onForge) == 0 }

// On returns the threads about a piece of work, rein's and then the forge's, each still where it was made.
// An open thread stays with its branch until it is resolved. It runs no git.
func (x *Index) On(w *gate.Work) (threads []Thread) {
	for _, e := range x.first {
		continues := w.Continues(e)
		if !continues && !w.SharesBranch(e) {
			continue
		}
		if t, ok := x.thread(e); ok && (continues || !t.Resolved) {
			threads = append(threads, t)
		}
	}
	for _, f := range x.onForge {
		if f.isAbout(w) {
			threads = append(threads, x.forgeThread(f))
		}
	}
	return threads
}

// find returns the thread whose id starts as given.
func (x *Index) find(id string) (Thread, error) {
	var found []Thread
	for _, e := range x.first {
		if len(id) < shortestID || !strings.HasPrefix(e.ID(), strings.ToLower(id)) {
			continue
		}
		if t, ok := x.thread(e); ok {
			found = append(found, t)
		}
	}
	for _, f := range x.onForge {
		if len(id) >= shortestID && strings.HasPrefix(f.id(), strings.ToLower(id)) {
			found = append(found, x.forgeThread(f))
		}
	}
	switch len(found) {
	case 0:
		return Thread{}, gate.Usagef("no comment has the id %q; rein review comments lists them", id)
	case 1:
		return found[0], nil
	}
	return Thread{}, gate.Usagef("several comments' ids start with %s; type more of it", id)
}

// thread reports false if the first comment's signature fails.
func (x *Index) thread(first *notes.Entry) (Thread, bool) {
	notes.CheckSignatures(append([]*notes.Entry{first}, x.later[first.ID()]...)...)
	if first.State != notes.Valid {
		return Thread{}, false
	}
	a := *first.Comment.Anchor
	t := Thread{ID: first.ID()[:idLength], Spot: Spot{a.Path, a.Line, a.EndLine, a.Removed, a.Blob}, anchor: a, first: first}
	t.Messages = append([]Message{x.message(first)}, x.forgeReplies[first.ID()]...)
	x.addReplies(&t)
	return t, true
}

// addReplies adds the signed replies to a thread, and resolves it if one of them does.
func (x *Index) addReplies(t *Thread) {
	entries := slices.SortedStableFunc(slices.Values(x.later[t.Messages[0].ID]), byTime)
	notes.CheckSignatures(entries...)
	entries = slices.DeleteFunc(entries, func(e *notes.Entry) bool { return e.State != notes.Valid })
	for _, e := range entries {
		if e.Reason != "" {
			t.Messages = append(t.Messages, x.message(e))
		}
	}
	slices.SortStableFunc(t.Messages[1:], func(a, b Message) int { return a.Time.Compare(b.Time) })
	for _, e := range entries {
		if m := x.message(e); resolves(e, m, t.Messages) {
			t.Resolved, t.ResolvedBy = true, m.Author()
		}
	}
}

func (x *Index) message(e *notes.Entry) Message {
	m := Message{
		ID: e.ID(), By: e.By, Time: e.Time, Text: e.Reason, Agent: e.Comment.Agent, Relayed: e.Comment.Relayed,
		ByPerson: e.ByHand() || e.Comment.Relayed, Own: x.project.User.Owns(e.Key),
	}
	if member := x.team.Reviewer(e); member != nil {
		m.By, m.Listed = member.Name(), true
	}
	return m
}

// resolves reports whether a record closes a thread. Only a person's own signature answers what a person wrote, and
// only what they had read: a person's later reply opens the thread again.
func resolves(e *notes.Entry, by Message, messages []Message) bool {
	if !slices.Contains(e.Comment.Resolves, messages[0].ID) || (!by.Listed && !by.Own) {
		return false
	}
	for _, m := range messages {
		isAnswered := m.ID == by.ID || slices.Contains(e.Comment.Resolves, m.ID)
		if m.ByPerson && (!e.ByHand() || !isAnswered) {
			return false
		}
	}
	return true
}

// Open returns the threads that are not resolved.
func Open(threads []Thread) []Thread {
	return slices.DeleteFunc(slices.Clone(threads), func(t Thread) bool { return t.Resolved })
}
