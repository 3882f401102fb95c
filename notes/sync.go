package notes

import (
	"fmt"
	"path"
	"time"

	"rein/internal/git"
)

// An Exchange shares the records of some stores with one remote.
type Exchange struct {
	// Received and Sent report whether any record moved.
	Received, Sent bool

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
	return &Exchange{repo: stores[0].repo, remote: remote, stores: stores}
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
	// A refspec without a glob fails where the remote lacks the ref.
	var refspecs []string
	for _, s := range x.stores {
		refspecs = append(refspecs, "+"+string(s.ref)+"*:"+x.tracking(s.ref)+"*")
	}
	var err error
	for attempt := range 3 {
		// Another rein may be fetching into the same refs.
		if err = x.repo.Fetch(x.remote, refspecs...); err == nil {
			break
		}
		for _, s := range x.stores {
			x.repo.BreakStaleLock(x.tracking(s.ref), 2*time.Second)
		}
		backOff(attempt + 2)
	}
	if err != nil {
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
	return nil
}

// merge compares content rather than history, so records survive a remote that
// was rewound, or that dropped them in a later commit.
func (x *Exchange) merge(s *Store, tip ID) error {
	if local, err := x.repo.Resolve(string(s.ref)); err != nil || tip == "" || tip == local {
		return err
	}
	theirs, err := s.viewAt(tip)
	if err != nil {
		return err
	}
	return s.update(func(ours *view) error {
		unsent, err := s.lacking(theirs, ours)
		if err != nil {
			return err
		}
		if len(unsent) == 0 {
			x.Received = x.Received || ours.root != theirs.root
			return x.repo.UpdateRef(string(s.ref), theirs.tip, ours.tip)
		}
		unseen, err := s.lacking(ours, theirs)
		if err != nil {
			return err
		}
		x.Received = x.Received || len(unseen) > 0
		if ahead, err := x.repo.IsAncestor(theirs.tip, ours.tip); err != nil || ahead && len(unseen) == 0 {
			return err
		}
		return x.repo.CommitEdits(string(s.ref), []ID{theirs.tip, ours.tip}, "Merge records", unsent)
	})
}

// Send pushes the records that the remote lacked at the last Fetch. If another
// clone got there first, it merges and tries again.
func (x *Exchange) Send() error {
	const maxAttempts, maxUnexplained = 30, 3
	var before string
	for attempt, unexplained := 1, 0; ; attempt++ {
		refspecs, remoteState, err := x.unsent()
		if err != nil || len(refspecs) == 0 {
			return err
		}
		if err = x.repo.Push(x.remote, refspecs...); err == nil {
			x.Sent = true
			return nil
		}
		// Servers word a lost race in many ways. What shows one is that the
		// remote's refs keep moving.
		if remoteState == before {
			unexplained++
		}
		if before = remoteState; attempt == maxAttempts || unexplained == maxUnexplained {
			return &RemoteError{x.remote, err}
		}
		backOff(attempt)
		if err := x.Fetch(); err != nil {
			return err
		}
	}
}

func (x *Exchange) unsent() (refspecs []string, remoteState string, err error) {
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
			refspecs = append(refspecs, string(ours)+":"+string(s.ref))
		}
	}
	return refspecs, remoteState, nil
}
