// Package enforce applies rein's gates to a coding agent's session, whichever
// client runs it. Its methods return what to tell the agent; nothing means go on.
package enforce

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
	"rein/internal/text"
	"rein/project"
	"rein/trail/dod"
)

// A Session is one conversation of an agent.
type Session struct {
	Agent string // the client's id
	ID    string
	Dir   string // the absolute path of the folder that it works in
	// StartDir, if known, is the folder that the client was started in.
	StartDir string
	// Subagent and Turn are the client's names for the helper that makes a call, and for the prompt at hand.
	Subagent, Turn string
	// CanAsk is set where the client can put a call to a person by itself.
	CanAsk bool
	// OnlyHearsAfter is set where the agent can be told nothing before a call that goes on.
	OnlyHearsAfter bool
	// RepeatsBriefing is set where Start's words stand before every turn. Comments then come with the prompt.
	RepeatsBriefing bool
	// DeafAtPrompt is set where the agent can be told nothing with a prompt. Comments then wait for its stop.
	DeafAtPrompt bool
	// TypesUnseen is set where no hook sees what the agent types into a running program.
	TypesUnseen bool
	// Unattended is set where it would find nobody there.
	Unattended bool
	// Patience is the longest that a call can wait for an answer from elsewhere, unless Interrupted closes.
	Patience    time.Duration
	Interrupted <-chan struct{}
	// Delegated may be nil. Only Start calls it.
	Delegated Delegated

	found *whereabouts // here's answer, while one call is judged
}

// Delegated says which delegated work waits for an answer, given a repository's git.Repo.StateDir.
// The door supplies it, since runs belong to a higher layer.
type Delegated func(stateDir string) string

type whereabouts struct {
	place  project.Place
	policy *gate.Policy
	err    error
	tasks  dod.Folder
	task   *dod.Task // nil until active has found one
}

// here returns the project that the session works in. The policy is nil where
// rein is not set up, which switches the gates off.
func (s Session) here() (project.Place, *gate.Policy, error) {
	if s.found != nil {
		return s.found.place, s.found.policy, s.found.err
	}
	place, ok := project.Find(disk.Resolve(s.Dir))
	if !ok {
		return place, nil, nil
	}
	policy, err := place.Policy()
	return place, policy, err
}

// active returns a place's definitions of done and the active one. Those of the
// session's own place are read once for a call.
func (s Session) active(place project.Place, policy gate.Policy) (dod.Folder, *dod.Task, error) {
	own := s.found != nil && s.found.place == place
	if own && s.found.task != nil {
		return s.found.tasks, s.found.task, nil
	}
	tasks := place.Tasks(policy)
	task, err := tasks.Active()
	if own && err == nil {
		s.found.tasks, s.found.task = tasks, task
	}
	return tasks, task, err
}

// IsGated reports whether the project has a policy, even a broken one.
func (s Session) IsGated() bool {
	_, policy, err := s.here()
	return policy != nil || err != nil
}

// Task returns the name of the active definition of done, or "". It starts no process.
func (s Session) Task() string {
	place, policy, err := s.here()
	if policy == nil || err != nil {
		return ""
	}
	if _, task, _ := s.active(place, *policy); task.Counts() {
		return task.Name
	}
	return ""
}

// Describe writes a problem as plain lines.
func Describe(lead string, p gate.Problem) string {
	lines := []string{text.Safe("rein: " + lead + ": " + p.Summary + " (" + string(p.Code) + ")")}
	for _, d := range p.Details {
		lines = append(lines, text.Safe("  "+d.Label+": "+d.Text))
	}
	for _, f := range p.Fixes {
		lines = append(lines, text.Safe("  "+f.Label+": "+f.Command))
	}
	return strings.Join(lines, "\n")
}

// A memory is what a session's hooks pass on to one another.
type memory struct {
	Started time.Time
	Head    git.ID // as the session found it, or last recorded it
	// TurnBegan is the time of the first prompt since the last stop, or zero. What changed between those is not the agent's work.
	TurnBegan time.Time
	// Found is the uncommitted work that was there when it started, or appeared between its turns.
	Found project.Changes
	// Recorded is the uncommitted work that is not this session's, or is in the trail.
	Recorded project.Changes
	// Noticed is the uncommitted work that the agent need not be told of again.
	Noticed  project.Changes
	Reminded string // the task that the agent has been reminded of; "-" for none
	Said     string // its last words before that reminder, until it stops again
	// Told holds the comments and rejections that the agent has been given, and Looked the records' stamp at that time.
	Told   []string
	Looked string

	file string
}

const memoryDir = "agent-sessions"

func (s Session) memoryFile(place project.Place) string {
	return filepath.Join(place.StateDir(), memoryDir, fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(s.ID+"\x00"+place.Top))))
}

// recall returns an empty memory for a session that has none.
func (s Session) recall(place project.Place) (m memory) {
	m.file = s.memoryFile(place)
	if data, err := os.ReadFile(m.file); err == nil {
		_ = json.Unmarshal(data, &m)
	}
	return m
}

func (m memory) save() error {
	// The folder may be shared with other users of the repository, and the file is not.
	if err := os.MkdirAll(filepath.Dir(m.file), 0o777); err != nil {
		return err
	}
	return state.WriteJSON(m.file, m, 0o600)
}

// forgetOld removes the memories of sessions that ended long ago.
func forgetOld(place project.Place) {
	dir := filepath.Join(place.StateDir(), memoryDir)
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 14*24*time.Hour {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}
