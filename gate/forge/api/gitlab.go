package api

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"rein/internal/git"
)

// gitlab is a project on GitLab.
type gitlab struct {
	*client
	pullList[gitlabPull]
	project string // its path in the API
}

func newGitLab(c *client, project string) *gitlab {
	// A note, such as that of an approval, moves updated_at only if that is over a minute old.
	const lag = 90 * time.Second
	path := project + "/merge_requests"
	pulls := pullList[gitlabPull]{api: c, path: path, order: "order_by=updated_at&sort=desc", open: "opened", lag: lag}
	return &gitlab{c, pulls, project}
}

type gitlabUser struct {
	ID    int64
	Login string `json:"username"`
}

func (g *gitlab) Me(ctx context.Context) (Account, error) {
	me, _, err := get[gitlabUser](ctx, g.client, "/user")
	return Account(me), err
}

func (g *gitlab) Account(ctx context.Context, login string) (Account, error) {
	users, _, err := get[[]gitlabUser](ctx, g.client, "/users?username="+url.QueryEscape(login))
	if err != nil {
		return Account{}, err
	}
	for _, user := range users {
		if strings.EqualFold(user.Login, login) {
			return Account(user), nil
		}
	}
	return Account{}, g.noAccount(login)
}

type gitlabPull struct {
	Number        int `json:"iid"`
	Title         string
	URL           link `json:"web_url"`
	Author        gitlabUser
	State         string
	Draft         bool
	Target        string `json:"target_branch"`
	Source        string `json:"source_branch"`
	TargetProject int64  `json:"target_project_id"`
	SourceProject int64  `json:"source_project_id"`
	SHA           commitID
	Updated       time.Time `json:"updated_at"`
	MergedAt      time.Time `json:"merged_at"`
	Merge         commitID  `json:"merge_commit_sha"`
	Squash        commitID  `json:"squash_commit_sha"`
	// Pipeline is left out of lists.
	Pipeline gitlabPipeline `json:"head_pipeline"`
}

func (g gitlabPull) pull() Pull {
	p := Pull{
		Number: g.Number, Title: g.Title, URL: string(g.URL), Author: Account(g.Author), State: Closed, IsDraft: g.Draft,
		IsFork: g.SourceProject != g.TargetProject, Target: g.Target, Source: g.Source,
		Head: git.ID(g.SHA), HeadRef: fmt.Sprintf("refs/merge-requests/%d/head", g.Number), Updated: g.Updated,
	}
	switch g.State {
	case "merged":
		// A fast-forward makes no commit, and leaves the head as the tip.
		p.State, p.MergedAt, p.Landed = Merged, g.MergedAt, git.ID(cmp.Or(g.Merge, g.Squash, g.SHA))
	case "opened", "locked": // it is locked while it is being merged
		p.State = Open
	}
	return p
}

type gitlabNote struct {
	ID       int64
	Body     string
	Author   gitlabUser
	Created  time.Time `json:"created_at"`
	System   bool
	Resolved bool
	Position *gitlabPosition
}

type gitlabPosition struct {
	Type    string   `json:"position_type"`
	Base    commitID `json:"base_sha"`
	Start   commitID `json:"start_sha"`
	Head    commitID `json:"head_sha"`
	NewPath string   `json:"new_path"`
	OldPath string   `json:"old_path"`
	gitlabLine
	Range struct{ Start gitlabLine } `json:"line_range,omitzero"`
}

type gitlabLine struct {
	New int `json:"new_line,omitempty"`
	Old int `json:"old_line,omitempty"`
}

func (p gitlabPosition) note(body string) Note {
	n, start := Note{Path: p.NewPath, EndLine: max(p.New, 1), Body: body}, p.Range.Start.New
	if p.New == 0 && p.Old > 0 {
		n, start = Note{Path: p.OldPath, EndLine: p.Old, IsRemoved: true, Body: body}, p.Range.Start.Old
	}
	n.Line = n.EndLine
	// GitLab moves a note's line along with the head, and may leave the start of its range behind.
	if start > 0 && start < n.EndLine {
		n.Line = start
	}
	return n
}

func (g *gitlab) Comments(ctx context.Context, p Pull) ([]Comment, error) {
	threads, err := list[struct{ Notes []gitlabNote }](ctx, g.client, g.pullPath(p.Number)+"/discussions")
	if err != nil {
		return nil, err
	}
	var comments []Comment
	for _, thread := range threads {
		for _, n := range thread.Notes {
			first := thread.Notes[0]
			if n.System || first.Position == nil {
				continue
			}
			comments = append(comments, Comment{
				ID: decimal(n.ID), Thread: decimal(first.ID), By: Account(n.Author), Time: n.Created, IsResolved: first.Resolved,
				Commit: git.ID(first.Position.Head), Note: first.Position.note(n.Body),
			})
		}
	}
	return sortComments(comments), nil
}
