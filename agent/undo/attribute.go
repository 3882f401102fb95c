package undo

import (
	"slices"
	"time"
)

// betweenCalls stands in place of an open call's index for what none of them did.
const betweenCalls = -1

// unendedTime is how long after its start a call that never reported its end is taken to have run.
const unendedTime = 2 * time.Second

// attribute sorts differences by the index of the open call that made them.
func (k *keeper) attribute(found []difference) map[int][]difference {
	byCall := map[int][]difference{}
	if len(found) == 0 {
		return byCall
	}
	moved, namers, opaque := movedContent(found), k.namers(), k.opaqueCalls()
	for _, d := range found {
		suspects := opaque
		if namer, isNamed := namers[d.Path]; isNamed {
			suspects = k.withNamer(opaque, namer)
		}
		d.isUntimed = d.isUntimed || moved[d.After.ID]
		maker := betweenCalls
		if i := slices.IndexFunc(suspects, func(i int) bool { return k.hasMade(k.Open[i], d) }); i >= 0 {
			maker = suspects[i]
		}
		byCall[maker] = append(byCall[maker], d)
	}
	return byCall
}

func (k *keeper) isEnding(c openCall) bool {
	return k.session != nil && c.Session == k.session.ID && c.Command == k.ending
}

// namers returns the latest open call that names each path.
func (k *keeper) namers() map[Path]int {
	namers := map[Path]int{}
	for i, call := range k.Open {
		for _, path := range call.Paths {
			namers[path] = i
		}
	}
	return namers
}

// opaqueCalls returns those that may have changed any file: the one that has just ended, then the latest.
func (k *keeper) opaqueCalls() (calls []int) {
	for i, call := range slices.Backward(k.Open) {
		switch {
		case !call.Opaque:
		case k.isEnding(call):
			calls = slices.Insert(calls, 0, i)
		default:
			calls = append(calls, i)
		}
	}
	return calls
}

// withNamer puts the call that names a file first, unless its session has gone on to
// another call. Then it was most likely refused.
func (k *keeper) withNamer(opaque []int, namer int) []int {
	if len(opaque) > 0 && opaque[0] > namer && k.Open[opaque[0]].Session == k.Open[namer].Session {
		return append(slices.Clip(opaque), namer)
	}
	return append([]int{namer}, opaque...)
}

// hasMade reports whether a difference counts as a call's. One that never reported its end may have
// been refused, so it gets only what came at once, and what an undo could take back at no cost to anyone.
func (k *keeper) hasMade(call openCall, d difference) bool {
	when := d.now.Stamp
	if !d.now.Exists() {
		when = k.lastTouched(d.Path.parent())
	}
	if !d.isUntimed && when.isBefore(call.Started) {
		return false
	}
	isThisTurns := k.session != nil && call.Session == k.session.ID
	if k.isEnding(call) || (isThisTurns && !call.Opaque) {
		return true
	}
	cameAtOnce := !d.isUntimed && when.isBefore(call.Started.Add(unendedTime))
	if !call.Opaque || (isThisTurns && cameAtOnce) {
		return cameAtOnce
	}
	isRemoval := d.Before.Exists() && !d.After.isWork()
	return isRemoval || (cameAtOnce && d.Before.isWork() && k.isReplaced(d, nil))
}

// lastTouched returns the latest stamp of a folder and those above it. No file in it went later than that.
func (k *keeper) lastTouched(folder Path) (last stamp) {
	for ; ; folder = folder.parent() {
		if s := stampOf(k.File(folder)); s.Changed > last.Changed {
			last = s
		}
		if folder == "" || folder == "/" {
			break
		}
	}
	if last == (stamp{}) {
		last.Changed = time.Now().UnixNano() // the whole tree is gone
	}
	return last
}
