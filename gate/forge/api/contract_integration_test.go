//go:build integration

package api_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"rein/gate/forge/api"
	"rein/internal/git"
	"rein/internal/testenv"
	"rein/internal/testenv/forge"
	"rein/internal/testenv/gitea"
)

func TestIntegrationContract(t *testing.T) {
	g := realGitea{gitea.Start(t, "ann", "bob", "cat", "dan", "eve")}
	g.Call("ann", "POST", "/user/repos", `{"name": "shop", "default_branch": "main"}`)
	clone := testenv.NewRepo(t)
	clone.Sh("git remote add origin " + g.Remote("ann", "ann/shop") + "; " + firstCommit)
	g.Await("the first push", func() bool { return strings.Contains(g.Call("ann", "GET", shop, ""), `"empty":false`) })
	g.Call("dan", "POST", shop+"/forks", "{}")
	s := &stage{t, g, api.Gitea, g.URL, clone, g.Remote("dan", "dan/shop"), g.awaitPush, nil}
	runContract(s)

	// A review that is begun for one branch and finished for another is in doubt.
	n, _ := s.propose("unfinished")
	begun := `{"event": "PENDING", "body": "Soon", "comments": [{"path": "a.txt", "new_position": 20, "body": "Why?"}]}`
	g.Call("bob", "POST", pullPath(n)+"/reviews", begun)
	s.do(s.Wait(time.Second))
	s.do(s.Retarget(n, "release"))
	s.do(s.Wait(time.Second))
	s.expectReviews(n)
	s.do(s.Approve(n, "bob", ""))
	s.expectReviews(n, seen{"bob", api.Approved, "", false})
}

const shop = "/repos/ann/shop"

// realGitea does through Gitea's API what people do on its pages.
type realGitea struct{ *gitea.Server }

func (g realGitea) send(user, method, path, body string) error {
	_, err := g.Try(user, method, path, body)
	return err
}

func pullPath(number int) string { return fmt.Sprint(shop, "/pulls/", number) }

func (g realGitea) awaitPush(number int, head git.ID) {
	timeline := fmt.Sprint(shop, "/issues/", number, "/timeline")
	g.Await("the push", func() bool { return strings.Contains(g.Call("ann", "GET", timeline, ""), string(head)) })
}

func (g realGitea) Rename(from, to string) error {
	return g.send(gitea.Admin, "POST", "/admin/users/"+from+"/rename", fmt.Sprintf(`{"new_username": %q}`, to))
}

func (g realGitea) Open(p forge.Proposal) (int, error) {
	head := p.Source
	if p.Fork != "" {
		head = p.Author + ":" + head
	}
	var answer string
	proposal := fmt.Sprintf(`{"base": "main", "head": %q, "title": %q}`, head, cmp.Or(p.Title, head))
	g.Await("the branch", func() bool {
		answer, _ = g.Try(p.Author, "POST", shop+"/pulls", proposal)
		return answer != ""
	})
	var opened struct{ Number int }
	err := json.Unmarshal([]byte(answer), &opened)
	return opened.Number, err
}

func (g realGitea) Retarget(number int, branch string) error {
	return g.send("ann", "PATCH", pullPath(number), fmt.Sprintf(`{"base": %q}`, branch))
}

func (g realGitea) Merge(number int, button, by string) error {
	g.Await("the merge", func() bool {
		return g.send(by, "POST", pullPath(number)+"/merge", fmt.Sprintf(`{"Do": %q}`, button)) == nil
	})
	return nil
}

func (g realGitea) ClosePull(number int) error {
	return g.send("ann", "PATCH", pullPath(number), `{"state": "closed"}`)
}

func (g realGitea) Approve(number int, by, body string) error {
	return g.send(by, "POST", pullPath(number)+"/reviews", fmt.Sprintf(`{"event": "APPROVED", "body": %q}`, body))
}

func (g realGitea) Reject(number int, by, body string) error {
	return g.send(by, "POST", pullPath(number)+"/reviews", fmt.Sprintf(`{"event": "REQUEST_CHANGES", "body": %q}`, body))
}

func (g realGitea) Dismiss(number int, reviewer string) error {
	var reviews []struct {
		ID    int
		State string
		User  api.Account
	}
	if err := json.Unmarshal([]byte(g.Call("ann", "GET", pullPath(number)+"/reviews", "")), &reviews); err != nil {
		return err
	}
	var id int
	for _, r := range reviews {
		if r.User.Login == reviewer && r.State != "COMMENT" {
			id = r.ID
		}
	}
	return g.send("ann", "POST", fmt.Sprint(pullPath(number), "/reviews/", id, "/dismissals"), `{"message": "No"}`)
}

func (g realGitea) Comment(number int, by string, line forge.Line, body string) error {
	side := "new_position"
	if line.IsRemoved {
		side = "old_position"
	}
	review := fmt.Sprintf(`{"event": "COMMENT", "comments": [{"path": %q, %q: %d, "body": %q}]}`, line.Path, side, line.Number, body)
	return g.send(by, "POST", pullPath(number)+"/reviews", review)
}

// SetStatus gives a job's result the name that Gitea's own runner would.
func (g realGitea) SetStatus(revision string, s forge.Status) error {
	return g.send("ann", "POST", shop+"/statuses/"+revision, fmt.Sprintf(`{"context": "CI / %s (push)", "state": %q}`, s.Name, s.State))
}

// Wait sleeps no longer than a listing takes to settle.
func (g realGitea) Wait(d time.Duration) error {
	time.Sleep(min(d, 5200*time.Millisecond))
	return nil
}
