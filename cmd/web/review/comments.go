package review

import (
	"encoding/json"

	"rein/gate"
	"rein/project/comments"
)

// A thread is a comments.Thread with each message's author in words.
type thread struct {
	comments.Thread
	Path    raw      `json:"path"`
	Authors []string `json:"authors"`
}

func threadsOf(threads []comments.Thread) []thread {
	all := make([]thread, len(threads))
	for i, t := range threads {
		all[i] = thread{Thread: t, Path: raw(t.Path)}
		for _, m := range t.Messages {
			all[i].Authors = append(all[i].Authors, m.Author())
		}
	}
	return all
}

// A commentRequest answers or resolves a thread or, with none, starts one on a spot.
type commentRequest struct {
	place
	Thread  string `json:"thread"`
	Resolve bool   `json:"resolve"`
	Text    string `json:"text"`
	Spot    struct {
		comments.Spot
		Path raw `json:"path"`
	} `json:"spot"`
}

type commented struct {
	Thread thread        `json:"thread"`
	Unsent *gate.Problem `json:"unsent,omitempty"`
}

func (s *Server) comment(r commentRequest) (commented, error) {
	v, err := s.recall(r.Version)
	if err != nil {
		return commented{}, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	p := s.project()
	writer := comments.Writer{Project: p, Relayed: true}
	var result comments.Result
	switch {
	case r.Resolve:
		result, err = writer.Resolve(r.Thread, r.Text)
	case r.Thread != "":
		result, err = writer.Reply(r.Thread, r.Text)
	default:
		spot := r.Spot.Spot
		spot.Path = string(r.Spot.Path)
		result, err = writer.Add(v.change, spot, r.Text)
	}
	if err != nil {
		return commented{}, err
	}
	from, to, err := v.trees(p, r.Commit)
	if err != nil {
		return commented{}, err
	}
	placed, err := comments.PlaceIn(p, []comments.Thread{result.Thread}, from, to)
	if err != nil {
		return commented{}, err
	}
	return commented{threadsOf(placed)[0], problemOf(result.Unsent)}, nil
}

type draftRequest struct {
	place
	Key   string           `json:"key"`
	Draft *json.RawMessage `json:"draft"`
}

func (s *Server) draft(r draftRequest) (nothing, error) {
	book, err := s.bookOf(r.Version)
	if err != nil {
		return nothing{}, err
	}
	return nothing{}, book.SetDraft(r.Key, r.Draft)
}

// dropReason forgets the draft of a verdict that has been given. If that fails, the person only sees it once more.
func (s *Server) dropReason(v version) {
	_, _ = s.draft(draftRequest{place: place{Version: v.id()}, Key: "verdict"})
}
