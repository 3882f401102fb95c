// Package ship has workers carry out a plan, each task in a worktree of its own. No
// model decides what happens next, and every step is stored before the next begins.
// It ends in a review: it never pushes, merges or deploys.
package ship

import (
	"slices"
	"time"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/tokens"
	"rein/project/identity"
	"rein/trail/plan"
)

// Version is that of a stored Run.
const Version = 1

// A Run is the stored state of one change.
type Run struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Plan is the plan's file, or "" for a quick change.
	Plan     string    `json:"plan,omitempty"`
	Preamble string    `json:"preamble,omitempty"`
	Status   Status    `json:"status"`
	Started  time.Time `json:"started"`
	Repos    []*Repo   `json:"repos"`
	Tasks    []*Task   `json:"tasks"`
	// Budget is the number of tokens at which workers stop; 0 is none.
	Budget int64 `json:"budget,omitempty"`
	// Granted is what had been spent when the owner last renewed the budget.
	Granted int64            `json:"granted,omitempty"`
	Worker  identity.Program `json:"worker"`
	Model   string           `json:"model,omitempty"`
	Asked   int              `json:"asked,omitempty"` // the number of questions so far
	// Problem says why a run has failed, or cannot tell.
	Problem *gate.Problem `json:"problem,omitempty"`
}

// A Status is where a run stands.
type Status string

// The statuses. Stopped is never stored: it is a running or waiting run whose process is gone.
const (
	Running    Status = "running"
	Waiting    Status = "waiting"
	Stopped    Status = "stopped"
	Approved   Status = "approved"
	Failed     Status = "failed"
	CannotTell Status = "cannot-tell"
)

// A Repo is a repository that the change touches.
type Repo struct {
	Top        string `json:"top"`    // the owner's checkout
	Branch     string `json:"branch"` // where tasks are integrated
	Dir        string `json:"dir"`    // that branch's worktree
	Base       git.ID `json:"base"`
	CheckedOut bool   `json:"checked_out,omitempty"` // Dir has been filled
	// From is the branch that Base was taken from, or "".
	From string `json:"from,omitempty"`
	// Reviewed is the commit that passed the checks and the review.
	Reviewed git.ID `json:"reviewed,omitempty"`
	// Needs is what a merge of that commit still asks for.
	Needs []gate.Problem `json:"needs,omitempty"`
	// Integrating is the task whose commit is being made in Dir, on top of Before.
	Integrating string `json:"integrating,omitempty"`
	Before      git.ID `json:"before,omitempty"`
	Rounds      int    `json:"rounds,omitempty"` // of fixes after the checks or the review
}

// A Task is a plan's task, and how the work on it stands.
type Task struct {
	plan.Task
	State State  `json:"state"`
	Top   string `json:"top"`           // its Repo's
	Dir   string `json:"dir,omitempty"` // its worktree, while it has one
	// Base is the commit that its worktree builds on, and Result its work as a commit on that.
	Base   git.ID `json:"base,omitempty"`
	Result git.ID `json:"result,omitempty"`
	Head   git.ID `json:"head,omitempty"`   // its worktree's, as rein left it
	Commit git.ID `json:"commit,omitempty"` // on the branch
	// Attempts counts every start of a worker, and Failures those since the owner last spoke.
	Attempts int `json:"attempts"`
	Failures int `json:"failures,omitempty"`
	// Failure is why the last attempt did not do, and Conflicts the files that it left to resolve.
	Failure   string       `json:"failure,omitempty"`
	Conflicts []string     `json:"conflicts,omitempty"`
	Question  *Question    `json:"question,omitempty"`
	Accepted  bool         `json:"accepted,omitempty"` // a person has reviewed the last attempt
	Answers   []string     `json:"answers,omitempty"`
	Usage     tokens.Usage `json:"usage"`
	Log       string       `json:"log,omitempty"` // the last attempt's
}

// A State is where a task stands.
type State string

// The states.
const (
	Pending  State = "pending"
	Working  State = "working"
	Checking State = "checking" // the worker has ended, and its work is being judged
	Verified State = "verified" // it waits for its turn to be integrated
	Asking   State = "waiting"
	Broken   State = "failed"
	Skipped  State = "skipped"
	Done     State = "done"
)

// A Question is why a task waits for the owner, or has failed.
type Question struct {
	ID   string `json:"id"` // no other question of the run has it
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
}

// A Kind is a kind of question, and its reason code.
type Kind string

// A task waits on the first six, and fails on the rest.
const (
	Asked         Kind = "question"
	Stalled       Kind = "stalled"
	SameFailure   Kind = "same-failure"
	OverBudget    Kind = "budget"
	ProviderLimit Kind = "provider-limit"
	HumanReview   Kind = "human-review"

	OutOfRetries  Kind = "retries-exhausted"
	ChangedConfig Kind = "config-changed"
	SkippedHooks  Kind = "hooks-skipped"
	WroteOutside  Kind = "wrote-outside"
)

// Task returns the task with that id, or nil.
func (r *Run) Task(id string) *Task {
	if i := slices.IndexFunc(r.Tasks, func(t *Task) bool { return t.ID == id }); i >= 0 {
		return r.Tasks[i]
	}
	return nil
}

// Usage is what the workers have spent.
func (r *Run) Usage() (total tokens.Usage) {
	for _, t := range r.Tasks {
		total = total.Plus(t.Usage)
	}
	return total
}
