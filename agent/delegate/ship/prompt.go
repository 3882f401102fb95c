package ship

import (
	"fmt"
	"slices"
	"strings"

	"rein/agent/delegate/worker"
	"rein/internal/text"
)

// prompt returns all that a worker is told. news says how the branch has moved since the last attempt.
func (s *Shipper) prompt(t *Task, news string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "You are a worker on one task of the change %s. "+
		"Do this task and nothing else, in the current folder, a git worktree of its own.\n", s.Run.Name)
	if preamble := strings.TrimSpace(s.Run.Preamble); preamble != "" {
		b.WriteString("\n# The change\n" + text.Cut(preamble, 16<<10) + "\n")
	}
	fmt.Fprintf(&b, "\n# Your task: %s\n%s\n\n# Rules\n", t.ID, strings.TrimSpace(t.Text))
	for _, command := range t.Verification {
		b.WriteString("- This must pass when you stop: " + command + "\n")
	}
	if s.Worker.Uses("branch") {
		b.WriteString("- Leave your work in the files. It is checked and reviewed after you stop.\n")
	} else {
		b.WriteString("- The definition of done is set. Leave your work uncommitted, and ask for no review: " +
			"rein does both after you stop.\n")
	}
	b.WriteString("- Write nowhere else, skip no hook, and leave the plan as it is.\n")
	b.WriteString("- Do not change rein's policy, or how the project is tested, linted or built")
	if len(t.GateConfig) > 0 {
		b.WriteString(", except in: " + strings.Join(t.GateConfig, ", "))
	}
	b.WriteString(".\n- If you cannot go on without the owner's decision, stop, " +
		"and end with a line that starts with " + worker.QuestionMark + "\n")
	s.mu.Lock()
	for _, repo := range s.Run.Repos {
		if repo.Top != t.Top && slices.ContainsFunc(t.DependsOn, func(id string) bool { return s.Run.Task(id).Top == repo.Top }) {
			b.WriteString("- The finished work in another repository, to read only, is in " + repo.Dir + "\n")
		}
	}
	s.mu.Unlock()
	if t.Attempts > 0 {
		b.WriteString("\nThe folder may hold an earlier attempt's work. Go on from it.\n")
	}
	if news != "" {
		b.WriteString("\n# The branch has moved\n" + news + "\n")
	}
	if len(t.Conflicts) > 0 {
		b.WriteString("\n# Conflicts\nYour work and the branch's conflict in: " + text.Some(t.Conflicts, 20) +
			"\nResolve each so that both changes keep their purpose, and leave no markers. A file may conflict and have no markers.\n")
	}
	if t.Failure != "" {
		b.WriteString("\n# Why the last attempt did not do\n" + t.Failure + "\n")
	}
	if len(t.Answers) > 0 {
		b.WriteString("\n# The owner's answers\n" + strings.Join(t.Answers, "\n\n") + "\n")
	}
	return b.String()
}
