package api

import (
	"fmt"
	"time"
)

// A span is a stretch of time on the forge's clock, with both its ends.
type span struct{ from, to time.Time }

func (s span) holds(t time.Time) bool { return !t.Before(s.from) && !t.After(s.to) }

func (s span) widen(by time.Duration) span { return span{s.from.Add(-by), s.to.Add(by)} }

// A retarget is a change of the branch that a pull request is for.
type retarget struct {
	time     time.Time
	from, to string
}

// targetDoubt returns "" if the pull request was for the target during all of a review. The changes are oldest first.
func targetDoubt(target string, changes []retarget, review span) string {
	if len(changes) == 0 {
		return ""
	}
	then := changes[0].from
	for _, change := range changes {
		if review.holds(change.time) {
			return "the pull request's target changed while the review was being given"
		}
		if change.time.Before(review.from) {
			then = change.to
		}
	}
	if then != target {
		return fmt.Sprintf("the pull request was for %q when it was reviewed, not for %q", then, target)
	}
	return ""
}

const noCommitDoubt = "the forge does not say which commit was reviewed"
