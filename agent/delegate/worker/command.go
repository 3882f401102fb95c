package worker

import (
	"errors"
	"os/exec"
	"strings"

	"rein/internal/text"
	"rein/project/identity"
)

// exitTryLater is EX_TEMPFAIL, with which a command says that a limit was reached.
const exitTryLater = 75

// Uses reports whether the worker is a command whose template has a placeholder.
func (w Worker) Uses(placeholder string) bool {
	return w.Use == identity.Command && strings.Contains(w.Command, "{"+placeholder+"}")
}

// Fill puts each value into the command's template as one word of the shell.
func (w Worker) Fill(job Job) string {
	pairs := []string{"{change}", job.Change, "{task}", job.Task, "{dir}", job.Dir, "{prompt_file}", job.PromptFile,
		"{model}", w.Model, "{base}", job.Base, "{branch}", job.Branch, "{bundle}", job.Bundle}
	for i := 1; i < len(pairs); i += 2 {
		pairs[i] = text.Shell(pairs[i])
	}
	return strings.NewReplacer(pairs...).Replace(w.Command)
}

// A command's last words are the end of what it prints.
type command struct{ last []byte }

func (c *command) line(line []byte) { c.last = append(c.last[max(0, len(c.last)-16<<10):], line...) }

func (c *command) report(exit error) Report {
	if e, ok := errors.AsType[*exec.ExitError](exit); ok && e.ExitCode() == exitTryLater {
		return Report{Ending: Limited}
	}
	if _, asks := questionIn(string(c.last)); exit != nil && !asks {
		return Report{Ending: Crashed}
	}
	return Report{Ending: Finished, Words: string(c.last)}
}
