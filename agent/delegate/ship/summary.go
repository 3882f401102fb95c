package ship

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/internal/text"
)

// A Summary is how a run stands, at a glance.
type Summary struct {
	Name      string         `json:"name"`
	Status    Status         `json:"status"`
	Done      int            `json:"done"`
	Tasks     int            `json:"tasks"` // without the optional ones that are left out
	Questions []OpenQuestion `json:"questions,omitempty"`
	// Fault says why the run's state cannot be read.
	Fault string `json:"fault,omitempty"`
	Next  string `json:"next,omitempty"`
	// Worktrees holds, for each folder of the run, the task that has it. That is nil for a branch's worktree.
	Worktrees map[string]*Task `json:"-"`
}

// An OpenQuestion is one that the owner has yet to answer.
type OpenQuestion struct {
	Question
	Task    string   `json:"task"`
	Choices []string `json:"choices"`
}

// Summaries returns one for each run in a repository's git.Repo.StateDir. It starts no process.
func Summaries(stateDir string) (all []Summary) {
	for _, name := range Names(stateDir) {
		store := StoreOf(stateDir, name)
		run, err := store.Look()
		switch {
		case errors.Is(err, ErrNoRun): // it has just been closed
		case err != nil:
			all = append(all, Summary{Name: name, Status: CannotTell, Fault: err.Error()})
		default:
			all = append(all, store.Summarise(run))
		}
	}
	return all
}

// Unanswered names the tasks that have an open question, with a line for each run. It is for an agent's briefing,
// and so leaves out the questions, which are a worker's words.
func Unanswered(stateDir string) string {
	var lines []string
	for _, run := range Summaries(stateDir) {
		var tasks []string
		for _, q := range run.Questions {
			tasks = append(tasks, fmt.Sprintf("%s (%s)", q.Task, q.Kind))
		}
		if len(tasks) > 0 {
			lines = append(lines, fmt.Sprintf("The delegated work %s waits for the user's answer on %s. To see what is asked: %s",
				run.Name, text.Some(tasks, 5), run.Next))
		}
	}
	return strings.Join(lines, "\n")
}

// Summarise returns the summary of the store's run.
func (s Store) Summarise(r *Run) Summary {
	summary := Summary{Name: r.Name, Status: r.Status, Tasks: len(r.Tasks), Questions: []OpenQuestion{}, Worktrees: map[string]*Task{}}
	for _, repo := range r.Repos {
		summary.Worktrees[repo.Dir] = nil
	}
	for _, t := range r.Tasks {
		switch {
		case t.State == Done:
			summary.Done++
		case t.Dir != "":
			summary.Worktrees[t.Dir] = t
		case t.State == Skipped && t.Optional:
			summary.Tasks--
		}
	}
	for _, t := range s.Open(r) {
		summary.Questions = append(summary.Questions, OpenQuestion{*t.Question, t.ID, t.Question.Choices()})
	}
	summary.Next = r.nextCommand(len(summary.Questions)) + " " + text.Shell(r.Name)
	return summary
}

func (r *Run) nextCommand(openQuestions int) string {
	wasAsked := slices.ContainsFunc(r.Tasks, func(t *Task) bool { return t.Question != nil })
	switch {
	case openQuestions > 0:
		return "rein answer"
	case r.Status == Running || r.Status == Waiting:
		return "rein watch"
	case r.Status == Stopped || wasAsked:
		return "rein ship"
	default:
		return "rein watch --once" // it says what went wrong, or how to read and land the work
	}
}

// String is a line such as "add-tax is running: 1 of 2 done".
func (s Summary) String() string {
	state := "is " + string(s.Status)
	switch {
	case s.Fault != "":
		return s.Name + " cannot be read: " + s.Fault
	case s.Status == Failed:
		state = "has failed"
	case s.Status == CannotTell:
		state = "cannot be judged"
	}
	return fmt.Sprintf("%s %s: %d of %d done", s.Name, state, s.Done, s.Tasks)
}
