package queue

import (
	"slices"
	"strings"

	"rein/internal/text"
	"rein/project"
)

// A Summary names branches that are in the queue, the newest first.
type Summary struct {
	Owed     []Row    `json:"owed,omitempty"` // the oldest first
	Waiting  []string `json:"waiting,omitempty"`
	Answered []string `json:"answered,omitempty"`
	// Partial is set where older branches were not looked at.
	Partial bool `json:"partial,omitempty"`
	// Fault says why the queue could not be read.
	Fault string `json:"fault,omitempty"`
}

// firstBranches is the number of branches that a summary starts with. It looks at the rest only if none of these is in the queue.
const firstBranches = 32

// Summarise is for a command that has to be quick. It returns nil exactly when all that the queue holds is idle.
func Summarise(p *project.Project) *Summary {
	s, branches, err := begin(p)
	if err != nil {
		return &Summary{Fault: err.Error()}
	}
	var summary Summary
	summary.Owed, err = s.owed()
	if err == nil && len(branches) > 0 {
		err = s.summarise(branches, &summary)
	}
	switch {
	case err != nil:
		return &Summary{Fault: err.Error()}
	case len(summary.Owed)+len(summary.Waiting)+len(summary.Answered) == 0:
		return nil
	default:
		return &summary
	}
}

func (s *survey) summarise(branches []*branch, summary *Summary) error {
	memory := recall(s.Repo)
	defer memory.save(branches)
	first := min(len(branches), firstBranches)
	summary.Partial = first < len(branches)
	listed, err := s.inQueue(branches[:first], memory)
	if err == nil && !slices.ContainsFunc(listed, func(b *branch) bool { return b.kind != Idle }) {
		listed, err = s.inQueue(branches[first:], memory)
		summary.Partial = false
	}
	for _, b := range listed {
		switch b.kind {
		case Waiting:
			summary.Waiting = append(summary.Waiting, b.names[0])
		case Answered:
			summary.Answered = append(summary.Answered, b.names[0])
		default:
		}
	}
	return err
}

// IsAllOwnDebts reports whether all that the queue holds is the user's own landed work, which a colleague must review.
func (s Summary) IsAllOwnDebts() bool {
	isUsersTask := func(r Row) bool { return !r.IsOwnDebt() }
	return len(s.Owed) > 0 && len(s.Waiting)+len(s.Answered) == 0 && !slices.ContainsFunc(s.Owed, isUsersTask)
}

// String names the branches, and leaves out what is owed.
func (s Summary) String() string {
	const most = 3
	if s.Fault != "" {
		return "cannot tell what waits for you"
	}
	list := func(names []string) string {
		if s.Partial && len(names) > most {
			return text.Join(names[:most]) + " and more"
		}
		if s.Partial {
			return text.Join(names) + ", and perhaps more"
		}
		return text.Some(names, most)
	}
	var parts []string
	if len(s.Waiting) > 0 {
		parts = append(parts, "waiting for you: "+list(s.Waiting))
	}
	if len(s.Answered) > 0 {
		parts = append(parts, "answered: "+list(s.Answered))
	}
	return strings.Join(parts, "; ")
}
