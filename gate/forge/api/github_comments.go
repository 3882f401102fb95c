package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"rein/internal/git"
)

// A githubComment has only the original place. Its other commit and lines follow the head.
type githubComment struct {
	ID        int64
	ReplyTo   int64 `json:"in_reply_to_id"`
	User      Account
	Body      string
	Path      string
	Side      string
	Created   time.Time `json:"created_at"`
	Commit    commitID  `json:"original_commit_id"`
	Line      int       `json:"original_line"`
	StartLine int       `json:"original_start_line"`
}

func (g *github) Comments(ctx context.Context, p Pull) ([]Comment, error) {
	listed, err := list[githubComment](ctx, g.client, g.pullPath(p.Number)+"/comments")
	if len(listed) == 0 || err != nil {
		return nil, err
	}
	resolved, err := g.resolvedThreads(ctx, p)
	if err != nil {
		return nil, err
	}
	var comments []Comment
	for _, c := range listed {
		// A remark on a whole file has no line, and goes on the first.
		thread, end := decimal(cmp.Or(c.ReplyTo, c.ID)), max(c.Line, 1)
		comments = append(comments, Comment{
			ID: decimal(c.ID), Thread: thread, By: c.User, Time: c.Created, IsResolved: resolved[thread], Commit: git.ID(c.Commit),
			Note: Note{Path: c.Path, Line: min(cmp.Or(c.StartLine, end), end), EndLine: end, IsRemoved: c.Side == "LEFT", Body: c.Body},
		})
	}
	return sortComments(comments), nil
}

const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
	repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
		pageInfo { hasNextPage endCursor }
		nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
	} } }
}`

type threadsRequest struct {
	Query     string `json:"query"`
	Variables struct {
		Owner  string `json:"owner"`
		Name   string `json:"name"`
		Number int    `json:"number"`
		After  string `json:"after,omitempty"`
	} `json:"variables"`
}

type threadsReply struct {
	Errors []struct{ Type string }
	Data   struct {
		Repository struct {
			PullRequest struct{ ReviewThreads threadsPage }
		}
	}
}

type threadsPage struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []struct {
		IsResolved bool
		Comments   struct {
			Nodes []struct{ FullDatabaseID string }
		}
	}
}

// resolvedThreads returns the ids of their first comments. Only GraphQL tells, and that needs a token.
func (g *github) resolvedThreads(ctx context.Context, p Pull) (map[string]bool, error) {
	resolved := map[string]bool{}
	if g.token == "" {
		return resolved, nil
	}
	graph := newClient(g.site, strings.TrimSuffix(g.root, "/v3"))
	request := threadsRequest{Query: threadsQuery}
	request.Variables.Owner, request.Variables.Name, _ = strings.Cut(g.repository, "/")
	request.Variables.Number = p.Number
	for range maxPages {
		body, err := json.Marshal(request)
		if err != nil {
			return nil, err
		}
		answer, r, err := ask[threadsReply](ctx, graph, http.MethodPost, "/graphql", body)
		switch {
		case err != nil:
			return nil, err
		case len(answer.Errors) > 0 && strings.HasPrefix(answer.Errors[0].Type, "RATE_LIMIT"):
			r.status = http.StatusTooManyRequests
			wait, _ := r.rateLimit()
			return nil, g.limited(wait)
		case len(answer.Errors) > 0:
			r.status = http.StatusForbidden // GraphQL reports its failures under a 200
			return nil, g.rejection(http.MethodPost, "/graphql", r)
		}
		page := answer.Data.Repository.PullRequest.ReviewThreads
		for _, thread := range page.Nodes {
			for _, first := range thread.Comments.Nodes {
				resolved[first.FullDatabaseID] = thread.IsResolved
			}
		}
		if !page.PageInfo.HasNextPage {
			return resolved, nil
		}
		request.Variables.After = page.PageInfo.EndCursor
	}
	return nil, g.tooLong()
}
