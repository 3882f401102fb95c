package tasks

import (
	"errors"
	"time"

	"rein/trail/dod"
)

// New writes a definition, and makes it the active one.
func (d Definitions) New(title string, scope, criteria []string) (*dod.Task, error) {
	earlier, _ := d.Active()
	task, err := d.trail.Tasks.Create(title, dod.Format(title, scope, criteria), time.Now())
	if err != nil {
		return nil, err
	}
	return task, d.activate(task, earlier)
}

// Use makes the definition with a name or title the active one.
func (d Definitions) Use(words string) (*dod.Task, error) {
	task, err := d.Find(words)
	if err != nil {
		return nil, err
	}
	earlier, _ := d.Active()
	if earlier != nil && earlier.Name == task.Name {
		task = earlier
	}
	return task, d.activate(task, earlier)
}

// activate puts one definition in the place of another. Swapping it under unfinished work
// is a way of weakening it, so the new one then inherits what the earlier one promised.
func (d Definitions) activate(task, earlier *dod.Task) error {
	if earlier == nil {
		earlier = d.project.TaskLeftBehind(d.rules)
	}
	if earlier.Counts() && earlier.Begun && earlier.Name != task.Name {
		changed, err := d.project.Changed(d.project.Repo.StartStatus())
		if err != nil {
			return err
		}
		for file := range changed {
			if d.rules.IsSource(file) {
				task.Inherit(earlier)
				break
			}
		}
	}
	return errors.Join(d.trail.Tasks.Use(task), d.record(task))
}
