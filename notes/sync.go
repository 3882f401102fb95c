package notes

import (
	"fmt"
	"path"
	"slices"
	"time"

	"rein/internal/git"
)

// An Exchange shares the records of some stores with one remote.
type Exchange struct {
	// Received and Sent report whether any record moved.
	Received, Sent bool
	// AfterFetch is called when the remote's records have all arrived. It may be nil.
	AfterFetch func()

	repo   *git.Repo
	remote string
	stores []*Store
}

// A RemoteError is a remote that could not be reached, or that refused the
// records. Nothing is lost: they stay in the local notes.
type RemoteError struct {
	Remote string
	Err    error
}

func (e *RemoteError) Error() string { return fmt.Sprintf("remote %s: %v", e.Remote, e.Err) }
func (e *RemoteError) Unwrap() error { return e.Err }

// With prepares an exchange with a configured remote. The stores belong to one
// repository, and there is at least one.
func With(remote string, stores ...*Store) *Exchange {
	x := &Exchange{repo: stores[0].owner, remote: remote, stores: slices.Clone(stores)}
	for i, s := range stores {
		if s.ref == Trail {
			x.stores[i] = sharedTrail(s.owner)
		}
	}
	return x
}

// hasPrivateTrail reports whether the trail is to be exchanged, and has entries that are private so far.
func (x *Exchange) hasPrivateTrail() bool {
	return slices.ContainsFunc(x.stores, func(s *Store) bool { return s.ref == Trail }) && x.repo.Private().HasPrivateRef(string(Trail))
}

// Sync leaves both sides with the union of their records.
func (x *Exchange) Sync() error {
	if err := x.Fetch(); err != nil {
		return err
	}
	return x.Send()
}

func (x *Exchange) tracking(ref Ref) string {
	return "refs/rein/remotes/" + x.remote + "/" + path.Base(string(ref))
}

// Fetch adds the remote's records to the local ones.
func (x *Exchange) Fetch() error {
	if err := x.download(); err != nil {
		return &RemoteError{x.remote, err}
	}
	for _, s := range x.stores {
		theirs, err := x.repo.Resolve(x.tracking(s.ref))
		if err == nil {
			err = x.merge(s, theirs)
		}
		if err != nil {
			return err
		}
	}
	if x.AfterFetch != nil {
		x.AfterFetch()
	}
	return nil
}

// download connects again only where another rein, running or killed, was in
// the way: each connection may ask for a password.
func (x *Exchange) download() error {
	const maxAttempts = 4
	// A refspec without a glob fails where the remote lacks the ref.
	var refspecs []string
	for _, s := range x.stores {
		refspecs = append(refspecs, "+"+string(s.ref)+"*:"+x.tracking(s.ref)+"*")
	}
	deadline := time.Now().Add(2 * staleAfter)
	for attempt := 1; ; attempt++ {
		for _, s := range x.stores {
			x.awaitLock(x.tracking(s.ref), deadline)
		}
		err := x.repo.Fetch(x.remote, refspecs...)
		if !git.RefRefused(err) || attempt == maxAttempts {
			return err
		}
		backOff(attempt + 1)
	}
}

func (x *Exchange) awaitLock(ref string, deadline time.Time) {
	for x.repo.IsLocked(ref) && time.Now().Before(deadline) {
		backOff(2)
		x.repo.BreakStaleLock(ref, staleAfter)
	}
}

// merge writes nothing where there is nothing new, so it works in a read-only
// repository.
func (x *Exchange) merge(s *Store, tip ID) error {
	spare, err := x.repo.Resolve(s.spare())
	if err != nil {
		return err
	}
	settled := false
	if err := s.onNewest(func(ours *view) (err error) {
		if spare == "" || spare == ours.tip {
			settled, err = s.holds(ours, tip)
		}
		return err
	}); err != nil || settled {
		return err
	}
	return s.update(func(ours *view) error {
		// A first fetch is the largest, and needs no note read.
		x.Received = x.Received || tip != "" && ours.tip == ""
		if tip != "" && !x.Received {
			unseen, err := s.Dropped(tip, ours.tip)
			if err != nil {
				return err
			}
			x.Received = unseen > 0
		}
		return s.absorb(ours, tip)
	})
}

