package review

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"rein/gate"
	"rein/project/queue"
)

type queueRequest struct {
	Fetch bool `json:"fetch"`
}

type queueView struct {
	Repository string     `json:"repository"`
	Rows       []queueRow `json:"rows"`
	// Unfetched says why the rows are only what the clone had already.
	Unfetched *gate.Problem `json:"unfetched,omitempty"`
}

// A queueRow is a queue.Row with its facts in words.
type queueRow struct {
	queue.Row
	Name   string `json:"name"`
	Author string `json:"author"`
	Age    string `json:"age"`
	State  string `json:"state"`
}

func (s *Server) queue(r queueRequest) (queueView, error) {
	out := queueView{Repository: filepath.Base(s.repo.WorkTree), Rows: []queueRow{}}
	if r.Fetch {
		s.writing.Lock()
		warn := func(line string) { out.Unfetched = problemOf(errors.New(line)) }
		if err := queue.Fetch(context.Background(), s.project(), warn); err != nil {
			out.Unfetched = problemOf(err)
		}
		s.writing.Unlock()
	}
	rows, err := queue.Of(s.project())
	for _, row := range rows {
		out.Rows = append(out.Rows, queueRow{row, row.Name(), row.Author(), row.Age(time.Now()), row.State()})
	}
	return out, err
}
