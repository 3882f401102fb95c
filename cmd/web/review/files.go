package review

import (
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/project/brief"
	"rein/project/marks"
)

// A file is one entry of the page's list. It says which lines change, and the page asks for their text as it needs it.
type file struct {
	Path raw `json:"path"`
	From raw `json:"from,omitempty"`
	diff
	Reasons []brief.Reason `json:"reasons,omitempty"`
	Folded  brief.Fold     `json:"folded,omitempty"`

	// These are the user's marks.Progress.
	Proof   marks.Proof `json:"proof,omitempty"`
	Rest    *diff       `json:"rest,omitempty"`
	Relayed bool        `json:"relayed,omitempty"`
	Stale   bool        `json:"stale,omitempty"`

	// Dropped is set for a file that the change leaves alone. See marks.Memory.Dropped.
	Dropped bool `json:"dropped,omitempty"`
	// History is set for content that is only in history.
	History *history `json:"history,omitempty"`
}

type history struct {
	Commit   gate.ID `json:"commit"`
	Subject  string  `json:"subject"`
	Lines    []raw   `json:"lines,omitempty"`
	Restores bool    `json:"restores,omitempty"`
}

// A diff is the step from one version of a file to another.
type diff struct {
	Old    git.Version `json:"old"`
	New    git.Version `json:"new"`
	Binary bool        `json:"binary,omitempty"`
	Hunks  []hunk      `json:"hunks"`
	Moves  []move      `json:"moves,omitempty"`
}

// A hunk is a git.Hunk without its text.
type hunk struct {
	Old     int `json:"old"`
	Removed int `json:"removed"`
	New     int `json:"new"`
	Added   int `json:"added"`
}

func diffOf(d git.FileDiff) diff {
	out := diff{Old: d.Old, New: d.New, Binary: d.Binary, Hunks: make([]hunk, len(d.Edits))}
	for i, h := range d.Edits {
		out.Hunks[i] = hunk{h.OldLine, len(h.Removed), h.NewLine, len(h.Added)}
	}
	return out
}

func filesOf(diffs []git.FileDiff, progress []marks.Progress) []file {
	files := make([]file, len(diffs))
	moves := findMoves(diffs)
	for i, d := range diffs {
		p := progress[i]
		f := file{Path: raw(d.Path), From: raw(d.From), diff: diffOf(d), Proof: p.Proof, Relayed: p.Relayed, Stale: p.Stale}
		f.Moves = moves[i]
		if p.Rest != nil {
			f.Rest = new(diffOf(*p.Rest))
		}
		files[i] = f
	}
	return files
}

// wholeFiles lists all that an approval of the change covers, in the brief's order.
func wholeFiles(b brief.Brief, memory *marks.Memory) ([]file, error) {
	landing := slices.DeleteFunc(slices.Clone(b.Files), func(f brief.File) bool { return f.Gone })
	diffs := make([]git.FileDiff, len(landing))
	for i, f := range landing {
		diffs[i] = f.FileDiff
	}
	progress, err := memory.Progress(diffs)
	if err != nil {
		return nil, err
	}
	files := filesOf(diffs, progress)
	for i, f := range landing {
		files[i].Reasons, files[i].Folded = f.Reasons, f.Folded
	}
	dropped, err := memory.Dropped(b.Change, diffs)
	for _, d := range dropped {
		files = append(files, file{Path: raw(d.Path), From: raw(d.From), diff: diffOf(d), Dropped: true})
	}
	gone := map[string][]brief.Reason{}
	for _, f := range b.Files {
		if f.Gone {
			gone[f.Path] = f.Reasons
		}
	}
	for _, t := range b.OnlyInHistory {
		f := historyFile(t)
		f.Reasons = gone[t.Path]
		delete(gone, t.Path)
		if memory.HasSeen(t) {
			f.Proof = marks.Verdict
		}
		files = append(files, f)
	}
	return files, err
}

func historyFile(t gate.Transient) file {
	f := file{Path: raw(t.Path), diff: diff{Hunks: []hunk{}}, History: &history{Commit: t.Commit, Subject: t.Subject, Restores: t.Restores}}
	for _, line := range t.Lines {
		f.History.Lines = append(f.History.Lines, raw(line))
	}
	if t.Blob != "" {
		f.New, f.Binary = git.Version("100644 "+t.Blob), true
	} else if len(t.Lines) > 0 {
		f.Hunks = []hunk{{Old: 1, New: 1, Added: len(t.Lines)}}
	}
	return f
}

// commitFiles gives each file the reasons that are this commit's. Their lines are those of the whole change, and are left out.
func commitFiles(b brief.Brief, commit gate.ID, diffs []git.FileDiff, memory *marks.Memory) []file {
	reasons, folds := map[string][]brief.Reason{}, map[string]brief.Fold{}
	for _, c := range b.Commits {
		for _, r := range c.Reasons {
			if c.ID == commit {
				r.Line = 0
				reasons[r.Path] = append(reasons[r.Path], r)
			}
		}
	}
	for _, f := range b.Files {
		if f.Folded != brief.Moved { // a commit may edit a file that ends up only moved
			folds[f.Path] = f.Folded
		}
	}
	files := filesOf(diffs, memory.ProgressInCommit(diffs))
	for i, d := range diffs {
		files[i].Reasons, files[i].Folded = reasons[d.Path], folds[d.Path]
	}
	return files
}

type markRequest struct {
	place
	Path     raw         `json:"path"`
	From     raw         `json:"from"`
	Old      git.Version `json:"old"`
	New      git.Version `json:"new"`
	Reviewed bool        `json:"reviewed"`
}

func (s *Server) mark(r markRequest) (nothing, error) {
	book, err := s.bookOf(r.Version)
	if err != nil {
		return nothing{}, err
	}
	if !r.Reviewed {
		return nothing{}, book.Clear(string(r.Path))
	}
	read := git.FileDiff{Change: git.Change{Path: string(r.Path), Old: r.Old, New: r.New}, From: string(r.From)}
	return nothing{}, book.Add(read)
}

func (s *Server) bookOf(id string) (marks.Book, error) {
	v, err := s.recall(id)
	if err != nil {
		return marks.Book{}, err
	}
	return marks.Of(s.project(), v.change)
}
