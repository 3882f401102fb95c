// Package worker starts a coding agent, or a user's command, on one prompt in one
// folder, and says how that ended.
package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/internal/process"
	"rein/internal/text"
	"rein/internal/tokens"
	"rein/project/identity"
)

// Variable holds the task's id in a worker's environment.
const Variable = "REIN_TASK"

// QuestionMark starts the line of a worker's last words that it needs an answer to.
const QuestionMark = "QUESTION:"

const (
	maxLog  = 256 << 20
	maxLine = 16 << 20
)

// A Job is one attempt at a task.
type Job struct {
	Change, Task string
	Dir          string
	PromptFile   string
	Log          string // the file for all that it prints
	Env          []string
	Owner        string // the checkout that keeps the built-in agent's sessions
	Budget       int64  // the tokens that it may spend; 0 is any number
	// For a command whose work comes back through the remote.
	Base, Branch, Bundle string
	// Run starts the program and waits for it.
	Run func(*exec.Cmd) error
	// Progress returns something that changes whenever the worker writes a file.
	Progress func() string
}

// An Ending is how an attempt ended.
type Ending string

// The endings.
const (
	Finished   Ending = "finished"
	Asks       Ending = "asks"
	Stalled    Ending = "stalled"
	OverBudget Ending = "over-budget"
	Limited    Ending = "limited" // by the provider
	Crashed    Ending = "crashed"
)

// A Report is what came of a Job.
type Report struct {
	Ending Ending
	Words  string // its last words, its question, or what went wrong
	Usage  tokens.Usage
}

// A Worker is one kind of worker, with the user's settings.
type Worker struct {
	identity.Worker
	// Self is rein's own binary.
	Self string
}

// A reader turns a program's standard output into a Report.
type reader interface {
	line([]byte)
	// report is called at any time, for the tokens so far, and at the end with the exit's error.
	report(exit error) Report
}

// Do runs a job. Its error is rein's own, or the context's.
func (w Worker) Do(ctx context.Context, job Job) (Report, error) {
	prompt, err := w.openPrompt(job)
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = prompt.Close() }()
	log, err := os.OpenFile(job.Log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = log.Close() }()
	watched, heard, stop := process.Watch(ctx, time.Duration(w.Stall), time.Duration(w.Timeout))
	defer stop(nil)
	go watchFiles(watched, time.Duration(w.Stall)/3, job.Progress, heard)
	args, output := w.program(job)
	guardArgs, guardEnv, err := w.underGuard(job.Dir)
	if err != nil {
		return Report{}, err
	}
	args = append(args, guardArgs...)
	var (
		mu              sync.Mutex
		logged          int
		pending, stderr []byte
	)
	keep := func(p []byte) {
		if heard(); logged < maxLog {
			n, _ := log.Write(p)
			logged += n
		}
	}
	cmd := exec.CommandContext(watched, args[0], args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Env = job.Dir, prompt, slices.Concat(job.Env, guardEnv, []string{"PWD=" + job.Dir, Variable + "=" + job.Task})
	if w.Use == identity.Command {
		cmd.Env = append(cmd.Env, identity.Marker(w.Use))
	}
	cmd.Stderr = process.Listener(func(p []byte) {
		mu.Lock()
		defer mu.Unlock()
		keep(p)
		stderr = append(stderr[max(0, len(stderr)-2000):], p...)
	})
	cmd.Stdout = process.Listener(func(p []byte) {
		mu.Lock()
		defer mu.Unlock()
		keep(p)
		for part := range bytes.Lines(p) {
			if pending = append(pending, part...); bytes.HasSuffix(part, []byte("\n")) || len(pending) > maxLine {
				output.line(pending)
				pending = pending[:0]
			}
		}
		if job.Budget > 0 && w.countsAsItGoes() && output.report(nil).Usage.Total() > job.Budget {
			stop(errBudget)
		}
	})
	exit := job.Run(cmd)
	output.line(pending)
	r := output.report(exit)
	switch cause := context.Cause(watched); {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case errors.Is(cause, errBudget) && exit != nil:
		r.Ending = OverBudget
	case errors.Is(cause, process.ErrStalled):
		r.Ending, r.Words = Stalled, fmt.Sprintf("the worker printed nothing and wrote no file for %v (worker.stall)", time.Duration(w.Stall))
	case errors.Is(cause, process.ErrTimedOut):
		r.Ending, r.Words = Stalled, fmt.Sprintf("the worker was not done in %v (worker.timeout)", time.Duration(w.Timeout))
	case r.Ending == Crashed || r.Ending == Limited:
		r.Words = strings.TrimSpace(fmt.Sprintf("the worker ended with: %v\n%s", cmp.Or(exit, errUnfinished), tail(cmp.Or(r.Words, string(stderr)))))
	case r.Ending == Finished:
		if question, ok := questionIn(r.Words); ok {
			r.Ending, r.Words = Asks, question
		}
	}
	return r, nil
}

var (
	errBudget     = errors.New("over budget")
	errUnfinished = errors.New("no answer")
)

func tail(s string) string {
	return strings.ToValidUTF8(strings.TrimSpace(s[max(0, len(s)-1500):]), "")
}

// watchFiles lets a silent worker show that it is alive by its writes.
func watchFiles(ctx context.Context, every time.Duration, progress func() string, heard func()) {
	for last := ""; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
		if now := progress(); now != last {
			last = now
			heard()
		}
	}
}

// questionIn returns all that follows the mark at the start of a line.
func questionIn(words string) (string, bool) {
	offset := 0
	for line := range strings.Lines(words) {
		if strings.HasPrefix(strings.TrimLeft(line, " \t*#>_"), QuestionMark) {
			_, question, _ := strings.Cut(words[offset:], QuestionMark)
			return text.Cut(strings.TrimSpace(strings.TrimLeft(question, "*_")), 4000), true
		}
		offset += len(line)
	}
	return "", false
}

func (w Worker) program(job Job) ([]string, reader) {
	if c := all.Find(string(w.Use)); c != nil {
		return client.WithModel(c.Headless.Work(c), w.Model), &stream{read: c.Headless.Stream()}
	}
	if w.Use == identity.Command {
		return []string{"sh", "-c", w.Fill(job)}, &command{}
	}
	ask := []string{w.Self, "ask", "--json", "--sessions-of=" + job.Owner, fmt.Sprint("--budget=", job.Budget)}
	return client.WithModel(ask, w.Model), &builtIn{}
}

// openPrompt opens the job's prompt, or a copy of it that the client will take as plain text.
func (w Worker) openPrompt(job Job) (*os.File, error) {
	c := all.Find(string(w.Use))
	if c == nil || c.Headless.Escape == nil {
		return os.Open(job.PromptFile)
	}
	prompt, err := os.ReadFile(job.PromptFile)
	if err != nil {
		return nil, err
	}
	escaped := job.PromptFile + ".escaped"
	if err := os.WriteFile(escaped, []byte(c.Headless.Escape(string(prompt))), 0o600); err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(escaped) }()
	return os.Open(escaped)
}

// underGuard returns what puts a client under the guard, though the project may have none of rein's hooks.
func (w Worker) underGuard(dir string) (args, env []string, err error) {
	c := all.Find(string(w.Use))
	if c == nil || c.Headless.Permit == nil {
		return nil, nil, nil
	}
	return c.Headless.Permit(c, dir)
}

// countsAsItGoes reports a worker that rein itself can stop at a budget.
func (w Worker) countsAsItGoes() bool {
	c := all.Find(string(w.Use))
	return c != nil && c.Headless.CountsAsItGoes
}
