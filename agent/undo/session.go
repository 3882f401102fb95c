package undo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/disk"
	"rein/internal/text"
	"rein/project"
)

// A Session is an agent's conversation, as one of its hooks sees it. Its methods return what
// to tell the agent. None returns an error, since a failed snapshot must not stop the work.
type Session struct {
	Agent, ID string
	// Turn is the client's name for the prompt at hand. Without one, a turn ends at Stop.
	Turn string
	// Here is the tree of the folder that the agent is in.
	Here Tree
}

// A Call is a use of a tool that can change files.
type Call struct {
	Command string // what it is, in a line or two
	// Paths are the files and folders that it is known to write or remove. They are absolute.
	Paths []string
	// Opaque is set if it may change any other file too.
	Opaque bool
	// Destructive is set if the guard has found that it loses work.
	Destructive bool
}

const sessionsDir = "sessions"

// link is where a session's latest tree is noted.
func (s Session) link() string {
	return fmt.Sprintf("%s/%s/%.12x", filepath.Dir(s.Here.store.dir), sessionsDir, sha256.Sum256([]byte(s.ID)))
}

// lastTree returns the tree of the session's latest call, which may have left it with a cd.
func (s Session) lastTree() (Tree, bool) {
	top, err := os.Readlink(s.link())
	if err != nil {
		return s.Here, false
	}
	t := s.Here
	t.Top, t.store = top, storeOf(filepath.Dir(t.store.dir), top)
	return t, true
}

// enter returns the tree for a new call. A folder that the agent only passes through, such
// as /etc, is no project of its own, so there the session stays with its last tree.
func (s Session) enter() Tree {
	last, known := s.lastTree()
	if known && last.Top == s.Here.Top {
		return last
	}
	if place, ok := project.Find(s.Here.Top); known && (!ok || place.Top != s.Here.Top) && disk.IsFolder(last.Top) {
		return last
	}
	_ = os.MkdirAll(filepath.Dir(s.link()), 0o700)
	_ = os.Remove(s.link())
	_ = os.Symlink(s.Here.Top, s.link())
	return s.Here
}

// keep runs a job, and returns the notices that wait for the agent, if it can be told now.
func (s Session) keep(t Tree, canTell bool, job func(*keeper) error) string {
	var notices []string
	err := t.keep(func(k *keeper) error {
		if k.isIn(s) {
			k.session = &s
		}
		err := job(k)
		switch turn := k.turnOf(s.ID); {
		case turn != nil && canTell:
			notices, turn.Untold = turn.Untold, nil
		case turn != nil && err != nil:
			turn.tell(failureNotice(err))
		}
		return err
	})
	if err != nil && canTell {
		notices = append(notices, failureNotice(err))
	}
	return strings.Join(notices, "\n")
}

func failureNotice(err error) string {
	return "rein: the snapshot of uncommitted work failed, so rein undo may not bring it back: " + text.Safe(describeFailure(err)) + " (snapshot-failed)"
}

// describeFailure returns "" for no error.
func describeFailure(err error) string {
	if err == nil {
		return ""
	}
	return text.Cut(strings.Join(strings.Fields(err.Error()), " "), 300)
}

// Start takes a session's first snapshot, and names the work that is too large to keep.
func (s Session) Start() string {
	_ = os.Remove(s.link())
	t := s.enter()
	var notKept []NotKept
	notice := s.keep(t, true, func(k *keeper) error {
		err := k.retake(true)
		notKept = k.current().notKept()
		return err
	})
	if len(notKept) > 0 {
		notice += "\n" + text.Safe("rein undo keeps no copy of: "+Describe(notKept))
	}
	return strings.TrimSpace(notice)
}

// startTurn keeps what a person has done since the last one.
func (k *keeper) startTurn(s Session) error {
	k.session = nil
	err := k.retake(true)
	k.activity.startTurn(s)
	k.session = &s
	return err
}

// Before keeps what a call may replace. Within a turn that starts no process, unless the call is
// destructive or the last snapshot is old. It also returns what the call names that was not kept.
func (s Session) Before(call Call, canTell bool) (notice string, notKept []NotKept) {
	notice = s.keep(s.enter(), canTell, func(k *keeper) (err error) {
		switch {
		case k.session == nil:
			err = k.startTurn(s)
		case call.Destructive || (call.Opaque && !k.isCurrent()):
			err = k.retake(false)
		}
		paths, tooMany := k.filesAt(call.Paths)
		err = cmp.Or(err, k.follow(slices.Concat(paths, k.editedFiles(), k.changedFiles(&k.activity))))
		k.open(openCall{Agent: s.Agent, Session: s.ID, Command: call.Command, Started: time.Now(), Paths: paths,
			Opaque: call.Opaque, Failure: describeFailure(err)})
		notKept = append(k.notKeptOf(paths), tooMany...)
		return err
	})
	return notice, notKept
}

// editedFiles returns the files of the edits that may have run by now.
func (k *keeper) editedFiles() (paths []Path) {
	for _, call := range k.Open {
		if !call.Opaque {
			paths = append(paths, call.Paths...)
		}
	}
	return paths
}

// After records what a call has done. For an opaque call that takes one git status.
// It also reports whether a file or HEAD may have changed since the last such call.
func (s Session) After(call Call) (notice string, changed bool) {
	t, _ := s.lastTree()
	changed = true
	notice = s.keep(t, true, func(k *keeper) (err error) {
		k.session, k.ending = &s, call.Command
		if call.Opaque {
			err = k.retake(false)
		} else {
			err = k.follow(k.editedFiles())
		}
		k.Open = slices.DeleteFunc(k.Open, k.isEnding)
		if turn := k.turnOf(s.ID); turn != nil && call.Opaque && err == nil && t.Top == s.Here.Top {
			changed, turn.Quiet = !turn.Quiet, true
		}
		return err
	})
	return notice, changed
}

// Stop ends the turn, so that what changes next is known to be a person's work. Unless
// the agent can be told now, its notices wait. A failure is not worth another turn.
func (s Session) Stop(canTell bool) (notice string) {
	t, known := s.lastTree()
	if !known {
		return ""
	}
	_ = t.keep(func(k *keeper) error {
		turn := k.turnOf(s.ID)
		if turn == nil || turn.Ended {
			return nil // no call since then could change a file
		}
		if k.isIn(s) {
			k.session = &s
		}
		err := k.retake(false)
		k.closeCalls(s.ID)
		if turn.Ended = true; canTell {
			notice, turn.Untold = strings.Join(turn.Untold, "\n"), nil
		}
		return err
	})
	return notice
}
