package forge

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// github words the model as GitHub Enterprise Server's documentation does.
type github struct{ *Server }

func (g github) route() {
	const repo = "/api/v3/repos/" + Repository
	g.handle("GET /api/v3/meta", func(c *call) {
		c.w.Header().Set("X-GitHub-Enterprise-Version", "3.19.0")
		reply(c, struct{}{})
	})
	g.handle("GET /api/v3/user", showMe)
	g.handle("GET /api/v3/users/{login}", showAccount)
	g.handle("GET "+repo+"/pulls", func(c *call) { reply(c, each(page(c, g.byUpdate(c.FormValue("state") != "all")), g.pull)) })
	g.handle("GET "+repo+"/pulls/{pull}", func(c *call) { reply(c, g.pull(c.pull)) })
	g.handle("GET "+repo+"/pulls/{pull}/reviews", g.listReviews)
	g.handle("POST "+repo+"/pulls/{pull}/reviews", g.takeReview)
	g.handle("GET "+repo+"/pulls/{pull}/comments", g.listComments)
	g.handle("GET "+repo+"/issues/{pull}/timeline", g.listEvents)
	g.handle("GET "+repo+"/git/commits/{commit}", func(c *call) {
		if commit, ok := c.commit(); ok {
			reply(c, g.commits("--no-walk", commit)[0])
		}
	})
	g.handle("GET "+repo+"/commits/{commit}/status", g.listStatuses)
	g.handle("GET "+repo+"/commits/{commit}/check-runs", g.listRuns)
	g.handle("POST "+repo+"/statuses/{commit}", takeStatus)
	g.handle("POST /api/graphql", g.listThreads)
}

type githubBranch struct {
	Ref  string `json:"ref"`
	SHA  string `json:"sha,omitempty"`
	Repo struct {
		ID int `json:"id"`
	} `json:"repo"`
}

type githubPull struct {
	Number   int          `json:"number"`
	Title    string       `json:"title"`
	URL      string       `json:"html_url"`
	User     *account     `json:"user"`
	State    state        `json:"state"`
	Draft    bool         `json:"draft"`
	Base     githubBranch `json:"base"`
	Head     githubBranch `json:"head"`
	Updated  time.Time    `json:"updated_at"`
	MergedAt *time.Time   `json:"merged_at"`
	Landed   string       `json:"merge_commit_sha"`
}

func (g github) pull(p *pull) githubPull {
	form := githubPull{
		Number: p.number, Title: p.title, URL: fmt.Sprint(g.URL, "/", Repository, "/pull/", p.number), User: p.author,
		State: p.openOrClosed(), Draft: p.isDraft(), Base: githubBranch{Ref: p.target}, Head: githubBranch{Ref: p.source, SHA: p.head},
		Updated: p.updated, Landed: cmp.Or(p.landed, trialMerge(p.head)),
	}
	form.Base.Repo.ID, form.Head.Repo.ID = 1, p.sourceRepository()
	if p.state == merged {
		form.MergedAt = &p.mergedAt
	}
	return form
}

type githubReview struct {
	ID        int64     `json:"id"`
	User      *account  `json:"user"`
	State     string    `json:"state"`
	Body      string    `json:"body"`
	Commit    string    `json:"commit_id"`
	Submitted time.Time `json:"submitted_at"`
}

func githubVerdict(review *event) string {
	if review.kind == rejected {
		return "CHANGES_REQUESTED"
	}
	return "APPROVED"
}

func (g github) listReviews(c *call) {
	var reviews []githubReview
	for _, e := range c.pull.events {
		r := githubReview{ID: e.id, User: e.by, Body: e.body, Commit: cmp.Or(e.driftedTo, e.head), Submitted: e.time}
		switch {
		case e.isDismissed:
			r.State = "DISMISSED"
		case e.isReview():
			r.State = githubVerdict(e)
		case e.kind == commented && e.parent == nil:
			r.State, r.Body = "COMMENTED", ""
		default:
			continue
		}
		reviews = append(reviews, r)
	}
	reply(c, page(c, reviews))
}

func (g github) takeReview(c *call) {
	draft, ok := read[struct {
		Commit      string `json:"commit_id"`
		Event, Body string
		Comments    []struct {
			Path, Body, Side string
			Line             int
		}
	}](c)
	if !ok {
		return
	}
	kind, isVerdict := map[string]eventKind{"APPROVE": approved, "REQUEST_CHANGES": rejected}[draft.Event]
	if !isVerdict || (kind == rejected && draft.Body == "") {
		c.fail(http.StatusUnprocessableEntity, "the review needs a verdict and a body")
		return
	}
	commit := cmp.Or(draft.Commit, c.pull.head)
	var comments []event
	for _, n := range draft.Comments {
		line := Line{n.Path, n.Line, n.Side == "LEFT"}
		if !g.isInDiff(c.pull, commit, line, 3) {
			c.fail(http.StatusUnprocessableEntity, "Line could not be resolved")
			return
		}
		comments = append(comments, event{kind: commented, by: c.user, head: commit, line: line, body: n.Body})
	}
	review, err := g.review(c.pull, c.user, kind, commit, draft.Body)
	if err != nil {
		c.fail(http.StatusUnprocessableEntity, err.Error())
		return
	}
	for _, comment := range comments {
		comment.parent = review
		g.record(c.pull, comment)
	}
	reply(c, struct{}{})
}

