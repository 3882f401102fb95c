package e2e

import (
	"strings"
	"testing"
)

func TestReviewPageSignsThePullRequestThatItShowed(t *testing.T) {
	w := newWorkplace(t)
	const propose = `git commit -qam fork --no-verify; git -C ../server.git fetch -q "$PWD" +HEAD:refs/pull/7/head`
	w.Sh(`git switch -qc fork; ` + propose)
	shown := strings.TrimSpace(w.Git("rev-parse", "HEAD^{tree}"))
	s := serveReview(t, w.Folder, "--pr", "7", "--wait")
	version := s.ask("view", "{}").Version

	w.Sh(`echo more >>file; ` + propose)
	if answer := s.approve(version); !answer.Signed {
		t.Fatalf("it did not sign: %+v", answer)
	}
	s.ends(1, "Approved by", "The change has moved on since")
	if records := w.In("../server.git").Git("grep", "-h", "", "refs/notes/rein/reviews"); !strings.Contains(records, shown) {
		t.Errorf("the remote has no record of %s:\n%s", shown, records)
	}
}
