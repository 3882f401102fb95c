package git_test

import (
	"testing"

	"rein/internal/testenv"
)

func TestRealRefIsTheRefThatAnUpdateMoves(t *testing.T) {
	for name, setUp := range map[string]string{
		"files": "true", "links": "git config core.preferSymlinkRefs true", "reftable": "rm -rf .git; git init -q --ref-format=reftable",
	} {
		t.Run(name, func(t *testing.T) {
			f := testenv.NewRepo(t)
			if f.Sh("("+setUp+") 2>/dev/null || echo old") != "" {
				t.Skip("this git has no reftable")
			}
			save(f, "")
			f.Sh(`git worktree add -q ../linked; cd ../linked; link() { git symbolic-ref refs/$1 refs/$2; }
				link heads/a heads/b; link heads/b heads/main; link heads/dangling heads/none; link worktree/w heads/a
				link heads/x heads/y; link heads/y heads/x; git pack-refs --all`)
			r, runs := traced(t, f.In("../linked"))
			for ref, want := range map[string]string{
				"HEAD": "refs/heads/linked", "refs/heads/a": "refs/heads/main", "refs/heads/main": "refs/heads/main",
				"refs/heads/dangling": "refs/heads/none", "refs/heads/new": "refs/heads/new", "refs/worktree/w": "refs/heads/main",
				"refs/heads/main/below": "refs/heads/main/below", "refs/heads/x": "", "refs/../HEAD": "",
			} {
				if got, err := r.RealRef(ref); (err != nil) != (want == "") || (err == nil && got != want) {
					t.Errorf("%s: got %q, want %q: %v", ref, got, want, err)
				}
			}
			if name != "reftable" && runs("symbolic-ref") > 0 {
				t.Error("it ran git")
			}
		})
	}
}
