package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"rein/internal/git"
)

type giteaReview struct {
	ID        int64
	User      Account
	State     string
	Body      string
	Commit    commitID `json:"commit_id"`
	Dismissed bool
	Comments  int `json:"comments_count"`
	// Begun is the time of its first comment on a line, if it has any, whatever the field's name says.
	Begun time.Time `json:"submitted_at"`
}

func (r giteaReview) verdict() Verdict {
	switch r.State {
	case "APPROVED":
		return Approved
	case "REQUEST_CHANGES":
		return ChangesRequested
	}
	return ""
}

type giteaEvent struct {
	ID       int64
	Type     string
	Body     string
	Created  time.Time `json:"created_at"`
	OldRef   string    `json:"old_ref"`
	NewRef   string    `json:"new_ref"`
	ReviewID int64     `json:"review_id"`
}

func (g *gitea) Reviews(ctx context.Context, p Pull) ([]Review, error) {
	listed, err := list[giteaReview](ctx, g.client, g.pullPath(p.Number)+"/reviews")
	listed = slices.DeleteFunc(listed, func(r giteaReview) bool { return r.verdict() == "" })
	if len(listed) == 0 || err != nil {
		return nil, err
	}
	// The timeline is read second, so that it holds all that came before any of the reviews.
	events, err := g.timeline(ctx, p)
	if err != nil {
		return nil, err
	}
	var changes []retarget
	submitted := map[int64]int{} // each review's place among the events
	for i, e := range events {
		switch e.Type {
		case "change_target_branch":
			changes = append(changes, retarget{e.Created, e.OldRef, e.NewRef})
		case "review":
			submitted[e.ReviewID] = i
		}
	}
	slices.SortStableFunc(listed, func(a, b giteaReview) int { return cmp.Compare(submitted[a.ID], submitted[b.ID]) })
	var reviews []Review
	for _, r := range listed {
		review := Review{
			ID: decimal(r.ID), By: r.User, Verdict: r.verdict(), Body: r.Body, Time: r.Begun,
			IsDismissed: r.Dismissed, Commit: git.ID(r.Commit),
		}
		i, isInTimeline := submitted[r.ID]
		switch {
		case review.Commit == "":
			review.Doubt = noCommitDoubt
		case !isInTimeline:
			review.Doubt = "the review is missing from the pull request's timeline"
		default:
			review.Time, review.Proposed = events[i].Created, giteaProposed(events[:i], review.Commit)
			review.Doubt = targetDoubt(p.Target, changes, span{r.Begun, review.Time})
		}
		reviews = append(reviews, review)
	}
	return sortReviews(reviews), nil
}

// timeline returns a pull request's events, oldest first. Gitea drops some events from a page after it has
// cut it, and gives no total, so not even an empty page marks the end. Asked for no page, it sends them all.
// The later pages are for a server that sends only the first.
func (g *gitea) timeline(ctx context.Context, p Pull) ([]giteaEvent, error) {
	var events []giteaEvent
	seen := map[int64]bool{}
	path := fmt.Sprint(g.repo, "/issues/", p.Number, "/timeline?limit=", giteaPageSize)
	for number, query := 1, ""; number <= maxPages; number, query = number+1, fmt.Sprint("&page=", number+1) {
		page, _, err := get[[]giteaEvent](ctx, g.client, path+query)
		page = slices.DeleteFunc(page, func(e giteaEvent) bool { return seen[e.ID] })
		if len(page) == 0 || err != nil {
			return events, err
		}
		for _, e := range page {
			seen[e.ID] = true
		}
		events = append(events, page...)
	}
	return nil, g.tooLong()
}

// giteaProposed lists the commits that the events announce, if the reviewed one is among them.
// A force push wipes the earlier announcements.
func giteaProposed(events []giteaEvent, reviewed git.ID) (commits []git.ID) {
	for _, e := range events {
		var push struct {
			IsForce bool       `json:"is_force_push"`
			Commits []commitID `json:"commit_ids"`
		}
		if e.Type != "pull_push" || json.Unmarshal([]byte(e.Body), &push) != nil || push.IsForce {
			continue
		}
		for _, id := range push.Commits {
			if id != "" {
				commits = append(commits, git.ID(id))
			}
		}
	}
	if !slices.Contains(commits, reviewed) {
		return nil
	}
	return commits
}
