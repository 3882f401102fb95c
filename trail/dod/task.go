package dod

import (
	"slices"
	"time"

	"rein/internal/git"
)

// A Task is a definition, and how the work on it stands in this worktree.
type Task struct {
	Definition
	Progress
	File string `json:"file"` // relative to the top of the work tree
}

// Progress is what rein remembers about a definition, apart from its text.
type Progress struct {
	Started time.Time `json:"started,omitzero"` // when it was first taken up
	// Begun is set once source has changed under it.
	Begun bool `json:"begun"`
	// Promised holds every criterion that it has had since then.
	Promised []Criterion `json:"promised,omitempty"`
	// Finished is the tree on which every criterion was met.
	Finished git.ID    `json:"finished,omitempty"`
	Ended    time.Time `json:"ended,omitzero"`
	// Recorded is the digest and status that the trail's records have last seen.
	Recorded string `json:"recorded,omitempty"`
	// Restored is the digest of the text as it came from those records.
	Restored string `json:"restored,omitempty"`
}

// Counts reports whether the task lets work go on.
func (t *Task) Counts() bool { return t != nil && len(t.Criteria) > 0 && t.Finished == "" }

// Status is "open", "finished", or "empty" for one without criteria.
func (t *Task) Status() string {
	switch {
	case t.Finished != "":
		return "finished"
	case len(t.Criteria) == 0:
		return "empty"
	default:
		return "open"
	}
}

// Weakened returns the criteria that were dropped or reworded, or whose command
// was changed, after the work began.
func (t *Task) Weakened() []Criterion {
	return slices.DeleteFunc(slices.Clone(t.Promised), func(old Criterion) bool {
		return slices.ContainsFunc(t.Criteria, func(c Criterion) bool {
			return c.Text == old.Text && (c.Command == old.Command || old.Command == "")
		})
	})
}

// Commands returns what has to pass, each once: the criteria's commands, and then those that were promised and dropped.
func (t *Task) Commands() (commands []string) {
	for _, c := range slices.Concat(t.Criteria, t.Weakened()) {
		if c.Command != "" && !slices.Contains(commands, c.Command) {
			commands = append(commands, c.Command)
		}
	}
	return commands
}

// Inherit takes over the promises of the task that this one replaces in mid-work.
func (t *Task) Inherit(earlier *Task) {
	t.Begun, t.Promised = true, slices.Concat(t.Promised, earlier.Promised)
}

// promise notes the criteria as they stand, and reports whether that is news.
// Until the work begins they may change freely.
func (t *Task) promise(begun bool) bool {
	before, was := slices.Clone(t.Promised), t.Begun
	if !t.Begun {
		t.Promised = nil
	}
	for _, c := range t.Criteria {
		if c = (Criterion{Text: c.Text, Command: c.Command}); !slices.Contains(t.Promised, c) {
			t.Promised = append(t.Promised, c)
		}
	}
	t.Begun = t.Begun || begun
	return t.Begun != was || !slices.Equal(before, t.Promised)
}
