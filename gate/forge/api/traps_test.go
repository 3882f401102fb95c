package api_test

import (
	"testing"

	"rein/gate/forge/api"
	"rein/internal/testenv/forge"
)

func TestGitHubApprovalThatMoved(t *testing.T) {
	s := fakeStage(t, api.GitHub)
	n, _ := s.propose("topic")
	s.do(s.Approve(n, "bob", ""))
	s.push(n, "--amend")
	s.do(s.fake.Drift(n))
	doubted := seen{"bob", api.Approved, "", false}
	s.expectReviews(n, doubted)

	// It stays in doubt once the commit that it moved to is no longer the head, and once that is gone.
	s.push(n, "")
	s.expectReviews(n, doubted)
	s.do(s.fake.Drift(n))
	s.push(n, "--amend")
	s.expectReviews(n, doubted)
}

func TestGitHubApprovalOfALaterCommit(t *testing.T) {
	s := fakeStage(t, api.GitHub)
	n, _ := s.propose("topic")
	s.do(s.Approve(n, "bob", ""))
	s.clone.Env = append(s.clone.Env, "GIT_COMMITTER_DATE=2099-01-01T00:00:00Z")
	s.push(n, "")
	s.do(s.fake.Drift(n))
	s.expectReviews(n, seen{"bob", api.Approved, "", false})
}

func TestGitHubDismissedRejection(t *testing.T) {
	s := fakeStage(t, api.GitHub)
	n, head := s.propose("topic")
	s.do(s.Reject(n, "bob", "No"))
	s.do(s.Dismiss(n, "bob"))
	s.expectReviews(n, seen{"bob", api.ChangesRequested, head, true})
}

func TestGitLabNearTie(t *testing.T) {
	s := fakeStage(t, api.GitLab)
	n, _ := s.propose("topic")
	s.do(s.Approve(n, "bob", ""))
	s.do(s.fake.Hurry())
	head := s.push(n, "")
	s.do(s.fake.Hurry())
	s.do(s.Approve(n, "cat", ""))
	s.do(s.Approve(n, "dan", ""))
	s.expectReviews(n, seen{"bob", api.Approved, "", false}, seen{"cat", api.Approved, "", false}, seen{"dan", api.Approved, head, false})
}

func TestResolvedThreads(t *testing.T) {
	for _, kind := range kinds {
		s := fakeStage(t, kind)
		n, _ := s.propose("topic")
		for _, number := range []int{20, 21, 20} {
			s.do(s.Comment(n, "bob", forge.Line{Path: "a.txt", Number: number}, "Why?"))
		}
		s.do(s.fake.Resolve(n, forge.Line{Path: "a.txt", Number: 20}))
		var resolved []bool
		for _, c := range must(s.as("ann").Comments(t.Context(), s.pull(n))) {
			resolved = append(resolved, c.IsResolved)
		}
		same(t, string(kind), resolved, []bool{true, false, true})
	}
}
