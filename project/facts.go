package project

import (
	"maps"
	"slices"
	"time"

	"rein/internal/text"
	"rein/trail"
	"rein/trail/dod"
)

// Facts returns where the project stands, for the trail's index.
func (p *Project) Facts(changed Changes, task *dod.Task) (trail.Facts, error) {
	f := trail.Facts{Branch: p.Branch()}
	head, err := p.Repo.Read("HEAD")
	if err != nil {
		return f, err
	}
	if when, subject := head.Summary(); head.ID != "" && !p.Private {
		f.Lines = append(f.Lines, "Last commit: "+head.ID.Short()+" "+subject+" ("+when.Format(time.DateOnly)+")")
	}
	if len(changed) > 0 {
		f.Lines = append(f.Lines, "Uncommitted: "+text.Some(slices.Sorted(maps.Keys(changed)), 5))
	} else {
		f.Lines = append(f.Lines, "Uncommitted: nothing")
	}
	if task != nil {
		f.Lines = append(f.Lines, "Definition of done: "+task.Title+" ("+task.Status()+")")
	}
	return f, nil
}
