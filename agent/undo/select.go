package undo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rein/internal/disk"
	"rein/internal/text"
)

// A Request says what to take back. Its zero value means the last step that changed files.
type Request struct {
	// Paths limits it to those files and folders. With no step named, each goes back by its own last change.
	Paths []Path
	// To names the oldest step to take back, along with every later one.
	To int
	// Step names the only one.
	Step int
	// Lost names a step whose losses are to come back, whatever else it did.
	Lost int
}

// Command returns the command line that makes the request.
func (r Request) Command() string {
	words := []string{"rein undo"}
	for _, path := range r.Paths {
		words = append(words, text.Shell(cmp.Or(string(path), ".")))
	}
	switch {
	case r.To != 0:
		words = append(words, "--to", strconv.Itoa(r.To))
	case r.Step != 0:
		words = append(words, "--step", strconv.Itoa(r.Step))
	case r.Lost != 0:
		words = append(words, "--lost", strconv.Itoa(r.Lost))
	}
	return strings.Join(words, " ")
}

// Select returns the steps that a request means, newest first, each with only the changes meant.
func (t Tree) Select(r Request) ([]Step, error) {
	if r.Lost != 0 {
		return t.selectLost(r)
	}
	if named := cmp.Or(r.To, r.Step); named != 0 {
		return t.selectFrom(named, r)
	}
	if len(r.Paths) == 0 {
		return t.lastStep(func(s Step) bool { return !s.IsBetweenCalls() && (s.changesFiles() || s.Failure != "") }, nil), nil
	}
	var steps []Step
	for _, path := range r.Paths {
		last := t.lastStep(isLastChange, []Path{path})
		if last == nil {
			last = t.lastStep(isLastChange, []Path{t.PathOf(disk.Resolve(t.File(path)))}) // a write to a link changes its target
		}
		if last == nil {
			return nil, &NoStepError{path}
		}
		steps = append(steps, last...)
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return b.ID - a.ID })
	return steps, nil
}

// A NoStepError names a path that no step has changed.
type NoStepError struct{ Path Path }

func (e *NoStepError) Error() string { return "no step has changed " + string(cmp.Or(e.Path, ".")) }

// selectLost goes back, for each file that a step lost, to the version that the loss is of.
func (t Tree) selectLost(r Request) ([]Step, error) {
	s, err := t.store.loadSnapshot()
	since, oldest := map[Path]int{}, r.Lost
	for _, l := range s.Losses {
		if l.Step == r.Lost {
			since[l.Path], oldest = l.Since, min(oldest, l.Since)
		}
	}
	if len(since) == 0 {
		return nil, cmp.Or[error](err, Error(fmt.Sprintf("nothing that step %d lost is still reported; to take the step back: rein undo --step %[1]d", r.Lost)))
	}
	var steps []Step
	for step := range t.Steps() {
		if step.ID < oldest {
			break
		}
		step = step.Under(r.Paths)
		step.Changes = slices.DeleteFunc(step.Changes, func(c Change) bool {
			isLaterWork := step.IsBetweenCalls() && c.After.isWork()
			return since[c.Path] == 0 || step.ID < since[c.Path] || isLaterWork
		})
		if len(step.Changes) > 0 {
			steps = append(steps, step)
		}
	}
	return steps, nil
}

// isLastChange takes a change between calls only if it removed work. Any other is a person's later work.
func isLastChange(s Step) bool {
	if !s.IsBetweenCalls() {
		return len(s.Changes) > 0
	}
	return len(s.Changes) > 0 && !slices.ContainsFunc(s.Changes, func(c Change) bool { return c.After.isWork() })
}

func (t Tree) lastStep(fits func(Step) bool, paths []Path) []Step {
	for step := range t.Steps() {
		if step = step.Under(paths); fits(step) {
			return []Step{step}
		}
	}
	return nil
}

func (t Tree) selectFrom(oldest int, r Request) (steps []Step, err error) {
	named, err := t.Step(oldest)
	if err != nil || r.To == 0 {
		return []Step{named.Under(r.Paths)}, err
	}
	for step := range t.Steps() {
		if step.ID < oldest {
			break
		}
		step = step.Under(r.Paths)
		if step.IsBetweenCalls() && step.ID != oldest {
			// What vanished between calls is no later work, and would cut the way back.
			step.Changes = slices.DeleteFunc(step.Changes, func(c Change) bool { return c.After.isWork() || len(r.Paths) == 0 })
		}
		if len(step.Changes) > 0 || step.Failure != "" {
			steps = append(steps, step)
		}
	}
	return steps, nil
}
