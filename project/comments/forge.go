package comments

import (
	"maps"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/gate/policy"
	"rein/gate/review"
	"rein/notes"
)

// Marker ends a comment that rein posts on a forge, where it does not show. By it, the comment is neither posted nor listed twice.
func (t Thread) Marker() string { return markerOf(t.ID) }

func markerOf(id string) string { return "<!-- rein:" + id[:idLength] + " -->" }

// Posted is the thread's first comment as it goes to a forge.
func (t Thread) Posted() string { return t.Messages[0].Text + "\n\n" + t.Marker() }

// IsForPosting reports whether the thread is open, and the user began it in rein, on committed work, under their own key.
// What was typed on a page that an agent opened could be the agent's, and posting is for people.
func (t Thread) IsForPosting() bool {
	return !t.Resolved && t.first != nil && t.first.Tip != "" && t.first.ByHand() && t.Messages[0].Own
}

// A forgeStart is a thread that began on a forge.
type forgeStart struct {
	forgeThread
	number int
	kind   api.Kind
	// record says which work it is about, and what a signed reply is stored on. Nobody has signed it.
	record *notes.Entry
}

// addForge takes in the copy of the forge's comments. Of a thread that rein posted, only the replies are new.
func (x *Index) addForge(pulls map[int]forgePull) {
	if len(pulls) == 0 {
		return
	}
	x.forgeReplies = map[string][]Message{}
	posted := map[string]string{}
	for _, e := range x.first {
		words := strings.ReplaceAll(e.Reason, "\r\n", "\n")
		posted[words+"\n\n"+markerOf(e.ID())] = e.ID()
	}
	for _, number := range slices.Sorted(maps.Keys(pulls)) {
		pull := pulls[number]
		for _, t := range pull.Threads {
			first := t.Comments[0]
			id, isPosted := posted[first.Text]
			switch {
			case isPosted && !t.IsResolved:
				x.forgeReplies[id] = append(x.forgeReplies[id], x.forgeMessages(pull.Kind, t.Comments[1:])...)
			case !isPosted && len(x.forgeMessages(pull.Kind, t.Comments[:1])) > 0:
				record := &notes.Entry{Record: notes.Record{Tree: pull.Tree, Tip: pull.Tip, Work: pull.Work, Time: first.Time}}
				x.onForge = append(x.onForge, forgeStart{t, number, pull.Kind, record})
			}
		}
	}
}

// forgeMessages leaves out, in a coding agent's session, the words of every account that is not a listed member's.
func (x *Index) forgeMessages(kind api.Kind, said []forgeComment) (messages []Message) {
	for _, c := range said {
		m := Message{ID: c.ID, By: "@" + c.By.Login, Time: c.Time, Text: c.Text, ByPerson: true, Forge: kind}
		if member := x.team.WithAccount(policy.Account(string(kind), c.By.ID)); member != nil {
			m.By, m.Listed = member.Name(), true
		}
		if m.Listed || x.project.User.Agent() == nil {
			messages = append(messages, m)
		}
	}
	return messages
}

func (f forgeStart) id() string { return f.Comments[0].ID }

func (f forgeStart) isAbout(w *gate.Work) bool {
	return slices.Contains(w.Branches, review.PullBranch(f.number)) || w.Continues(f.record) || w.SharesBranch(f.record)
}

// forgeThread joins what was said on the forge and the signed replies to it.
func (x *Index) forgeThread(f forgeStart) Thread {
	a := f.Anchor
	t := Thread{ID: f.id()[:idLength], Spot: Spot{a.Path, a.Line, a.EndLine, a.Removed, a.Blob}, anchor: a, first: f.record}
	t.Outdated, t.Messages = a.Blob == "", x.forgeMessages(f.kind, f.Comments)
	x.addReplies(&t)
	if f.IsResolved {
		t.Resolved, t.ResolvedBy = true, "someone on "+string(f.kind)
	}
	return t
}
