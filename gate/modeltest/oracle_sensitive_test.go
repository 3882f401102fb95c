package modeltest

import (
	"slices"

	"rein/notes"
)

// hasSecondSignature asks whether two people signed whatever is sensitive.
func (t trial) hasSecondSignature() answer {
	if !slices.ContainsFunc(t.steps.edits(), t.mayBeSensitive) {
		return yes
	}
	for _, e := range t.change() {
		if t.isSurelySensitive(e) && !t.mayBeExcused(e) && t.possibleSigners(e) < 2 {
			return no
		}
	}
	// Two people have signed each part if all is still signed without any one of them.
	sensitive := t.part(t.mayBeSensitive)
	for p := range eve {
		byOthers := func(r *review, applied change) answer { return min(sure(r.by != p), t.signs(r, applied)) }
		if !t.isCovered(t.mayBeSensitive, byOthers) && !sensitive.isCovered(t.mayBeSensitive, byOthers) {
			return maybe
		}
	}
	return yes
}

// mayBeSensitive reports whether an edit's file is sensitive under any name that it has in the landing.
func (t trial) mayBeSensitive(e edit) bool {
	return t.old.content.isSensitive(e.slot) || slices.ContainsFunc(t.commits, func(c *commit) bool {
		return c.content.isSensitive(e.slot) || c.parents[0].content.isSensitive(e.slot)
	})
}

// isSurelySensitive leaves out an edit that comes with its file's rename, as it may have been made under the other name.
func (t trial) isSurelySensitive(e edit) bool {
	if e.slot.isName() {
		return t.old.content.isSensitive(e.slot) || t.tip.content.isSensitive(e.slot)
	}
	isRenamed := e.slot.isLine() && t.steps.edits().editsSlot(e.slot.file())
	return t.old.content.isSensitive(e.slot) && !isRenamed
}

// signs asks whether a review is a person's signature for this landing.
func (t trial) signs(r *review, applied change) answer {
	isForIt := max(t.isForThisLanding(r, applied), min(maybe, t.isForAnotherBranch(r, applied)), perhaps(r.kind == commitRecord))
	isPersons := min(sure(r.kind != rejection && r.kind.recordKind() != notes.Override), perhaps(r.kind == byModel).not())
	return min(isPersons, t.hasSay(r), isForIt)
}

func (t trial) possibleSigners(e edit) int {
	signers := map[person]bool{}
	for _, r := range t.reviews {
		if !r.isBroken && r.change.writes(e) && t.signs(r, t.old.content.lacks(r.change)) != no {
			signers[r.by] = true
		}
	}
	return len(signers)
}