// holds reports whether v descends from a commit and has all its records.
func (s *Store) holds(v *view, tip ID) (bool, error) {
	if tip == "" || tip == v.tip || v.tip == "" {
		return tip == "" || tip == v.tip, nil
	}
	if ahead, err := s.repo.IsAncestor(tip, v.tip); err != nil || !ahead {
		return false, err
	}
	dropped, err := s.Dropped(tip, v.tip)
	return dropped == 0, err
}

// absorb moves the ref to a descendant of tip that has the records of both. It
// compares content rather than history, so records survive a side that was
// rewound, or that dropped them in a later commit.
func (s *Store) absorb(ours *view, tip ID) error {
	if tip == "" || tip == ours.tip {
		return nil
	}
	theirs, err := s.viewAt(tip)
	if err != nil {
		return err
	}
	unsent, err := s.lacking(theirs, ours)
	if err != nil {
		return err
	}
	if len(unsent) == 0 {
		return s.repo.UpdateRef(string(s.ref), tip, ours.tip)
	}
	if settled, err := s.holds(ours, tip); err != nil || settled {
		return err
	}
	return s.repo.CommitEdits(string(s.ref), []ID{tip, ours.tip}, "Merge records", unsent)
}

// Send pushes the records that the remote lacked at the last Fetch. If another
// clone got there first, it merges and tries again.
func (x *Exchange) Send() error {
	const maxAttempts, maxUnexplained = 30, 2
	if x.hasPrivateTrail() {
		if err := ShareTrail(x.repo); err != nil {
			return err
		}
	}
	var before string
	for attempt, unexplained := 1, 0; ; attempt++ {
		updates, remoteState, err := x.unsent()
		if err != nil || len(updates) == 0 {
			return err
		}
		if err = x.push(updates); err == nil {
			x.Sent = true
			return nil
		}
		// Servers word a lost race in many ways. What shows one is that the
		// remote's refs keep moving.
		if unexplained++; remoteState != before {
			before, unexplained = remoteState, 0
		}
		if !git.RefRefused(err) || attempt == maxAttempts || unexplained == maxUnexplained {
			return &RemoteError{x.remote, err}
		}
		backOff(attempt)
		if err := x.Fetch(); err != nil {
			return err
		}
	}
}

// A refUpdate takes a remote's ref from their commit to ours.
type refUpdate struct {
	ref          Ref
	theirs, ours ID
}

func (x *Exchange) push(updates []refUpdate) error {
	refspecs := make([]string, len(updates))
	for i, u := range updates {
		refspecs[i] = string(u.ours) + ":" + string(u.ref)
	}
	if err := x.repo.Push(x.remote, refspecs...); err != nil {
		return err
	}
	for _, u := range updates {
		// This leaves the next fetch nothing to write. If it fails, that fetch does it.
		_ = x.repo.UpdateRef(x.tracking(u.ref), u.ours, u.theirs)
	}
	return nil
}

// Unsent reports whether the remote lacked any record at the last Fetch.
func (x *Exchange) Unsent() bool {
	updates, _, err := x.unsent()
	return err != nil || len(updates) > 0 || x.hasPrivateTrail()
}

func (x *Exchange) unsent() (updates []refUpdate, remoteState string, err error) {
	for _, s := range x.stores {
		ours, err := x.repo.Resolve(string(s.ref))
		if err != nil {
			return nil, "", err
		}
		theirs, err := x.repo.Resolve(x.tracking(s.ref))
		if err != nil {
			return nil, "", err
		}
		if remoteState += string(theirs) + " "; ours != "" && ours != theirs {
			updates = append(updates, refUpdate{s.ref, theirs, ours})
		}
	}
	return updates, remoteState, nil
}
