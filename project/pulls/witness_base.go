package pulls

import (
	"slices"
	"time"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/gate/verify"
	"rein/internal/git"
)

// A sight is what a reviewer had before them, unless there is a doubt.
type sight struct {
	change gate.Change
	tip    gate.ID // the target's, at the review
	// landedOn is the target's tip before the merge, if there has been one.
	landedOn gate.ID
	doubt    string
}

// whatWasSeen finds the diff that the forge showed. That starts where the reviewed commit left the target
// as it was then. Once the target has taken some of those commits, today's diff is another, and may show what
// theirs did not: a later commit that undoes an earlier one.
func (w *witnessing) whatWasSeen(review api.Review) (s sight, err error) {
	if review.Doubt != "" {
		return sight{doubt: review.Doubt}, nil
	}
	if !obtain(w.Project, w.Remote, review.Commit) {
		return sight{doubt: "the forge no longer has the commit that was reviewed"}, nil
	}
	// These are the target's own steps since the commit left it, the newest first.
	const mostSteps = 100_000
	steps, err := w.Project.Repo.FirstParents(w.tip, review.Commit, mostSteps)
	if err != nil {
		return s, err
	}
	s.tip, s.landedOn = w.tipAt(steps, review.Time), w.tipAt(steps, w.pull.MergedAt)
	if w.isLate(review) {
		s.tip = s.landedOn
	}
	if s.tip == review.Commit {
		// The commits have landed as they are, so their dates say nothing of when.
		s.tip, err = w.startOf(review)
		if err != nil {
			return s, err
		}
		s.landedOn = s.tip
	}
	if s.tip == "" {
		return sight{doubt: "it is not certain where its diff started"}, nil
	}
	s.change, err = w.gate.Between(s.tip, review.Commit)
	if err != nil {
		return s, err
	}
	if s.change.Empty() {
		return sight{doubt: "the commit adds nothing to " + w.pull.Target}, nil
	}
	if slices.ContainsFunc(verify.Bases(s.change.Commits()), func(base gate.ID) bool { return w.mayHaveLandedLater(base, review, steps) }) {
		s.doubt = w.pull.Target + " has taken some of its commits, perhaps after the review"
	}
	return s, nil
}

// tipAt goes back along the steps to before a time.
func (w *witnessing) tipAt(steps []git.Commit, when time.Time) gate.ID {
	tip := w.tip
	for _, step := range steps {
		if step.Committed < when.Unix() || len(step.Parents) == 0 {
			break
		}
		tip = step.Parents[0]
	}
	return tip
}

// startOf returns the commit of the target on which the forge says that a pull request was built, or "".
func (w *witnessing) startOf(review api.Review) (gate.ID, error) {
	if review.Base != "" && review.Base != review.Commit && obtain(w.Project, w.Remote, review.Base) {
		return review.Base, nil
	}
	line, err := w.Project.Repo.FirstParents(review.Commit, "", len(review.Proposed)+1)
	if i := slices.IndexFunc(line, func(c git.Commit) bool { return !slices.Contains(review.Proposed, c.ID) }); i > 0 {
		return line[i].ID, err
	}
	return "", err
}

// mayHaveLandedLater reports whether a commit that the change builds on may have reached the target after the
// review, by a fast-forward. That leaves no date in git, so only the forge can tell.
func (w *witnessing) mayHaveLandedLater(base gate.ID, review api.Review, steps []git.Commit) bool {
	for _, other := range w.memory.Merged {
		if other.Head == base && other.Number != w.pull.Number {
			return other.At.Unix() > review.Time.Unix()
		}
	}
	isMergedIn := slices.ContainsFunc(steps, func(c git.Commit) bool { return slices.Index(c.Parents, base) > 0 })
	return slices.Contains(review.Proposed, base) && !isMergedIn
}
