package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Step is what one call did to the tree's files, or what happened between calls.
type Step struct {
	ID   int       `json:"id"`
	Time time.Time `json:"time"`
	// Agent is the client that made the call, or Undo. It is empty for changes between calls.
	Agent   string   `json:"agent,omitzero"`
	Session string   `json:"session,omitzero"`
	Command string   `json:"command,omitzero"`
	Changes []Change `json:"changes"`
	// Failure says why the snapshot after the call failed. The Changes may then be too few.
	Failure string `json:"failure,omitzero"`
}

// Undo is the Agent of a step that took others back.
const Undo = "undo"

// IsBetweenCalls reports changes that no call is known to have made: most are a person's.
func (s Step) IsBetweenCalls() bool { return s.Agent == "" }

// A Change is what a step did to one path.
type Change struct {
	Path   Path    `json:"path"`
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`
	// Staged is set where the versions are the index's, which no undo writes.
	Staged bool `json:"staged,omitzero"`
	// Minor is set for what is most likely a build's output. A step with nothing else is not worth an undo.
	Minor bool `json:"minor,omitzero"`
}

// Verb says in a word what happened.
func (c Change) Verb() string {
	switch {
	case c.Staged && c.After.Exists():
		return "staged anew"
	case c.Staged:
		return "unstaged"
	case !c.Before.Exists():
		return "created"
	case !c.After.Exists():
		return "deleted"
	default:
		return "changed"
	}
}

// An Error is a request that names nothing that the store has.
type Error string

func (e Error) Error() string { return string(e) }

func stepFile(id int) string { return stepsDir + "/" + strconv.Itoa(id) + ".json" }

// stepIDs lists the steps in a store, oldest first.
func (s store) stepIDs() []int {
	dir, err := os.Open(s.path(stepsDir))
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }()
	names, _ := dir.Readdirnames(0)
	var ids []int
	for _, name := range names {
		if id, err := strconv.Atoi(strings.TrimSuffix(name, ".json")); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Step returns one step.
func (t Tree) Step(id int) (Step, error) {
	step, err := load[Step](t.store, stepFile(id))
	if errors.Is(err, fs.ErrNotExist) {
		err = Error(fmt.Sprintf("there is no step %d; see: rein undo list", id))
	}
	return step, err
}

// Steps returns the steps, newest first. One that cannot be read is a step that failed.
func (t Tree) Steps() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for _, id := range slices.Backward(t.store.stepIDs()) {
			step, err := t.Step(id)
			if err != nil {
				step = Step{ID: id, Agent: "unknown", Failure: err.Error()}
			}
			if !yield(step) {
				return
			}
		}
	}
}

// NewestStep returns the zero Step if there is none.
func (t Tree) NewestStep() Step {
	for step := range t.Steps() {
		return step
	}
	return Step{}
}

// Paths lists what the step changed.
func (s Step) Paths() []Path {
	paths := make([]Path, len(s.Changes))
	for i, c := range s.Changes {
		paths[i] = c.Path
	}
	return slices.Compact(paths)
}

// Under returns the step with only its changes at or under the paths. No paths means all.
func (s Step) Under(paths []Path) Step {
	if len(paths) > 0 {
		s.Changes = slices.DeleteFunc(slices.Clone(s.Changes), func(c Change) bool {
			return !slices.ContainsFunc(paths, func(p Path) bool { return p.holds(c.Path) })
		})
	}
	return s
}

// changesFiles is false for a step that only touched the index or a build's output.
func (s Step) changesFiles() bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool { return !c.Staged && !c.Minor })
}

// extend adds what the same call went on to do.
func (s *Step) extend(later []Change) {
	at := map[Path]int{}
	for i, c := range s.Changes {
		if !c.Staged {
			at[c.Path] = i
		}
	}
	for _, c := range later {
		if i, seen := at[c.Path]; seen && !c.Staged {
			s.Changes[i].After = c.After
		} else {
			s.Changes = append(s.Changes, c)
		}
	}
	s.Changes = slices.DeleteFunc(s.Changes, func(c Change) bool { return c.Before.equals(c.After) })
	slices.SortStableFunc(s.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
}
