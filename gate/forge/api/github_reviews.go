package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rein/internal/git"
)

type githubReview struct {
	ID        int64
	User      Account
	State     string
	Body      string
	Commit    commitID  `json:"commit_id"`
	Submitted time.Time `json:"submitted_at"`
}

type githubCommit struct {
	SHA       commitID
	Committer struct{ Date time.Time }
}

type githubEvent struct {
	Event        string
	Created      time.Time `json:"created_at"`
	NewHead      commitID  `json:"commit_id"` // after a force push
	githubCommit           // one of the pull request's present commits
	Dismissed    struct {
		ID    int64 `json:"review_id"`
		State string
	} `json:"dismissed_review"`
}

// A githubHistory is what a timeline says about what reviewers saw. It has no times for ordinary pushes.
type githubHistory struct {
	head        git.ID
	forcePushes []githubEvent
	// retargeted is the time of the last change of target. The timeline names no branches.
	retargeted time.Time
	// committed holds the pull request's present commits, with their dates.
	committed map[git.ID]time.Time
	// wasRejection holds the dismissed reviews that had requested changes.
	wasRejection map[int64]bool
}

func readGitHubHistory(head git.ID, events []githubEvent) githubHistory {
	h := githubHistory{head: head, committed: map[git.ID]time.Time{}, wasRejection: map[int64]bool{}}
	for _, e := range events {
		switch e.Event {
		case "head_ref_force_pushed":
			h.forcePushes = append(h.forcePushes, e)
		case "base_ref_changed", "automatic_base_change_succeeded":
			if e.Created.After(h.retargeted) {
				h.retargeted = e.Created
			}
		case "committed":
			h.committed[git.ID(e.SHA)] = e.Committer.Date
		case "review_dismissed":
			h.wasRejection[e.Dismissed.ID] = e.Dismissed.State == "changes_requested"
		}
	}
	return h
}

// mayHaveMoved reports whether a review's commit may be one that a later force push brought. GitHub
// sometimes points an approval at the new head, and then keeps no trace of the commit that was reviewed.
func (h githubHistory) mayHaveMoved(r Review) bool {
	var later []git.ID
	wasHeadBefore := false
	for _, push := range h.forcePushes {
		if push.Created.Before(r.Time) {
			wasHeadBefore = wasHeadBefore || git.ID(push.NewHead) == r.Commit
		} else {
			later = append(later, git.ID(push.NewHead))
		}
	}
	_, isPresent := h.committed[r.Commit]
	switch {
	case len(later) == 0:
		return false
	case isPresent, r.Commit == h.head, slices.Contains(later, r.Commit), slices.Contains(later, ""):
		return true
	}
	// The timeline does not show the heads that came and went between two force pushes.
	return len(later) > 1 && !wasHeadBefore
}

func (g *github) Reviews(ctx context.Context, p Pull) ([]Review, error) {
	listed, err := list[githubReview](ctx, g.client, g.pullPath(p.Number)+"/reviews")
	listed = slices.DeleteFunc(listed, func(r githubReview) bool {
		return r.State != "APPROVED" && r.State != "CHANGES_REQUESTED" && r.State != "DISMISSED"
	})
	if len(listed) == 0 || err != nil {
		return nil, err
	}
	// The timeline is read second, so that it holds any push that has moved a review.
	events, err := list[githubEvent](ctx, g.client, fmt.Sprint(g.repo, "/issues/", p.Number, "/timeline"))
	if err != nil {
		return nil, err
	}
	h, now := readGitHubHistory(p.Head, events), p
	if !h.retargeted.IsZero() {
		// The target may have changed since the caller read it.
		now, err = g.Pull(ctx, p.Number)
		if err != nil {
			return nil, err
		}
	}
	var reviews []Review
	for _, r := range listed {
		review := Review{
			ID: decimal(r.ID), By: r.User, Verdict: Approved, Body: r.Body, Time: r.Submitted,
			IsDismissed: r.State == "DISMISSED", Commit: git.ID(r.Commit),
		}
		if r.State == "CHANGES_REQUESTED" || h.wasRejection[r.ID] {
			review.Verdict = ChangesRequested
		}
		switch {
		case review.Commit == "":
			review.Doubt = noCommitDoubt
		case now.Target != p.Target || !h.retargeted.Before(review.Time):
			review.Doubt = "the pull request's target has changed since the review"
		case h.mayHaveMoved(review):
			review.Doubt = "a force push followed the review, and GitHub may have moved the review to the new commit"
		default:
			review.Doubt, err = g.dateDoubt(ctx, h, review)
		}
		if err != nil {
			return nil, err
		}
		reviews = append(reviews, review)
	}
	return sortReviews(reviews), nil
}

// dateDoubt catches a review that has moved with no force push in the timeline: its commit is younger than itself.
func (g *github) dateDoubt(ctx context.Context, h githubHistory, r Review) (string, error) {
	date, isPresent := h.committed[r.Commit]
	if !isPresent {
		commit, _, err := get[githubCommit](ctx, g.client, g.repo+"/git/commits/"+escapeID(r.Commit))
		if errors.Is(err, ErrNotFound) {
			return "GitHub no longer has the commit that was reviewed", nil
		}
		if err != nil {
			return "", err
		}
		date = commit.Committer.Date
	}
	if date.After(r.Time) {
		return "GitHub names a commit that is dated after the review", nil
	}
	return "", nil
}
