package undo

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/internal/generated"
)

// The bounds of what every call reads.
const (
	maxWatched  = 48
	maxScanned  = 500 // names in a folder
	maxUntold   = 5
	maxOpen     = 32
	maxSessions = 16
)

// idleTime is how long a snapshot is taken to be current while an agent is at work.
const idleTime = 15 * time.Second

// activity is what is going on in a tree. It is all that an ordinary call reads before it runs.
type activity struct {
	Listed  time.Time `json:"listed,omitzero"`
	Failure string    `json:"failure,omitzero"` // of the latest snapshot
	// Watched are the files last worked on, in and beside which an edit by hand is likeliest.
	Watched  []watched  `json:"watched,omitempty"`
	Turns    []turn     `json:"turns,omitempty"`
	Open     []openCall `json:"open,omitempty"`
	LastStep int        `json:"last_step,omitzero"`
	Pruned   time.Time  `json:"pruned,omitzero"`
	Added    int64      `json:"added,omitzero"` // bytes since then
}

type watched struct {
	Path    Path  `json:"path"`
	Changed int64 `json:"changed"`
}

// A turn is a session's work on one prompt.
type turn struct {
	Session string    `json:"session"`
	ID      string    `json:"id,omitzero"` // the client's, if it has one
	Started time.Time `json:"started"`
	Ended   bool      `json:"ended,omitzero"`
	Untold  []string  `json:"untold,omitempty"` // notices that wait for the agent
	// Quiet is set while nothing has changed since the last opaque call ended.
	Quiet bool `json:"quiet,omitzero"`
}

func (t *turn) tell(notice string) { t.Untold = latest(append(t.Untold, notice), maxUntold) }

// key starts with the session, and a subagent's session starts with its parent's.
func (t *turn) key() string { return t.Session + " " + t.Started.UTC().Format(time.RFC3339Nano) }

// An openCall has been let through, and is not known to have ended.
type openCall struct {
	Agent   string    `json:"agent"`
	Session string    `json:"session,omitzero"`
	Command string    `json:"command"`
	Started time.Time `json:"started"`
	// Paths are the files that it names, which are all that it changes unless it is Opaque.
	Paths   []Path `json:"paths,omitempty"`
	Opaque  bool   `json:"opaque,omitzero"`
	Step    int    `json:"step,omitzero"`    // where its changes so far are recorded
	Failure string `json:"failure,omitzero"` // of the snapshot before it
}

func (a *activity) turnOf(session string) *turn {
	if i := slices.IndexFunc(a.Turns, func(t turn) bool { return t.Session == session }); i >= 0 {
		return &a.Turns[i]
	}
	return nil
}

// isIn reports whether a session is still in the turn that rein knows of.
func (a *activity) isIn(s Session) bool {
	t := a.turnOf(s.ID)
	return t != nil && !t.Ended && (s.Turn == "" || s.Turn == t.ID)
}

func (a *activity) startTurn(s Session) {
	next := turn{Session: s.ID, ID: s.Turn, Started: time.Now()}
	if last := a.turnOf(s.ID); last != nil {
		next.Untold, next.Quiet = last.Untold, last.Quiet
	}
	a.closeCalls(s.ID)
	a.Turns = slices.DeleteFunc(a.Turns, func(t turn) bool { return t.Session == s.ID })
	a.Turns = latest(append(a.Turns, next), maxSessions)
}

func (a *activity) noteChange() {
	for i := range a.Turns {
		a.Turns[i].Quiet = false
	}
}

func (a *activity) closeCalls(session string) {
	a.Open = slices.DeleteFunc(a.Open, func(c openCall) bool { return c.Session == session })
}

func (a *activity) open(call openCall) {
	a.Open = slices.DeleteFunc(a.Open, func(c openCall) bool { return c.Session == call.Session && c.Command == call.Command })
	a.Open = latest(append(a.Open, call), maxOpen)
}

func latest[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// namedPaths returns the files that the open calls name.
func (a *activity) namedPaths() map[Path]bool {
	paths := map[Path]bool{}
	for _, call := range a.Open {
		for _, path := range call.Paths {
			paths[path] = true
		}
	}
	return paths
}

func (t Tree) watch(s *snapshot) []watched {
	files := slices.DeleteFunc(slices.Collect(maps.Keys(s.Files)), func(p Path) bool { return p.isFolder() || s.Files[p].Kind.isRestless() })
	slices.SortFunc(files, func(a, b Path) int { return int(s.Files[b].Stamp.Changed - s.Files[a].Stamp.Changed) })
	var all []watched
	for _, path := range files[:min(len(files), maxWatched)] {
		all = append(all, watched{path, s.Files[path].Stamp.Changed})
	}
	return all
}

// changedFiles is a guess, at almost no cost, at what has changed since the last listing:
// watched files, and new ones beside them or at the top.
func (t Tree) changedFiles(a *activity) (paths []Path) {
	folders := map[Path]bool{"": !isTooWide(t.Top)}
	for _, w := range a.Watched {
		if stampOf(t.File(w.Path)).Changed != w.Changed {
			paths = append(paths, w.Path)
		}
		folders[w.Path.parent()] = folders[""] && !w.Path.isOutside()
	}
	isNew := func(path Path) bool { return stampOf(t.File(path)).Changed > a.Listed.UnixNano() }
	for folder, isInTree := range folders {
		if !isInTree || a.Listed.IsZero() || !isNew(folder) {
			continue
		}
		for _, e := range readFolder(t.File(folder), maxScanned) {
			path := folder + Path(e.Name())
			if !e.IsDir() && isNew(path) && !generated.WhenIgnored(string(path)) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// saveActivity writes in place, which is several times faster than a rename. A torn
// file reads as no activity, and that only leads to a new snapshot.
func (s store) saveActivity(a activity) error {
	data, err := json.Marshal(a, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	f, err := os.OpenFile(s.path(activityFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Truncate(int64(len(data))), f.Close())
}

// loadSnapshot returns an empty one in place of one that is missing or damaged.
func (s store) loadSnapshot() (*snapshot, error) {
	loaded, err := load[snapshot](s, snapshotFile)
	if loaded.Files == nil {
		loaded.Files = map[Path]file{}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return &loaded, err
}
