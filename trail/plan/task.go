package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/config"
	"rein/internal/markdown"
	"rein/trail/dod"
)

// Task returns the only task that has the id, in any spelling.
func (p *Plan) Task(id string) (Task, error) {
	i := p.position(id)
	if i < 0 {
		return Task{}, Error(fmt.Sprintf("the plan has no task %q", id))
	}
	for _, twin := range p.Tasks[i+1:] {
		if key(twin.ID) == key(id) {
			return Task{}, Error(fmt.Sprintf("the tasks on lines %d and %d are both %s; give one another id", p.Tasks[i].Line, twin.Line, twin.ID))
		}
	}
	return p.Tasks[i], nil
}

// WaitsFor returns a function that lists a task's unmet dependencies. One that is
// unknown is unmet, and so is an id that any open task has.
func (p *Plan) WaitsFor() func(Task) []string {
	open := map[string]bool{}
	for _, t := range p.Tasks {
		open[key(t.ID)] = open[key(t.ID)] || !t.Done
	}
	return func(t Task) []string {
		return slices.DeleteFunc(slices.Clone(t.DependsOn), func(id string) bool {
			isOpen, known := open[key(id)]
			return known && !isOpen
		})
	}
}

// Next returns the first required task that waits for none, or else why there is none.
func (p *Plan) Next() (Task, *gate.Problem) {
	none := &gate.Problem{Code: NothingReady, Summary: "every task is done"}
	waitsFor := p.WaitsFor()
	for _, t := range p.Tasks {
		if !t.Required() {
			continue
		}
		unmet := waitsFor(t)
		if len(unmet) == 0 {
			return t, nil
		}
		if none.Summary = "every open task waits for another"; len(none.Details) < 10 {
			none.Details = append(none.Details, gate.Detail{Label: t.ID + " waits for", Text: strings.Join(unmet, ", ")})
		}
	}
	if len(none.Details) == 0 && slices.ContainsFunc(p.Tasks, func(t Task) bool { return !t.Done }) {
		none.Summary = "every task is done, but for optional ones"
	}
	if len(p.Tasks) == 0 {
		none.Code, none.Summary = Empty, "the plan has no task"
	}
	return Task{}, none
}

// Tick returns a plan's content with the task's box ticked. It changes one byte,
// or none if the task is done.
func Tick(data []byte, id string) ([]byte, error) {
	p, err := Parse("the plan", data)
	if err != nil {
		return nil, err
	}
	t, err := p.Task(id)
	if err != nil {
		return nil, err
	}
	if data = bytes.Clone(data); !t.Done {
		data[t.box] = 'x'
	}
	return data, nil
}

// Close ticks a task in the plan's file, unless it was edited since it was read.
// One byte is written in place, which keeps the file's mode and links, and cannot
// be seen half done or undo another task's tick.
func (p *Plan) Close(t Task) (err error) {
	f, err := os.OpenFile(p.File, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	data, err := io.ReadAll(io.LimitReader(f, config.MaxSize+1))
	if err != nil {
		return err
	}
	fresh, err := Parse(p.File, data)
	if err != nil {
		return err
	}
	now, err := fresh.Task(t.ID)
	if err != nil || now.Done {
		return err
	}
	if now.Text != t.Text {
		return Error(t.ID + " was edited meanwhile; try again")
	}
	_, err = f.WriteAt([]byte("x"), int64(now.box))
	return err
}

// Definition writes the task as a definition of done. The acceptance lines are the
// text of the first command's criterion, so they are read with it and met with it.
func (t Task) Definition() (title, text string) {
	title = strings.TrimSpace(t.ID + " " + t.Title)
	claim := strings.Join(t.Acceptance, "; ")
	if claim == "" {
		claim = title
	}
	claim = strings.ReplaceAll(strings.Join(strings.Fields(claim), " "), " ::", "::")
	var criteria []string
	for _, command := range t.Verification {
		criteria = append(criteria, "Verified: "+claim+" :: "+markdown.CodeSpan(command))
		claim = t.ID
	}
	if len(criteria) == 0 {
		criteria = []string{"Done: " + claim + " (no command shows this)"}
	}
	return title, dod.Format(title, t.Area, criteria)
}
