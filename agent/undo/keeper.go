package undo

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"rein/internal/git"
)

// lockTime is how long a hook waits for another's snapshot.
const lockTime = maxTime + 10*time.Second

// A keeper holds a tree's store locked, takes snapshots, and records their differences as steps.
type keeper struct {
	Tree
	activity
	snapshot *snapshot // nil until it is needed
	// session is the one whose hook this is, if it is still in the turn of its open calls.
	session *Session
	// ending is the command of that session's call that has just ended.
	ending string
	// committed is the content of each repository's latest commits, once git has been asked.
	committed map[Path]map[git.ID]bool
}

// keep runs a job with the store locked, and stores what it has done.
func (t Tree) keep(job func(*keeper) error) error {
	unlock, err := t.store.lock(lockTime)
	if err != nil {
		return err
	}
	defer unlock()
	k := &keeper{Tree: t, committed: map[Path]map[git.ID]bool{}}
	k.activity, _ = load[activity](t.store, activityFile)
	err = cmp.Or(k.finishKilledUndo(), job(k))
	if saveErr := k.saveSnapshot(); saveErr != nil {
		k.Failure, k.Listed, err = describeFailure(saveErr), time.Time{}, cmp.Or(err, saveErr)
	}
	return cmp.Or(err, t.store.saveActivity(k.activity))
}

func (k *keeper) current() *snapshot {
	if k.snapshot == nil {
		// After a damaged one, the next is a first snapshot, which finds no changes.
		k.snapshot, _ = k.store.loadSnapshot()
		k.snapshot.Top, k.snapshot.listed = Path(k.Top), k.Listed
	}
	return k.snapshot
}

func (k *keeper) saveSnapshot() error {
	if k.snapshot == nil || !k.snapshot.edited {
		return nil
	}
	k.Watched, k.snapshot.edited = k.watch(k.snapshot), false
	return save(k.store, snapshotFile, k.snapshot)
}

// isCurrent reports whether the last snapshot can stand for the tree as it is.
func (k *keeper) isCurrent() bool {
	age := time.Since(k.Listed)
	return k.Failure == "" && age >= 0 && age < idleTime
}

// retake takes a snapshot of the whole tree.
func (k *keeper) retake(thorough bool) error {
	top := k.inquire("", thorough)
	s, named := k.current(), k.namedPaths()
	found, err := k.Tree.retake(s, top, func(p Path) bool { return named[p] })
	found = k.withDroppedCommits(found)
	if s.edited {
		k.noteChange()
	}
	k.Listed, k.Failure = s.listed, ""
	if err = cmp.Or(err, k.record(found, err)); err != nil {
		k.Failure = describeFailure(err)
	}
	k.pruneIfDue()
	return err
}

// follow takes a snapshot of some files.
func (k *keeper) follow(paths []Path) error {
	if len(paths) == 0 {
		return nil
	}
	found, err := k.Tree.follow(k.current(), slices.Compact(slices.Sorted(slices.Values(paths))))
	if k.snapshot.edited {
		k.noteChange()
	}
	if err = cmp.Or(err, k.record(found, nil)); err != nil {
		k.Failure = describeFailure(err)
	}
	return err
}

// record stores each difference with the step of the call that made it.
func (k *keeper) record(found []difference, failure error) error {
	byCall := k.attribute(found)
	for _, d := range found {
		k.Added += d.now.Stamp.Size
	}
	if i := slices.IndexFunc(k.Open, k.isEnding); i >= 0 && byCall[i] == nil && (failure != nil || k.Open[i].Failure != "") {
		byCall[i] = []difference{}
	}
	var err error
	for _, i := range slices.Sorted(maps.Keys(byCall)) {
		if i == betweenCalls {
			err = errors.Join(err, k.recordBetween(byCall[i]))
		} else {
			err = errors.Join(err, k.recordCall(&k.Open[i], byCall[i], failure))
		}
	}
	k.forgetRestored(found)
	// An edit is over once its files have changed, as its end may never be reported.
	k.Open = slices.DeleteFunc(k.Open, func(c openCall) bool { return !c.Opaque && c.Step != 0 })
	return err
}

// recordBetween leaves out what replaced no work, as there is nothing to keep for it.
func (k *keeper) recordBetween(found []difference) error {
	step := Step{Time: time.Now()}
	found = slices.DeleteFunc(found, func(d difference) bool {
		k.credit(d, credit{ByHand: k.session == nil && len(k.Turns) > 0})
		return !d.Before.isWork() || d.Before.NotKept == notSeen
	})
	if len(found) == 0 {
		return nil
	}
	step.extend(changesOf(found))
	step.ID = k.nextID()
	// A job in the background does its harm between calls. A person's own edit is no loss.
	if k.session != nil {
		gone := slices.DeleteFunc(found, func(d difference) bool { return d.After.isWork() })
		k.tell(k.turnOf(k.session.ID), step, k.noteLosses(step, k.turnOf(k.session.ID), gone, true))
	}
	return save(k.store, stepFile(step.ID), step)
}

func (k *keeper) recordCall(call *openCall, found []difference, failure error) error {
	step := Step{Time: call.Started, Agent: call.Agent, Session: call.Session, Command: call.Command}
	if earlier, err := k.Step(call.Step); err == nil && call.Step == k.LastStep {
		step = earlier
	} else {
		step.ID = k.nextID()
	}
	step.Failure = cmp.Or(step.Failure, call.Failure, describeFailure(failure))
	step.extend(changesOf(found))
	call.Step = step.ID
	turn := k.turnOf(call.Session)
	if call.Agent == Undo {
		turn = nil
		k.forgetUndone(found)
	} else if losses := k.noteLosses(step, turn, found, call.Opaque); k.isEnding(*call) || k.session != nil || !call.Opaque {
		// Of a call that never ended, the person knows best whether it ran.
		k.tell(turn, step, losses)
	}
	k.creditNew(found, turn)
	return save(k.store, stepFile(step.ID), step)
}

// creditNew gives a turn the work that it has begun. A moved file stays whose it was, and what
// comes of no turn, such as an undo, is a person's.
func (k *keeper) creditNew(found []difference, in *turn) {
	owners := map[git.ID]credit{}
	for _, d := range found {
		if d.Before.isStored() {
			owners[d.Before.ID] = credit{Turn: d.old.Turn, ByHand: d.old.ByHand}
		}
	}
	for _, d := range found {
		switch owner, isMoved := owners[d.After.ID]; {
		case in == nil:
			k.credit(d, credit{})
		case isMoved && d.After.ID != d.Before.ID:
			k.credit(d, owner)
		case !d.Before.isWork():
			k.credit(d, credit{Turn: in.key()})
		}
	}
}

// credit notes whose work a file now is.
func (k *keeper) credit(d difference, to credit) {
	if f, known := k.snapshot.Files[d.Path]; known && !d.Staged {
		f.credit = to
		k.snapshot.put(d.Path, f)
	}
}

// nextID never returns the id of a step that is stored, even after a kill.
func (k *keeper) nextID() int {
	if k.LastStep == 0 || stampOf(k.store.path(stepFile(k.LastStep+1))).isFile() {
		k.LastStep = slices.Max(append(k.store.stepIDs(), 0))
	}
	k.LastStep++
	return k.LastStep
}

func changesOf(found []difference) []Change {
	changes := make([]Change, len(found))
	for i, d := range found {
		changes[i] = d.Change
	}
	return changes
}
