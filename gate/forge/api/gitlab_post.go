package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"rein/internal/git"
)

type gitlabRemark struct {
	Body     string          `json:"body"`
	Position *gitlabPosition `json:"position,omitempty"`
}

// Post gives the verdict first, so that a refusal leaves no comments behind.
func (g *gitlab) Post(ctx context.Context, p Pull, d Draft) error {
	if err := d.check(); err != nil {
		return err
	}
	versions, err := g.versions(ctx, p)
	if err != nil {
		return err
	}
	if len(versions) == 0 || git.ID(versions[len(versions)-1].Head) != d.Commit {
		e := failure(Refused, fmt.Sprintf("GitLab takes a review only of the latest commit, and !%d has moved on", p.Number), nil)
		e.Problem.Offer("read what is new", fmt.Sprint("rein review diff --pr ", p.Number))
		return e
	}
	path := g.pullPath(p.Number)
	if d.Verdict == Approved {
		err = g.approve(ctx, path, d.Commit)
	} else {
		err = g.requestChanges(ctx, path)
	}
	if err == nil && strings.TrimSpace(d.Body) != "" {
		err = post(ctx, g.client, path+"/notes", gitlabRemark{Body: withoutQuickActions(d.Body)})
	}
	for _, n := range d.Notes {
		if err == nil {
			err = g.comment(ctx, path, versions[len(versions)-1], n)
		}
	}
	return err
}

func (g *gitlab) approve(ctx context.Context, path string, commit git.ID) error {
	approval := struct {
		SHA git.ID `json:"sha"`
	}{commit}
	err := post(ctx, g.client, path+"/approve", approval)
	// GitLab refuses a second approval, even where the first was of an older commit.
	if statusOf(err) == http.StatusUnauthorized && post(ctx, g.client, path+"/unapprove", struct{}{}) == nil {
		return post(ctx, g.client, path+"/approve", approval)
	}
	return err
}

func (g *gitlab) requestChanges(ctx context.Context, path string) error {
	if err := post(ctx, g.client, path+"/unapprove", struct{}{}); err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	return post(ctx, g.client, path+"/notes", gitlabRemark{Body: "/submit_review requested_changes"})
}

func (g *gitlab) comment(ctx context.Context, path string, v gitlabVersion, n Note) error {
	at := &gitlabPosition{Type: "text", Base: v.Base, Start: v.Start, Head: v.Head, NewPath: n.Path, OldPath: n.Path}
	if n.IsRemoved {
		at.Old = n.Line
	} else {
		at.New = n.Line
	}
	err := post(ctx, g.client, path+"/discussions", gitlabRemark{withoutQuickActions(n.Body), at})
	// GitLab takes one number only for a line that the diff adds or removes.
	if statusOf(err) == http.StatusBadRequest {
		return post(ctx, g.client, path+"/discussions", gitlabRemark{Body: withoutQuickActions(n.inWords())})
	}
	return err
}

// withoutQuickActions escapes a slash at the start of a line, where GitLab would run a command such as /merge.
func withoutQuickActions(body string) string {
	lines := "\n" + strings.TrimSpace(strings.ReplaceAll(body, "\r", ""))
	return strings.ReplaceAll(lines, "\n/", "\n\\/")[1:]
}
