package ship

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rein/internal/state"
)

// An Error is a request that cannot be met, for a reason that the user can act on.
type Error string

func (e Error) Error() string { return string(e) }

// ErrNoRun is for a change that has never been shipped from this repository.
var ErrNoRun = errors.New("no such run")

// A Store is the folder of one run: its state, its logs and the owner's answers.
type Store struct{ Dir string }

func runsDir(stateDir string) string { return filepath.Join(stateDir, "ship") }

// StoreOf returns the store of a change, in a repository's git.Repo.StateDir.
func StoreOf(stateDir, name string) Store {
	return Store{filepath.Join(runsDir(stateDir), filepath.Base("/"+name))}
}

// Names lists the changes that have a run.
func Names(stateDir string) (names []string) {
	entries, _ := os.ReadDir(runsDir(stateDir))
	for _, e := range entries {
		if _, err := os.Stat(StoreOf(stateDir, e.Name()).file(stateFile)); err == nil {
			names = append(names, e.Name())
		}
	}
	return names
}

const (
	stateFile  = "state.json"
	eventsFile = "events.log"
)

func (s Store) file(name string) string { return filepath.Join(s.Dir, name) }

// Load returns the run as it was last stored.
func (s Store) Load() (*Run, error) {
	data, err := os.ReadFile(s.file(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoRun
	} else if err != nil {
		return nil, err
	}
	var r Run
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", s.file(stateFile), err)
	}
	if r.Version > Version {
		return nil, Error(s.file(stateFile) + " was written by a newer rein")
	}
	return &r, nil
}

// Look is Load for an onlooker, to whom a run without a process has stopped.
func (s Store) Look() (*Run, error) {
	live := s.IsLive()
	r, err := s.Load()
	if err == nil && !live && (r.Status == Running || r.Status == Waiting) && !s.IsLive() {
		r.Status = Stopped
		r.interrupt()
	}
	return r, err
}

// Save stores the run. The caller holds it.
func (s Store) Save(r *Run) error { return state.WriteJSON(s.file(stateFile), r, 0o600) }

// Hold makes this the one process that may act on the run, until release or its end.
func (s Store) Hold() (release func(), err error) {
	// An onlooker holds the lock for a moment.
	release, err = state.LockWithin(s.file("lock"), 0o600, 200*time.Millisecond)
	if errors.Is(err, state.ErrLocked) {
		name := filepath.Base(s.Dir)
		return nil, Error(name + " is being worked on by another process; see: rein watch " + name)
	}
	return release, err
}

// IsLive reports whether some process holds the run.
func (s Store) IsLive() bool { return state.IsLocked(s.file("lock")) }

// Events returns the lines that say what has happened, oldest first.
func (s Store) Events() []string {
	data, _ := os.ReadFile(s.file(eventsFile))
	lines := strings.Split(string(data), "\n")
	return lines[:len(lines)-1]
}

// note adds an event. Nothing depends on it.
func (s Store) note(line string) {
	_ = state.Append(s.file(eventsFile), []byte(line+"\n"), 0o600)
}

// Forget removes the run's state. The caller holds it, and has removed its worktrees.
func (s Store) Forget() error {
	return errors.Join(os.RemoveAll(s.file(stateFile)), os.RemoveAll(s.Dir))
}
