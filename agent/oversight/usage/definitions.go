package usage

import (
	"slices"
	"time"

	"rein/internal/disk"
	"rein/notes"
	"rein/project"
)

// A span is the time for which a definition of done was open.
type span struct {
	name       string
	start, end time.Time // no end while it is open
	worktree   string    // "" where only the trail's records tell of it
	branches   []string
}

func (s *span) holds(t time.Time) bool {
	return !t.Before(s.start) && (s.end.IsZero() || !t.After(s.end))
}

// A stop is the end of a turn that changed something, as the trail recorded it.
type stop struct {
	time time.Time
	name string
}

// A history is what is known of who worked on which definition, and when.
type history struct {
	stops map[string][]stop // by session, the oldest first
	spans map[string]*span  // by name
}

// attribute gives the clients' responses their definitions.
func attribute(p *project.Project, where scope, responses []Response) error {
	h := history{map[string][]stop{}, map[string]*span{}}
	if p != nil && len(responses) > 0 {
		if err := h.readTrail(p); err != nil {
			return err
		}
		for _, top := range where.worktrees {
			h.readWorktree(top)
		}
	}
	candidates := map[origin][]*span{}
	for i := range responses {
		r := &responses[i]
		if r.Definition != "" {
			continue
		}
		spans, known := candidates[*r.origin]
		if !known {
			spans = h.spansAt(where, *r.origin)
			candidates[*r.origin] = spans
		}
		r.Definition = h.definitionAt(r.Time, h.stops[r.origin.session], spans)
	}
	return nil
}

// readTrail takes the user's own entries: a colleague's say nothing of this machine's sessions.
func (h history) readTrail(p *project.Project) error {
	entries, _, err := notes.New(p.Repo, notes.Trail).Since("")
	entries = slices.DeleteFunc(entries, func(e *notes.Entry) bool {
		return e.State != notes.Valid || e.Kind != notes.Log || e.Text == nil || !p.User.Owns(e.Key)
	})
	slices.SortFunc(entries, func(a, b *notes.Entry) int { return a.Time.Compare(b.Time) })
	for _, e := range entries {
		switch t := e.Text; {
		case t.Topic == notes.Work && t.Session != "":
			h.stops[t.Session] = append(h.stops[t.Session], stop{e.Time, t.Name})
		case t.Topic == notes.Definition:
			s := h.span(t.Name, e.Time)
			if s.branches, s.end = append(s.branches, t.Branch), (time.Time{}); t.Status == "finished" {
				s.end = e.Time
			}
		}
	}
	return err
}

func (h history) span(name string, start time.Time) *span {
	if h.spans[name] == nil {
		h.spans[name] = &span{name: name, start: start}
	}
	return h.spans[name]
}

// readWorktree adds the definitions that were taken up in a worktree. One that
// cannot be read is left to the trail's records.
func (h history) readWorktree(top string) {
	place, ok := project.Find(top)
	if !ok || place.Top != top {
		return
	}
	policy, _ := place.Policy()
	if policy == nil {
		return
	}
	tasks := place.Tasks(*policy)
	names, _ := tasks.Names()
	for _, name := range names {
		if task, _ := tasks.Load(name); task != nil && !task.Started.IsZero() {
			s := h.span(name, task.Started)
			if s.worktree = top; task.Started.Before(s.start) {
				s.start = task.Started
			}
			if task.Finished != "" && !task.Ended.IsZero() {
				s.end = task.Ended
			}
		}
	}
}

// spansAt returns the definitions that work in that folder and on that branch could belong to.
func (h history) spansAt(where scope, o origin) (spans []*span) {
	if len(h.spans) == 0 || !couldBeFolder(o.dir) {
		return nil
	}
	top := where.worktreeOf(o.dir)
	ours := top != "" || disk.Holds(where.workDir, disk.Resolve(o.dir))
	for _, s := range h.spans {
		onBranch := o.branch != "" && slices.Contains(s.branches, o.branch)
		if s.worktree == "" && ours && onBranch || top != "" && s.worktree == top && (onBranch || o.branch == "" || s.branches == nil) {
			spans = append(spans, s)
		}
	}
	return spans
}

// definitionAt goes by the session's own stops, the next before the last, and then
// by the only definition that was open there.
func (h history) definitionAt(t time.Time, stops []stop, spans []*span) string {
	next, _ := slices.BinarySearchFunc(stops, t, func(s stop, t time.Time) int { return s.time.Compare(t) })
	// A turn's closing words come after its definition is finished, and are part of it.
	if next < len(stops) && stops[next].name != "" {
		if s := h.spans[stops[next].name]; s == nil || !t.Before(s.start) {
			return stops[next].name
		}
	}
	if next > 0 {
		if s := h.spans[stops[next-1].name]; s != nil && s.holds(t) && !slices.ContainsFunc(spans, func(later *span) bool {
			return later.holds(t) && later.start.After(stops[next-1].time)
		}) {
			return s.name
		}
	}
	name := NoDefinition
	for _, s := range spans {
		if s.holds(t) && name != NoDefinition {
			return NoDefinition
		} else if s.holds(t) {
			name = s.name
		}
	}
	return name
}
