package asked

import (
	"maps"
	"slices"
	"time"

	"rein/internal/git"
)

const (
	// longestTurn is how long a turn counts as running. A client reports no stop for one that is interrupted.
	longestTurn = 12 * time.Hour
	// clockLag is how far a file's time, which comes from a coarser clock, may be behind.
	clockLag = 10 * time.Millisecond
)

// A request is the prompt at which a session changed files, and the talk that led up to it.
type request struct {
	session *session
	prompts []*event
	// isActedOn is set once it has led to an edit or a commit. The next prompt then starts another request.
	isActedOn bool
}

type session struct {
	latest    *request
	turn      *event // the last prompt
	isRunning bool
}

// A draftFile is an uncommitted file that agents have edited.
type draftFile struct {
	requests []*request
	edited   time.Time
}

type workTree struct {
	files map[string]*draftFile
	// prompted is the session that was last given a prompt here.
	prompted *session
	commits  []*made
}

// A made is a commit and the prompts that led to it.
type made struct {
	*event
	prompts set
}

// A history is what the log's events add up to.
type history struct {
	sessions     map[string]*session
	workTrees    map[string]*workTree
	byAuthorship map[string][]*made
}

func replay(events []*event) history {
	h := history{map[string]*session{}, map[string]*workTree{}, map[string][]*made{}}
	for _, e := range events {
		switch e.Kind {
		case prompted:
			h.prompt(e)
		case edited:
			for _, file := range e.Files {
				h.edit(e, file)
			}
		case started:
			h.forgetDiscarded(e)
		case stopped:
			h.forgetDiscarded(e)
			h.stop(e)
		case committed:
			h.commit(e)
		}
	}
	return h
}

func (h history) workTree(e *event) *workTree {
	if h.workTrees[e.WorkTree] == nil {
		h.workTrees[e.WorkTree] = &workTree{files: map[string]*draftFile{}}
	}
	return h.workTrees[e.WorkTree]
}

func (h history) prompt(e *event) {
	s := h.sessions[e.Session]
	if s == nil {
		s = &session{}
		h.sessions[e.Session] = s
	}
	if s.latest == nil || s.latest.isActedOn {
		s.latest = &request{session: s}
	}
	s.latest.prompts, s.turn, s.isRunning = append(s.latest.prompts, e), e, true
	h.workTree(e).prompted = s
}

func (h history) edit(e *event, name string) {
	s, files := h.sessions[e.Session], h.workTree(e).files
	if s == nil {
		return
	}
	if files[name] == nil {
		files[name] = &draftFile{}
	}
	file := files[name]
	if !slices.Contains(file.requests, s.latest) {
		file.requests = append(file.requests, s.latest)
	}
	file.edited, s.latest.isActedOn = e.Time, true
}

func (h history) forgetDiscarded(e *event) {
	maps.DeleteFunc(h.workTree(e).files, func(name string, _ *draftFile) bool {
		_, isChanged := e.Changed[name]
		return !isChanged && !e.IsPartial
	})
}

// stop gives a session the files that changed during its turn, unless an edit accounts for them.
func (h history) stop(e *event) {
	s := h.sessions[e.Session]
	if s == nil {
		return
	}
	for name, written := range e.Changed {
		file := h.workTree(e).files[name]
		isNewlyDeleted := written == 0 && file == nil
		isWrittenInTurn := written >= s.turn.Time.Add(-clockLag).UnixNano()
		if isNewlyDeleted || (isWrittenInTurn && (file == nil || file.edited.Before(s.turn.Time))) {
			h.edit(e, name)
		}
	}
	s.isRunning = false
}

// commit moves the prompts of a commit's files to the commit, and returns them.
func (h history) commit(e *event) set {
	w, prompts := h.workTree(e), set{}
	take := func(r *request) {
		r.isActedOn = true
		for _, p := range r.prompts {
			prompts[p] = true
		}
	}
	names := e.Files
	if e.IsPartial {
		names = slices.Collect(maps.Keys(w.files))
	}
	for _, name := range names {
		if file := w.files[name]; file != nil {
			for _, r := range file.requests {
				take(r)
				// What was asked afterwards, and led to no edit, may be the very thing that was dropped.
				if !r.session.latest.isActedOn {
					take(r.session.latest)
				}
			}
			delete(w.files, name)
		}
	}
	// What a command writes is not seen until the turn stops.
	if s := h.sessions[e.Session]; s != nil && e.Session != "" {
		take(s.latest)
	} else if s := w.prompted; len(prompts) == 0 && s != nil && s.isRunning && e.Time.Sub(s.turn.Time) < longestTurn {
		take(s.latest)
	}
	prompts.add(h.redone(e))
	m := &made{e, prompts}
	w.commits = append(w.commits, m)
	h.byAuthorship[e.Commit.Authorship] = append(h.byAuthorship[e.Commit.Authorship], m)
	return prompts
}

// redone returns the prompts of the commits that a new one makes over again, after a reset or a failed attempt.
func (h history) redone(e *event) set {
	var earlier []*made
	for _, replaced := range e.Commit.Replaces {
		earlier = append(earlier, h.byAuthorship[replaced]...)
	}
	for _, m := range h.workTree(e).commits {
		if m.Commit.Parent == e.Commit.Parent && m.Commit.Branch == e.Commit.Branch {
			earlier = append(earlier, m)
		}
	}
	prompts, files := set{}, lookup(e.Files)
	for _, m := range earlier {
		if m.touches(files) {
			prompts.add(m.prompts)
		}
	}
	return prompts
}

// promptsOf returns those of a commit in a change of the given files, and of the commits that were squashed into it.
func (h history) promptsOf(c git.Commit, files map[string]bool) set {
	prompts := set{}
	for _, m := range h.byAuthorship[authorship(c.Author, c.Time)] {
		// Two worktrees may commit in the same second.
		if m.Commit.Tree != c.Tree && !m.touches(files) {
			continue
		}
		prompts.add(m.prompts)
		all := h.workTree(m.event).commits
		later := all[slices.Index(all, m):]
		last := slices.IndexFunc(later, func(other *made) bool { return other.Commit.Tree == c.Tree })
		for _, squashed := range later[:last+1] {
			if squashed.Commit.Branch == m.Commit.Branch {
				prompts.add(squashed.prompts)
			}
		}
	}
	return prompts
}

func (m *made) touches(files map[string]bool) bool {
	return m.IsPartial || slices.ContainsFunc(m.Files, func(name string) bool { return files[name] })
}

func lookup(names []string) map[string]bool {
	has := make(map[string]bool, len(names))
	for _, name := range names {
		has[name] = true
	}
	return has
}

// A set holds prompts.
type set map[*event]bool

func (s set) add(other set) { maps.Copy(s, other) }

func (s set) inOrder() []*event {
	return slices.SortedFunc(maps.Keys(s), func(a, b *event) int { return a.Time.Compare(b.Time) })
}
