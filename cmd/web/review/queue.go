package review

import (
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
	Author string `json:"author"`
	Age    string `json:"age"`
	State  string `json:"state"`
}

func (s *Server) queue(r queueRequest) (queueView, error) {
	out := queueView{Repository: filepath.Base(s.repo.WorkTree), Rows: []queueRow{}}
	if r.Fetch {
		s.writing.Lock()
		out.Unfetched = problemOf(queue.Fetch(s.project()))
		s.writing.Unlock()
	}
	rows, err := queue.Of(s.project())
	for _, row := range rows {
		out.Rows = append(out.Rows, queueRow{row, row.Author(), row.Age(time.Now()), row.State()})
	}
	return out, err
}
