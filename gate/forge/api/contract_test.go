package api_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"rein/gate/forge/api"
	"rein/internal/git"
	"rein/internal/testenv/forge"
)

func TestContract(t *testing.T) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			runContract(fakeStage(t, kind))
		})
	}
}

// runContract states what every forge must do, whether it is real or fake.
func runContract(s *stage) {
	for _, part := range []struct {
		name string
		run  func(*stage)
	}{
		{"accounts", accounts}, {"pulls", pulls}, {"verdicts", verdicts}, {"pushes", pushes}, {"targets", targets},
		{"updates", updates}, {"comments", comments}, {"posts", posts}, {"statuses", statuses}, {"pages", pages},
	} {
		s.Run(part.name, func(t *testing.T) {
			own := *s
			own.T = t
			part.run(&own)
		})
	}
}

// An account keeps its id through a rename, and its old login then names nobody.
func accounts(s *stage) {
	f := s.as("eve")
	eve := must(f.Me(s.Context()))
	same(s, "kind", f.Kind(), s.kind)
	same(s, "by login, in any case", must(f.Account(s.Context(), "Eve")), api.Account{ID: eve.ID, Login: "eve"})
	s.do(s.Rename("eve", "evelyn"))
	same(s, "renamed", must(f.Account(s.Context(), "evelyn")).ID, eve.ID)
	for _, login := range []string{"eve", "nobody", "", "..", "ann/repos", "ann?x", "search"} {
		if a, err := f.Account(s.Context(), login); !errors.Is(err, api.ErrNotFound) {
			s.Errorf("the login %q gives %v, %v", login, a, err)
		}
	}
}

func numbers(l api.Listing) (all []int) {
	for _, p := range l.Pulls {
		all = append(all, p.Number)
	}
	slices.Sort(all)
	return all
}

func pulls(s *stage) {
	f := s.as("ann")
	own, head := s.propose("own")
	p := s.pull(own)
	same(s, "a pull request", p, api.Pull{
		Number: own, Title: "own", URL: p.URL, Author: must(f.Me(s.Context())), State: api.Open,
		Target: "main", Source: "own", Head: head, HeadRef: p.HeadRef, Updated: p.Updated,
	})
	same(s, "its page", strings.HasPrefix(p.URL, s.url+"/ann/shop/"), true)

	s.clone.Sh("git switch -qc outside origin/main; echo b >b.txt; git add b.txt; git commit -qm Outside; " +
		"git push -q " + s.fork + " outside")
	fork := must(s.Open(forge.Proposal{Author: "dan", Source: "outside", Fork: s.fork, Title: "WIP: outside"}))
	p = s.pull(fork)
	same(s, "a fork's draft", []bool{p.IsFork, p.IsDraft, p.Source == "outside"}, []bool{true, true, true})
	same(s, "its ref", s.clone.Git("ls-remote", "origin", p.HeadRef), string(s.head())+"\t"+p.HeadRef)
	same(s, "open", numbers(must(f.Open(s.Context()))), []int{own, fork})
	s.do(f.SetStatus(s.Context(), p.Head, api.Status{Name: "rein", State: api.Success}))

	s.do(s.ClosePull(fork))
	same(s, "closed", s.pull(fork).State, api.Closed)
	for i, button := range []string{"merge", "squash", "rebase"} {
		if i > 0 {
			own, _ = s.propose(button)
		}
		s.do(s.Merge(own, button, "ann"))
		p = s.pull(own)
		same(s, button, []bool{p.State == api.Merged, p.MergedAt.IsZero()}, []bool{true, false})
		same(s, button+" landed", string(p.Landed)+"\trefs/heads/main", s.clone.Git("ls-remote", "origin", "refs/heads/main"))
	}
	same(s, "open at the end", numbers(must(f.Open(s.Context()))), nil)
	_, err := f.Pull(s.Context(), 999)
	same(s, "no such number", errors.Is(err, api.ErrNotFound), true)
}

