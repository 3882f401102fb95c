package api_test

import (
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"rein/gate/forge/api"
	"rein/internal/git"
	"rein/internal/testenv"
	"rein/internal/testenv/forge"
)

// people is what users do on a forge's pages. The fake and a real Gitea both provide it.
type people interface {
	Token(user string) string
	Rename(from, to string) error
	Open(forge.Proposal) (int, error)
	Retarget(number int, branch string) error
	Merge(number int, button, by string) error
	ClosePull(number int) error
	Approve(number int, by, body string) error
	Reject(number int, by, body string) error
	Dismiss(number int, reviewer string) error
	Comment(number int, by string, line forge.Line, body string) error
	SetStatus(revision string, status forge.Status) error
	// Wait lets time pass, and with it whatever the forge does in the background.
	Wait(time.Duration) error
}

// A stage is a forge that serves ann/shop, and Ann's clone of that. Dan has a fork.
type stage struct {
	*testing.T
	people
	kind      api.Kind
	url       string
	clone     testenv.Folder
	fork      string
	awaitPush func(number int, head git.ID)
	fake      *forge.Server // nil for a real one
}

var kinds = []api.Kind{api.Gitea, api.GitHub, api.GitLab}

const firstCommit = `seq 40 >a.txt; git add .; git commit -qm Start; git push -q origin main main:release`

func fakeStage(t *testing.T, kind api.Kind) *stage {
	clone := testenv.NewRepo(t)
	clone.Sh("git init -q --bare ../server.git; git init -q --bare ../fork.git; git remote add origin ../server.git; " + firstCommit)
	server, err := forge.Start(forge.Kind(kind), filepath.Join(clone.Dir, "../server.git"), clone.Env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return &stage{t, server, kind, server.URL, clone, filepath.Join(clone.Dir, "../fork.git"), func(int, git.ID) {}, server}
}

func variables(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

// as returns a user's view of the forge. Only the remote's address says where that is, and nothing says what it is.
func (s *stage) as(user string) api.Forge {
	remotes := []api.Remote{{Name: "origin", Address: s.url + "/ann/shop.git"}}
	f, _, err := api.Find(remotes, api.Settings{}, variables(api.TokenVariable, s.Token(user)))
	s.do(err)
	return f
}

func (s *stage) do(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// must returns the value of a call that cannot fail in a sound test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// propose opens Ann's pull request, which changes line 20 of a file.
func (s *stage) propose(branch string) (int, git.ID) {
	s.Helper()
	s.clone.Sh("git fetch -q; git switch -qc " + branch + " origin/main; sed -i.old '20s/$/ " + branch + "/' a.txt; " +
		"git commit -qam " + branch + "; git push -q origin HEAD")
	return must(s.Open(forge.Proposal{Author: "ann", Source: branch})), s.head()
}

func (s *stage) head() git.ID { return git.ID(s.clone.Git("rev-parse", "HEAD")) }

// push adds a commit to the pull request that was last proposed, or with --amend replaces one.
func (s *stage) push(number int, options string) git.ID {
	s.Helper()
	s.clone.Sh("echo more >>a.txt; git commit -qam More " + options + "; git push -qf origin HEAD")
	head := s.head()
	s.awaitPush(number, head)
	s.do(s.Wait(0))
	return head
}

// A seen is what a test compares of a review. It has no Commit where there is a doubt.
type seen struct {
	By          string
	Verdict     api.Verdict
	Commit      git.ID
	IsDismissed bool
}

func (s *stage) pull(number int) api.Pull { return must(s.as("ann").Pull(s.Context(), number)) }

func (s *stage) expectReviews(number int, want ...seen) []api.Review {
	s.Helper()
	reviews := must(s.as("ann").Reviews(s.Context(), s.pull(number)))
	var got []seen
	for _, r := range reviews {
		if r.Doubt != "" {
			r.Commit = ""
		}
		got = append(got, seen{r.By.Login, r.Verdict, r.Commit, r.IsDismissed})
	}
	if !reflect.DeepEqual(got, want) {
		s.Fatalf("reviews:\n got %+v\nwant %+v\nfrom %+v", got, want, reviews)
	}
	return reviews
}
