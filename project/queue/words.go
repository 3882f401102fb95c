package queue

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rein/internal/text"
)

// Name is the branch, after the number of its pull request.
func (r Row) Name() string {
	switch {
	case r.Pull == nil:
		return r.Branch
	case r.Pull.IsDraft:
		return fmt.Sprintf("#%d %s (draft)", r.Pull.Number, r.Branch)
	}
	return fmt.Sprintf("#%d %s", r.Pull.Number, r.Branch)
}

// Author names who made the branch, and with which agent.
func (r Row) Author() string {
	if len(r.Agents) == 0 {
		return text.Some(r.Authors, 2)
	}
	return text.Some(r.Authors, 2) + " (" + text.Join(r.Agents) + ")"
}

// Size counts its commits, files and lines.
func (r Row) Size() string {
	return fmt.Sprintf("%s, %s, +%d -%d", text.Count(r.Commits, "commit"), text.Count(r.Files, "file"), r.Added, r.Removed)
}

// Age says how long ago its last commit was made.
func (r Row) Age(now time.Time) string {
	const day = 24 * time.Hour
	units := []struct {
		name         string
		from, length time.Duration
	}{
		{"year", 730 * day, 365 * day}, {"month", 60 * day, 30 * day}, {"day", 2 * day, day},
		{"hour", time.Hour, time.Hour}, {"minute", time.Minute, time.Minute},
	}
	for _, u := range units {
		if age := now.Sub(r.Updated); age >= u.from {
			return text.Count(int(age/u.length), u.name) + " ago"
		}
	}
	return "just now"
}

// State says whether the branch has changed since the user looked, and what others have answered.
func (r Row) State() string {
	if r.Debt != nil {
		return r.Debt.String()
	}
	var parts []string
	switch {
	case r.Kind == Answered:
	case r.Looked == nil:
		parts = append(parts, "new to you")
	case r.Looked.Changed:
		parts = append(parts, "changed since you "+string(r.Looked.Verb))
	default:
		parts = append(parts, "unchanged since you "+string(r.Looked.Verb))
	}
	for _, a := range r.Answers {
		if a.Model && r.Kind == Answered {
			continue
		}
		if part := a.String(); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "; ")
}

func (d Debt) String() string {
	how := "landed without the approval that it needed"
	switch {
	case d.Unfetched:
		return "its records have not been fetched, so nothing here shows that it was approved"
	case d.Override != nil:
		how = "overridden by " + d.Override.By + ": " + text.OneLine(d.Override.Reason, 200)
	}
	if d.RejectedBy != "" {
		return d.RejectedBy + " rejected it, and it is not reverted; " + how
	}
	if d.IsOwn {
		how += "; it waits for a colleague"
	}
	if d.Needs != "" {
		return how + "; it needs, for " + d.Needs
	}
	return how
}

func (r Response) String() string {
	switch {
	case r.Model:
		return "a model " + string(r.Verb)
	case r.Changed && r.Verb != Commented:
		return r.By + " " + string(r.Verb) + " an earlier version"
	default:
		return r.By + " " + string(r.Verb)
	}
}

// OfKind returns the rows of one kind.
func OfKind(rows []Row, kind Kind) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Kind != kind })
}