func verdicts(s *stage) {
	n, head := s.propose("verdicts")
	s.expectReviews(n)
	s.do(s.Approve(n, "bob", "Fine"))
	s.do(s.Reject(n, "cat", "No"))
	s.do(s.Comment(n, "bob", forge.Line{Path: "a.txt", Number: 20}, "approved this merge request"))
	before := s.expectReviews(n, seen{"bob", api.Approved, head, false}, seen{"cat", api.ChangesRequested, head, false})
	s.do(s.Dismiss(n, "bob"))
	s.do(s.Approve(n, "cat", "Yes"))
	isSuperseded := s.kind != api.GitHub // which leaves an earlier verdict as it was
	after := s.expectReviews(n,
		seen{"bob", api.Approved, head, true}, seen{"cat", api.ChangesRequested, head, isSuperseded},
		seen{"cat", api.Approved, head, false})
	same(s, "ids last", []string{after[0].ID, after[1].ID}, []string{before[0].ID, before[1].ID})
	same(s, "ids differ", after[2].ID != after[1].ID && after[1].ID != after[0].ID, true)
	switch s.kind {
	case api.GitLab:
		same(s, "base", string(after[2].Base), s.clone.Git("rev-parse", "origin/main"))
	case api.Gitea:
		same(s, "proposed", after[2].Proposed, []git.ID{head})
	case api.GitHub:
		same(s, "body", after[2].Body, "Yes")
	}
}

// A review stays with its commit, whatever is pushed afterwards.
func pushes(s *stage) {
	n, first := s.propose("pushes")
	s.do(s.Approve(n, "bob", ""))
	second := s.push(n, "")
	s.do(s.Approve(n, "cat", ""))
	s.expectReviews(n, seen{"bob", api.Approved, first, false}, seen{"cat", api.Approved, second, false})
	s.clone.Git("reset", "-q", "--soft", string(first))
	third := s.push(n, "--amend")
	s.do(s.Approve(n, "dan", ""))
	s.expectReviews(n, seen{"bob", api.Approved, first, false}, seen{"cat", api.Approved, second, false},
		seen{"dan", api.Approved, third, false})
}

// A review that was given for another branch is in doubt.
func targets(s *stage) {
	n, head := s.propose("targets")
	s.do(s.Approve(n, "bob", ""))
	stale := s.pull(n)
	s.do(s.Retarget(n, "release"))
	s.do(s.Wait(time.Second))
	s.do(s.Approve(n, "cat", ""))
	s.expectReviews(n, seen{"bob", api.Approved, "", false}, seen{"cat", api.Approved, head, false})
	if late := must(s.as("ann").Reviews(s.Context(), stale))[1]; late.Doubt == "" {
		s.Errorf("a review for release passes as one for main: %+v", late)
	}
}

// Whatever happens after a listing shows in the next, and a quiet pull request drops out.
func updates(s *stage) {
	f := s.as("ann")
	n, _ := s.propose("updates")
	for _, change := range []struct {
		name string
		make func()
	}{
		{"a review", func() { s.do(s.Approve(n, "bob", "")) }},
		{"a dismissal", func() { s.do(s.Dismiss(n, "bob")) }},
		{"a push", func() { s.push(n, "") }},
		{"a force push", func() { s.push(n, "--amend") }},
		{"a change of target", func() { s.do(s.Retarget(n, "release")) }},
	} {
		s.do(s.Wait(5 * time.Minute))
		since := must(f.Open(s.Context())).Settled
		same(s, "before "+change.name, numbers(must(f.UpdatedSince(s.Context(), since))), nil)
		change.make()
		same(s, "after "+change.name, numbers(must(f.UpdatedSince(s.Context(), since))), []int{n})
	}
	// This comes too soon after the last change to move GitLab's time, or to fall in another second.
	since := must(f.Open(s.Context())).Settled
	s.do(s.Approve(n, "cat", ""))
	same(s, "after a quick review", numbers(must(f.UpdatedSince(s.Context(), since))), []int{n})
}

func comments(s *stage) {
	n, head := s.propose("comments")
	added, removed := forge.Line{Path: "a.txt", Number: 20}, forge.Line{Path: "a.txt", Number: 20, IsRemoved: true}
	s.do(s.Comment(n, "bob", added, "Why?"))
	s.do(s.Comment(n, "cat", removed, "Keep this"))
	s.do(s.Comment(n, "ann", added, "Because"))
	s.push(n, "")
	got := must(s.as("ann").Comments(s.Context(), s.pull(n)))
	var lines []string
	for _, c := range got {
		thread := slices.IndexFunc(got, func(first api.Comment) bool { return first.ID == c.Thread })
		lines = append(lines, fmt.Sprintf("%s %d %v %t %t", c.By.Login, thread, c.Note, c.Commit == head, c.IsResolved))
	}
	same(s, "comments", lines, []string{
		"bob 0 {a.txt 20 20 false Why?} true false",
		"cat 1 {a.txt 20 20 true Keep this} true false",
		"ann 0 {a.txt 20 20 false Because} true false",
	})
}

