package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rein/internal/git"
)

// github is a repository on GitHub, or on a GitHub Enterprise server.
type github struct {
	*client
	pullList[githubPull]
	repo string // its path in the API
}

func newGitHub(c *client, repo string) *github {
	// Times are in whole seconds, and a list may come from a replica that is some seconds behind.
	const lag = 30 * time.Second
	pulls := pullList[githubPull]{api: c, path: repo + "/pulls", order: "sort=updated&direction=desc", open: "open", lag: lag}
	return &github{c, pulls, repo}
}

type githubPull struct {
	Number     int
	Title      string
	URL        link `json:"html_url"`
	User       Account
	State      string
	Draft      bool
	Base, Head struct {
		Ref  string
		SHA  commitID
		Repo struct{ ID int64 } // null once a fork is deleted
	}
	Updated  time.Time `json:"updated_at"`
	MergedAt time.Time `json:"merged_at"`
	Landed   commitID  `json:"merge_commit_sha"` // a trial merge, until it is merged
}

func (g githubPull) pull() Pull {
	p := Pull{
		Number: g.Number, Title: g.Title, URL: string(g.URL), Author: g.User, State: Closed, IsDraft: g.Draft,
		IsFork: g.Head.Repo != g.Base.Repo, Target: g.Base.Ref, Source: g.Head.Ref,
		Head: git.ID(g.Head.SHA), HeadRef: fmt.Sprintf("refs/pull/%d/head", g.Number), Updated: g.Updated,
	}
	switch {
	case !g.MergedAt.IsZero():
		p.State, p.MergedAt, p.Landed = Merged, g.MergedAt, git.ID(g.Landed)
	case g.State == "open":
		p.State = Open
	}
	return p
}

type githubDraft struct {
	Commit   git.ID       `json:"commit_id"`
	Event    string       `json:"event"`
	Body     string       `json:"body,omitempty"`
	Comments []githubNote `json:"comments,omitempty"`
}

type githubNote struct {
	Path      string `json:"path"`
	Body      string `json:"body"`
	Line      int    `json:"line"`
	Side      string `json:"side"`
	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
}

func (g *github) Post(ctx context.Context, p Pull, d Draft) error {
	if err := d.check(); err != nil {
		return err
	}
	draft := githubDraft{Commit: d.Commit, Event: "APPROVE", Body: d.Body}
	if d.Verdict == ChangesRequested {
		draft.Event, draft.Body = "REQUEST_CHANGES", cmp.Or(strings.TrimSpace(d.Body), changesBody)
	}
	inWords := []string{draft.Body}
	for _, n := range d.Notes {
		note := githubNote{Path: n.Path, Body: n.Body, Line: n.lastLine(), Side: "RIGHT"}
		if n.IsRemoved {
			note.Side = "LEFT"
		}
		if n.Line < note.Line {
			note.StartLine, note.StartSide = n.Line, note.Side
		}
		draft.Comments, inWords = append(draft.Comments, note), append(inWords, n.inWords())
	}
	path := g.pullPath(p.Number) + "/reviews"
	err := post(ctx, g.client, path, draft)
	// One line that the diff does not show makes GitHub refuse the whole review.
	if statusOf(err) == http.StatusUnprocessableEntity && len(d.Notes) > 0 {
		draft.Comments, draft.Body = nil, strings.TrimSpace(strings.Join(inWords, "\n\n"))
		return post(ctx, g.client, path, draft)
	}
	return err
}

func (g *github) Status(ctx context.Context, commit git.ID, name string) (Status, error) {
	type status struct{ Context, State, Description string }
	type combined struct{ Statuses []status }
	path := g.repo + "/commits/" + escapeID(commit)
	latest, err := listIn(ctx, g.client, path+"/status", func(c combined) []status { return c.Statuses })
	if err != nil {
		return Status{}, err
	}
	for _, s := range latest {
		// GitHub takes names that differ only in case for one.
		if strings.EqualFold(s.Context, name) {
			return Status{Name: name, State: resultOf(s.State), Description: s.Description}, nil
		}
	}
	return g.jobStatus(ctx, path, name)
}

func (g *github) jobStatus(ctx context.Context, commitPath, name string) (Status, error) {
	type run struct{ Name, Status, Conclusion string }
	type page struct {
		Runs []run `json:"check_runs"`
	}
	path := commitPath + "/check-runs?filter=latest&check_name=" + url.QueryEscape(name)
	runs, err := listIn(ctx, g.client, path, func(p page) []run { return p.Runs })
	// A token that may set statuses need not be able to read check runs.
	if statusOf(err) == http.StatusForbidden {
		return Status{Name: name, Description: "the token may not read check runs"}, nil
	}
	var jobs []Status
	for _, r := range runs {
		switch {
		case r.Name != name, r.Conclusion == "skipped", r.Conclusion == "neutral":
		case r.Status != "completed":
			jobs = append(jobs, Status{State: Pending})
		default:
			jobs = append(jobs, Status{State: resultOf(r.Conclusion)})
		}
	}
	return worst(name, jobs), err
}

func (g *github) SetStatus(ctx context.Context, commit git.ID, s Status) error {
	// GitHub refuses a character of four bytes, such as an emoji.
	description := strings.Map(func(r rune) rune {
		if r > 0xffff {
			return '?'
		}
		return r
	}, s.Description)
	return post(ctx, g.client, g.repo+"/statuses/"+escapeID(commit), newStatus{s.Name, s.State, shorten(description, 140)})
}
