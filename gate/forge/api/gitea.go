package api

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"rein/internal/git"
)

// gitea is a repository on Gitea or Forgejo.
type gitea struct {
	*client
	pullList[giteaPull]
	repo string // its path in the API
}

func newGitea(c *client, repo string) *gitea {
	// An event takes its time, in whole seconds, a moment before it is stored.
	const lag = 3 * time.Second
	pulls := pullList[giteaPull]{api: c, path: repo + "/pulls", order: "sort=recentupdate", open: "open", lag: lag}
	return &gitea{c, pulls, repo}
}

type giteaPull struct {
	Number     int
	Title      string
	URL        link `json:"html_url"`
	User       Account
	State      string
	Draft      bool
	Merged     bool
	Base, Head struct {
		Label  string // the branch; "ref" stops naming it once it is deleted
		SHA    commitID
		RepoID int64 `json:"repo_id"`
	}
	Updated  time.Time `json:"updated_at"`
	MergedAt time.Time `json:"merged_at"`
	Landed   commitID  `json:"merge_commit_sha"`
}

func (g giteaPull) pull() Pull {
	p := Pull{
		Number: g.Number, Title: g.Title, URL: string(g.URL), Author: g.User, State: Closed, IsDraft: g.Draft,
		IsFork: g.Head.RepoID != g.Base.RepoID, Target: g.Base.Label, Source: g.Head.Label,
		Head: git.ID(g.Head.SHA), HeadRef: fmt.Sprintf("refs/pull/%d/head", g.Number), Updated: g.Updated,
	}
	switch {
	case g.Merged:
		p.State, p.MergedAt, p.Landed = Merged, g.MergedAt, git.ID(g.Landed)
	case g.State == "open":
		p.State = Open
	}
	return p
}

type giteaComment struct {
	ID       int64
	Body     string
	User     Account
	Resolver *Account
	Created  time.Time `json:"created_at"`
	Path     string
	Line     int `json:"position"`
	OldLine  int `json:"original_position"`
}

func (g *gitea) Comments(ctx context.Context, p Pull) ([]Comment, error) {
	reviews, err := list[giteaReview](ctx, g.client, g.pullPath(p.Number)+"/reviews")
	if err != nil {
		return nil, err
	}
	var comments []Comment
	for _, r := range reviews {
		if r.Comments == 0 || r.State == "PENDING" {
			continue
		}
		found, _, err := get[[]giteaComment](ctx, g.client, fmt.Sprint(g.pullPath(p.Number), "/reviews/", r.ID, "/comments"))
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			line := cmp.Or(c.Line, c.OldLine)
			// A comment's own commit_id is the commit that last changed its line, and not the one that was shown.
			comments = append(comments, Comment{
				ID: decimal(c.ID), By: c.User, Time: c.Created, IsResolved: c.Resolver != nil, Commit: cmp.Or(git.ID(r.Commit), p.Head),
				Note: Note{Path: c.Path, Line: line, EndLine: line, IsRemoved: c.Line == 0, Body: c.Body},
			})
		}
	}
	return threadByLine(sortComments(comments)), nil
}

// threadByLine joins the comments on one line of one version. Gitea marks only the first of them as resolved.
func threadByLine(comments []Comment) []Comment {
	type place struct {
		commit git.ID
		line   Note
	}
	firsts := map[place]Comment{}
	for i, c := range comments {
		at := place{c.Commit, Note{Path: c.Path, Line: c.Line, IsRemoved: c.IsRemoved}}
		if _, ok := firsts[at]; !ok {
			firsts[at] = c
		}
		comments[i].Thread, comments[i].IsResolved = firsts[at].ID, firsts[at].IsResolved
	}
	return comments
}

type giteaDraft struct {
	Commit   git.ID      `json:"commit_id"`
	Event    string      `json:"event"`
	Body     string      `json:"body"`
	Comments []giteaNote `json:"comments,omitempty"`
}

type giteaNote struct {
	Path    string `json:"path"`
	Body    string `json:"body"`
	Line    int    `json:"new_position"`
	OldLine int    `json:"old_position"`
}

// changesBody stands in for a reason, without which a forge takes no request for changes.
const changesBody = "Changes are requested."

func (g *gitea) Post(ctx context.Context, p Pull, d Draft) error {
	if err := d.check(); err != nil {
		return err
	}
	draft := giteaDraft{Commit: d.Commit, Event: "APPROVED", Body: d.Body}
	if d.Verdict == ChangesRequested {
		draft.Event, draft.Body = "REQUEST_CHANGES", cmp.Or(strings.TrimSpace(d.Body), changesBody)
	}
	for _, n := range d.Notes {
		note := giteaNote{Path: n.Path, Body: n.Body, Line: n.Line}
		if n.IsRemoved {
			note.Line, note.OldLine = 0, n.Line
		}
		draft.Comments = append(draft.Comments, note)
	}
	return post(ctx, g.client, g.pullPath(p.Number)+"/reviews", draft)
}

type giteaStatus struct{ Context, Status, Description string }

func (s giteaStatus) status() Status {
	result := Status{Name: s.Context, State: resultOf(s.Status), Description: s.Description}
	// Older servers report a job that was skipped as a success.
	if s.Status == "skipped" || s.Description == "Has been skipped" {
		result.State = ""
	}
	return result
}

// isJob reports whether the status is that of a CI job with the name. Those are named "workflow / job (event)".
func (s giteaStatus) isJob(name string) bool {
	end := strings.LastIndex(s.Context, " (")
	if end < 0 || !strings.HasSuffix(s.Context, ")") {
		return false
	}
	job := s.Context[:end]
	return strings.HasSuffix(job, " / "+name) || (job == name && strings.Contains(job, " / "))
}

func (g *gitea) Status(ctx context.Context, commit git.ID, name string) (Status, error) {
	type combined struct{ Statuses []giteaStatus }
	path := g.repo + "/commits/" + escapeID(commit) + "/status"
	latest, err := listIn(ctx, g.client, path, func(c combined) []giteaStatus { return c.Statuses })
	if err != nil {
		return Status{}, err
	}
	var jobs []Status
	for _, s := range latest {
		if s.Context == name {
			return s.status(), nil
		}
		if s.isJob(name) {
			jobs = append(jobs, s.status())
		}
	}
	return worst(name, jobs), nil
}

// A newStatus is a status as GitHub and Gitea take it.
type newStatus struct {
	Context     string `json:"context"`
	State       Result `json:"state"`
	Description string `json:"description"`
}

func (g *gitea) SetStatus(ctx context.Context, commit git.ID, s Status) error {
	return post(ctx, g.client, g.repo+"/statuses/"+escapeID(commit), newStatus{s.Name, s.State, shorten(s.Description, 255)})
}