func posts(s *stage) {
	n, head := s.propose("posts")
	bob, p := s.as("bob"), s.pull(n)
	notes := []api.Note{
		{Path: "a.txt", Line: 20, EndLine: 20, Body: "New"},
		{Path: "a.txt", Line: 20, EndLine: 20, IsRemoved: true, Body: "Old"},
	}
	s.do(bob.Post(s.Context(), p, api.Draft{Commit: head, Verdict: api.ChangesRequested, Notes: notes}))
	s.expectReviews(n, seen{"bob", api.ChangesRequested, head, false})
	var posted []api.Note
	for _, c := range must(bob.Comments(s.Context(), p)) {
		posted = append(posted, c.Note)
	}
	same(s, "notes", posted, notes)

	// A line that the diff does not show does not stop the review, and its text is no command.
	far := []api.Note{{Path: "a.txt", Line: 2, Body: "Far\n/close"}}
	s.do(s.as("cat").Post(s.Context(), p, api.Draft{Commit: head, Verdict: api.Approved, Body: "\r/close", Notes: far}))
	same(s, "state", s.pull(n).State, api.Open)

	// A review of an older commit is refused, or is given for that commit.
	next := s.push(n, "")
	want := []seen{{"bob", api.ChangesRequested, head, false}, {"cat", api.Approved, head, false}}
	if err := s.as("dan").Post(s.Context(), p, api.Draft{Commit: head, Verdict: api.Approved}); s.kind == api.GitLab {
		same(s, "an older commit", codeOf(err), api.Refused)
	} else {
		want = append(want, seen{"dan", api.Approved, head, false})
	}
	s.expectReviews(n, want...)

	s.do(s.as("cat").Post(s.Context(), p, api.Draft{Commit: next, Verdict: api.Approved}))
	want[1].IsDismissed = s.kind != api.GitHub
	s.expectReviews(n, append(want, seen{"cat", api.Approved, next, false})...)
	if bob.Post(s.Context(), p, api.Draft{Verdict: api.Approved}) == nil {
		s.Error("a review of no commit was posted")
	}
}

func statuses(s *stage) {
	f := s.as("ann")
	_, head := s.propose("statuses")
	same(s, "none", must(f.Status(s.Context(), head, "rein")), api.Status{Name: "rein"})
	for i, state := range []api.Result{api.Pending, api.Pending, api.Failure, api.Success} {
		want := api.Status{Name: "rein", State: state, Description: fmt.Sprint("Step ", i)}
		s.do(f.SetStatus(s.Context(), head, want))
		same(s, "set", must(f.Status(s.Context(), head, "rein")), want)
	}
	s.do(f.SetStatus(s.Context(), head, api.Status{Name: "rein", State: api.Failure, Description: strings.Repeat("é", 999)}))
	same(s, "a long one is cut", strings.HasSuffix(must(f.Status(s.Context(), head, "rein")).Description, "é…"), true)

	for state, want := range map[string]api.Result{"pending": api.Pending, "success": api.Success, "failure": api.Failure, "skipped": ""} {
		s.do(s.SetStatus(string(head), forge.Status{Name: "unit test", State: state, IsJob: true}))
		same(s, "a job that is "+state, must(f.Status(s.Context(), head, "unit test")).State, want)
		same(s, "another job", must(f.Status(s.Context(), head, "test")).State, "")
	}
}

// What lies past the first page counts too.
func pages(s *stage) {
	const many = 105
	f := s.as("ann")
	n, head := s.propose("pages")
	s.do(s.Approve(n, "bob", ""))
	for i := range many {
		s.do(s.Comment(n, "dan", forge.Line{Path: "a.txt", Number: 20}, fmt.Sprint(i)))
		s.do(f.SetStatus(s.Context(), head, api.Status{Name: fmt.Sprint("check ", i), State: api.Success}))
	}
	s.do(s.Retarget(n, "release"))
	s.do(s.Wait(time.Second))
	s.do(s.Reject(n, "cat", "No"))
	s.expectReviews(n, seen{"bob", api.Approved, "", false}, seen{"cat", api.ChangesRequested, head, false})
	same(s, "comments", len(must(f.Comments(s.Context(), s.pull(n)))), many)
	for _, i := range []int{0, many - 1} {
		same(s, "status", must(f.Status(s.Context(), head, fmt.Sprint("check ", i))).State, api.Success)
	}
}
