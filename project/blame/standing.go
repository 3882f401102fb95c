package blame

import (
	"cmp"
	"slices"

	"rein/gate"
)

// A Standing is how a line stands: its commit's state, or one of those below.
type Standing string

// The standings that are no state of the gate's.
const (
	ModelOnly    Standing = "model-only"
	BeforePolicy Standing = "before-policy"
	Uncommitted  Standing = "uncommitted"
	Unknown      Standing = "unknown" // a shallow clone lacks the line's history
)

// Approved stands for all three ways in which a person's approval covers a commit in time.
const Approved = Standing(gate.Approved)

func standingOf(f gate.CommitFacts) Standing {
	switch {
	case f.CutOff:
		return Unknown
	case f.BeforePolicy:
		return BeforePolicy
	case f.IsModelOnly():
		return ModelOnly
	case f.State == gate.Carried, f.State == gate.InRange:
		return Approved
	default:
		return Standing(f.State)
	}
}

// A Count is the number of lines that share a standing.
type Count struct {
	Standing Standing `json:"standing"`
	Lines    int      `json:"lines"`
}

// ByID maps the ids that lines have to their commits. The empty id stands for uncommitted lines.
func (r *Result) ByID() map[gate.ID]Commit {
	byID := map[gate.ID]Commit{"": {Standing: Uncommitted}}
	for _, c := range r.Commits {
		byID[c.ID] = c
	}
	return byID
}

// IsCutOff reports whether a shallow clone hides where some of the lines come from.
func (r *Result) IsCutOff() bool {
	return slices.ContainsFunc(r.Commits, func(c Commit) bool { return c.CutOff })
}

// count fills in the summary, the largest share first.
func (r *Result) count() {
	byID, lines := r.ByID(), map[Standing]int{}
	for _, l := range r.Lines {
		c := byID[l.Commit]
		lines[c.Standing]++
		if l.Commit != "" && !c.Landed {
			r.Unlanded++
		}
	}
	r.Summary = []Count{}
	for standing, n := range lines {
		r.Summary = append(r.Summary, Count{standing, n})
	}
	slices.SortFunc(r.Summary, func(a, b Count) int { return cmp.Or(b.Lines-a.Lines, cmp.Compare(a.Standing, b.Standing)) })
}
