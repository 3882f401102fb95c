package api

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"rein/internal/git"
)

const (
	// nearTie is how close a push or a change of target may come to a review before their order is in doubt.
	nearTie = 10 * time.Second
	// noteDelay is how much later than an approval its note may be, which a background job writes.
	noteDelay = time.Minute
)

// The notes that GitLab itself writes for a verdict. It does not translate them.
const (
	approvedNote   = "approved this merge request"
	unapprovedNote = "unapproved this merge request"
	changesNote    = "requested changes"
)

// A gitlabVersion is the diff that a merge request showed from some time on.
type gitlabVersion struct {
	ID      int64
	Head    commitID  `json:"head_commit_sha"`
	Base    commitID  `json:"base_commit_sha"`
	Start   commitID  `json:"start_commit_sha"` // the target's tip
	Created time.Time `json:"created_at"`
}

type gitlabApproval struct {
	User gitlabUser
	Time time.Time `json:"approved_at"` // older servers leave it out
}

// A gitlabHistory holds what must be joined by time, since a verdict on GitLab names no commit. Each list is oldest first.
type gitlabHistory struct {
	approvals []gitlabApproval // those that stand
	notes     []gitlabNote     // GitLab's own
	versions  []gitlabVersion
}

func (g *gitlab) Reviews(ctx context.Context, p Pull) ([]Review, error) {
	// Each list is read before the one that explains it.
	standing, _, err := get[struct {
		By []gitlabApproval `json:"approved_by"`
	}](ctx, g.client, g.pullPath(p.Number)+"/approvals")
	if err != nil {
		return nil, err
	}
	notes, err := list[gitlabNote](ctx, g.client, g.pullPath(p.Number)+"/notes?order_by=created_at&sort=asc")
	if err != nil {
		return nil, err
	}
	h := gitlabHistory{approvals: standing.By, notes: slices.DeleteFunc(notes, func(n gitlabNote) bool { return !n.System })}
	verdicts := h.verdicts()
	if len(verdicts) == 0 {
		return nil, nil
	}
	h.versions, err = g.versions(ctx, p)
	if err != nil {
		return nil, err
	}
	var reviews []Review
	changes := h.retargets()
	for _, v := range verdicts {
		version, doubt := h.versionDuring(v.given)
		v.Commit, v.Base = git.ID(version.Head), git.ID(cmp.Or(version.Start, version.Base))
		v.Doubt = cmp.Or(v.Doubt, targetDoubt(p.Target, changes, v.given), doubt)
		reviews = append(reviews, v.Review)
	}
	return sortReviews(reviews), nil
}

func (g *gitlab) versions(ctx context.Context, p Pull) ([]gitlabVersion, error) {
	versions, err := list[gitlabVersion](ctx, g.client, g.pullPath(p.Number)+"/versions")
	slices.SortFunc(versions, func(a, b gitlabVersion) int { return cmp.Compare(a.ID, b.ID) })
	return versions, err
}

// A gitlabVerdict is a review that has yet to be given its commit.
type gitlabVerdict struct {
	Review
	given span // when it may have been given
}

func (h gitlabHistory) verdicts() (verdicts []*gitlabVerdict) {
	latest := map[int64]*gitlabVerdict{} // by account
	for _, n := range h.notes {
		v := &gitlabVerdict{Review{ID: decimal(n.ID), By: Account(n.Author), Time: n.Created}, span{n.Created, n.Created}.widen(nearTie)}
		switch n.Body {
		case approvedNote:
			// It is taken for withdrawn until it is found among those that stand, since a push may remove it with no note.
			v.Verdict, v.IsDismissed, v.given.from = Approved, true, n.Created.Add(-noteDelay)
		case changesNote:
			// Only the same person's next verdict ends it. The author can reset a reviewer's state, by asking again.
			v.Verdict = ChangesRequested
		default:
			continue
		}
		if earlier := latest[v.By.ID]; earlier != nil {
			earlier.IsDismissed = true
		}
		latest[v.By.ID], verdicts = v, append(verdicts, v)
	}
	for _, a := range h.approvals {
		v := latest[a.User.ID]
		switch {
		case v != nil && v.Verdict == ChangesRequested && !a.Time.After(v.Time):
		case v == nil || v.Verdict != Approved || v.Time.Before(a.Time.Add(-time.Second)) || h.isUnapproved(v.Review):
			unnoted := Review{ID: "approval-" + decimal(a.User.ID), By: Account(a.User), Verdict: Approved, Time: a.Time}
			unnoted.Doubt = "GitLab has not yet noted the approval in the merge request's history"
			verdicts = append(verdicts, &gitlabVerdict{unnoted, span{a.Time, a.Time}})
		case a.Time.IsZero():
			v.IsDismissed = false
		default:
			v.IsDismissed, v.given = false, span{a.Time, a.Time}.widen(nearTie)
		}
	}
	return verdicts
}

func (h gitlabHistory) isUnapproved(r Review) bool {
	return slices.ContainsFunc(h.notes, func(n gitlabNote) bool {
		return n.Body == unapprovedNote && n.Author.ID == r.By.ID && n.Created.After(r.Time)
	})
}

// versionDuring returns the version that was shown when a span began, and a doubt unless its head was shown throughout.
func (h gitlabHistory) versionDuring(s span) (shown gitlabVersion, doubt string) {
	for i, v := range h.versions {
		switch {
		case v.Created.After(s.to):
		case i == 0 || v.Created.Before(s.from):
			shown = v
		case v.Head != shown.Head:
			return shown, "a push came at almost the same time as the review, and GitLab does not say which commit was reviewed"
		}
	}
	if shown.Head == "" {
		return shown, noCommitDoubt
	}
	return shown, ""
}

// retargets reads the notes on a change of target. Branch names hold no space, so none can imitate the words between them.
func (h gitlabHistory) retargets() (changes []retarget) {
	forms := []struct{ start, middle, end string }{
		{"changed target branch from `", "` to `", "`"},
		{"deleted the `", "` branch. This merge request now targets the `", "` branch"},
	}
	for _, n := range h.notes {
		change, isChange := retarget{time: n.Created}, false
		for _, form := range forms {
			rest, hasStart := strings.CutPrefix(n.Body, form.start)
			if from, to, ok := strings.Cut(rest, form.middle); hasStart && ok {
				change.from, change.to, isChange = from, strings.TrimSuffix(to, form.end), true
			}
		}
		// A change that is worded some other way names no branch, and so matches no target.
		if isChange || strings.HasPrefix(n.Body, "changed target branch") || strings.HasPrefix(n.Body, "changed automatically target") {
			changes = append(changes, change)
		}
	}
	return changes
}