type githubComment struct {
	ID       int64     `json:"id"`
	ReplyTo  int64     `json:"in_reply_to_id,omitempty"`
	User     *account  `json:"user"`
	Body     string    `json:"body"`
	Path     string    `json:"path"`
	Side     string    `json:"side"`
	Created  time.Time `json:"created_at"`
	Commit   string    `json:"commit_id"`
	Original string    `json:"original_commit_id"`
	Line     int       `json:"original_line"`
}

func (p *pull) comments() []*event {
	return slices.DeleteFunc(slices.Clone(p.events), func(e *event) bool { return e.kind != commented })
}

func (g github) listComments(c *call) {
	reply(c, each(page(c, c.pull.comments()), func(e *event) githubComment {
		comment := githubComment{
			ID: e.id, User: e.by, Body: e.body, Path: e.line.Path, Side: "RIGHT", Created: e.time,
			Commit: c.pull.head, Original: e.head, Line: e.line.Number,
		}
		if first := c.pull.thread(e); first != e {
			comment.ReplyTo = first.id
		}
		if e.line.IsRemoved {
			comment.Side = "LEFT"
		}
		return comment
	}))
}

// listThreads answers the one GraphQL query that rein makes. A cursor is a count of threads.
func (g github) listThreads(c *call) {
	request, ok := read[struct {
		Variables struct {
			Number int
			After  int `json:"after,string"`
		}
	}](c)
	if !ok {
		return
	}
	p := g.pulls[request.Variables.Number-1]
	threads := slices.DeleteFunc(p.comments(), func(e *event) bool { return p.thread(e) != e })
	end := min(request.Variables.After+100, len(threads))
	nodes := each(threads[request.Variables.After:end], func(e *event) string {
		return fmt.Sprintf(`{"isResolved": %t, "comments": {"nodes": [{"fullDatabaseId": "%d"}]}}`, e.isResolved, e.id)
	})
	_, _ = fmt.Fprintf(c.w, `{"data": {"repository": {"pullRequest": {"reviewThreads": {
		"pageInfo": {"hasNextPage": %t, "endCursor": "%d"}, "nodes": [%s]}}}}}`, end < len(threads), end, strings.Join(nodes, ","))
}

type githubEvent struct {
	Event     string    `json:"event,omitempty"`
	Created   time.Time `json:"created_at,omitzero"`
	Commit    *string   `json:"commit_id"`
	SHA       string    `json:"sha,omitempty"`
	Committer struct {
		Date string `json:"date"`
	} `json:"committer,omitzero"`
	Dismissed struct {
		ID    int64  `json:"review_id"`
		State string `json:"state"`
	} `json:"dismissed_review,omitzero"`
}

func (g github) commits(revisions ...string) (events []githubEvent) {
	log, _ := g.git(g.dir, nil, append([]string{"log", "--reverse", "--format=%H %cI"}, revisions...)...)
	for line := range strings.Lines(log) {
		e := githubEvent{Event: "committed"}
		e.SHA, e.Committer.Date, _ = strings.Cut(strings.TrimSpace(line), " ")
		events = append(events, e)
	}
	return events
}

// listEvents lists only the present commits, and no ordinary push.
func (g github) listEvents(c *call) {
	var events []githubEvent
	var targetTip string
	for _, e := range c.pull.events {
		form := githubEvent{Created: e.time}
		targetTip = cmp.Or(e.targetTip, targetTip)
		switch e.kind {
		case forcePushed:
			form.Event, form.Commit = "head_ref_force_pushed", &e.to
		case retargeted:
			form.Event = "base_ref_changed"
		case approved, rejected:
			form = githubEvent{Event: "reviewed", Commit: new(cmp.Or(e.driftedTo, e.head))}
		case dismissed:
			form.Event, form.Dismissed.ID, form.Dismissed.State = "review_dismissed", e.parent.id, strings.ToLower(githubVerdict(e.parent))
		default:
			continue
		}
		events = append(events, form)
	}
	reply(c, page(c, append(g.commits(c.pull.head, "^"+targetTip), events...)))
}

func (g github) listStatuses(c *call) {
	commit, ok := c.commit()
	if !ok {
		return
	}
	type status struct {
		Context     string `json:"context"`
		State       string `json:"state"`
		Description string `json:"description"`
	}
	statuses := slices.DeleteFunc(g.latestStatuses(commit), func(s Status) bool { return s.IsJob })
	reply(c, struct {
		Statuses []status `json:"statuses"`
	}{each(page(c, statuses), func(s Status) status { return status{s.Name, s.State, s.Description} })})
}

func (g github) listRuns(c *call) {
	commit, ok := c.commit()
	if !ok {
		return
	}
	type run struct {
		Name       string  `json:"name"`
		Status     string  `json:"status"`
		Conclusion *string `json:"conclusion"`
	}
	jobs := slices.DeleteFunc(g.latestStatuses(commit), func(s Status) bool { return !s.IsJob || s.Name != c.FormValue("check_name") })
	reply(c, struct {
		Runs []run `json:"check_runs"`
	}{each(page(c, jobs), func(s Status) run {
		if s.State == "pending" {
			return run{s.Name, "in_progress", nil}
		}
		return run{s.Name, "completed", &s.State}
	})})
}
