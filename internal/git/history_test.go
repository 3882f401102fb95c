package git_test

import (
	"testing"

	"rein/internal/testenv"
)

func TestCommitsSinceLooksPastAnEarlyDate(t *testing.T) {
	f := testenv.NewRepo(t)
	f.Sh(`for n in 1 3 4 2 5; do GIT_COMMITTER_DATE="@${n}00 +0000" git commit -q --allow-empty -m $n; done`)
	r := f.Open()
	for since, want := range map[int64]string{-1: "13425", 0: "13425", 300: "345", 301: "45", 501: "", 1 << 40: ""} {
		got := ""
		for _, c := range must(r.CommitsSince(resolve(f, "main"), since)) {
			got += c.Subject
		}
		if got != want {
			t.Errorf("since %d: got %q, want %q", since, got, want)
		}
	}
}
