package review

import (
	"errors"
	"path/filepath"
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/notes"
	"rein/project"
	"rein/project/approval"
	"rein/project/brief"
	"rein/project/comments"
	"rein/project/marks"
	"rein/project/pulls"
)

type viewRequest struct {
	// With no version, the page gets what Name stands for now.
	place
	Name string `json:"name"`
}

// A view is all that the page shows of a change, but for the text of its files. It has no Brief if the change is empty.
type view struct {
	place
	Repository string `json:"repository"`
	Records    string `json:"records"`
	// Waits is set where a verdict on this change ends the page.
	Waits bool `json:"waits"`
	// Command is the change's name for a terminal, and Agent the coding agent in whose session the page cannot sign.
	Command string `json:"command"`
	Agent   string `json:"agent,omitempty"`

	Brief   *brief.Brief `json:"brief,omitempty"`
	Work    work         `json:"work"`
	Notices []string     `json:"notices,omitempty"`
	// Order holds the commits, oldest first, and Message is that of the commit which is shown, or of the only one.
	Order   []gate.ID    `json:"order,omitempty"`
	Message string       `json:"message,omitempty"`
	Files   []file       `json:"files,omitempty"`
	Threads []thread     `json:"threads,omitempty"`
	Drafts  marks.Drafts `json:"drafts,omitempty"`
}

func (s *Server) view(r viewRequest) (view, error) {
	s.mu.Lock()
	first := s.first
	s.first = nil
	s.mu.Unlock()
	if first != nil && r == (viewRequest{}) {
		return first()
	}
	if r.Version != "" {
		v, err := s.recall(r.Version)
		if err != nil {
			return view{}, err
		}
		return s.viewOf(v, r.Commit)
	}
	var warnings []string
	c, err := s.latest(r.Name, func(line string) { warnings = append(warnings, line) })
	if err != nil {
		return view{}, err
	}
	if !slices.ContainsFunc(c.Committed(), func(commit git.Commit) bool { return commit.ID == r.Commit }) {
		r.Commit = "" // it was amended or rebased since
	}
	out, err := s.viewOf(s.remember(r.Name, c), r.Commit)
	out.Notices = append(warnings, out.Notices...)
	return out, err
}

func (s *Server) viewOf(v version, commit gate.ID) (view, error) {
	p, c := s.project(), v.change
	out := view{place: place{v.id(), commit}, Repository: filepath.Base(p.Top), Command: c.Name, Waits: s.options.Wait && v.name == ""}
	if c.Empty() {
		return out, nil
	}
	if approval.MaySign(p.User, notes.Approve, c.Name) != nil {
		out.Agent = p.User.Agent().String()
	}
	if err := pulls.NoteRead(p, c); err != nil {
		return out, err
	}
	records, err := s.records()
	if err != nil {
		return out, err
	}
	var memory *marks.Memory
	recalled := make(chan error)
	go func() {
		var err error
		memory, err = marks.Recall(s.project(), c, func(line string) { out.Notices = append(out.Notices, line) })
		recalled <- err
	}()
	b, err := brief.Of(p, c)
	if recallErr := <-recalled; err != nil || recallErr != nil {
		return out, errors.Join(err, recallErr)
	}
	out.Records, out.Brief, out.Work = records, &b, workOf(b.Work)
	out.Drafts = memory.Drafts
	out.addNotices(c, memory)
	if err := out.addCommits(p, c); err != nil {
		return out, err
	}
	if commit == "" {
		out.Threads = threadsOf(slices.Concat(b.Threads, b.Findings))
		out.Files, err = wholeFiles(b, memory)
	} else {
		err = out.addCommitFiles(p, v, memory)
	}
	// The page has these in Files and Threads.
	b.Files, b.Threads, b.Findings, b.OnlyInHistory = nil, nil, nil, nil
	return out, err
}

func (out *view) addNotices(c gate.Change, memory *marks.Memory) {
	if len(memory.ApprovedBy) > 0 {
		out.Notices = append(out.Notices, "nothing is new since "+memory.ApprovedBy[0].String()+" approved it for "+memory.ApprovedFor)
	}
	if c.Resolution {
		out.Notices = append(out.Notices, "this is only what the merge resolves or adds")
	}
	if c.Whole != "" {
		out.Notices = append(out.Notices, "this is only the branch's last commit; for all of it, run: rein review open "+c.Whole)
	}
}

func (out *view) addCommits(p *project.Project, c gate.Change) (err error) {
	for _, commit := range c.Committed() {
		out.Order = append(out.Order, commit.ID)
		if commit.ID == out.Commit || len(c.Commits()) == 1 {
			out.Message, err = p.Repo.Message(commit.ID)
		}
	}
	return err
}

func (out *view) addCommitFiles(p *project.Project, v version, memory *marks.Memory) error {
	from, to, err := v.trees(p, out.Commit)
	if err != nil {
		return err
	}
	diffs, err := p.Repo.FileDiffs(from, to)
	if err != nil {
		return err
	}
	out.Files = commitFiles(*out.Brief, out.Commit, diffs, memory)
	threads, err := comments.PlaceIn(p, slices.Concat(out.Brief.Threads, out.Brief.Findings), from, to)
	out.Threads = threadsOf(threads)
	return err
}
