package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// gitea words the model as Gitea 1.25 does.
type gitea struct{ *Server }

func (g gitea) route() {
	const repo = "/api/v1/repos/" + Repository
	g.handle("GET /api/v1/version", func(c *call) { reply(c, json.RawMessage(`{"version": "1.25.5"}`)) })
	g.handle("GET /api/v1/user", showMe)
	g.handle("GET /api/v1/users/{login}", showAccount)
	g.handle("GET "+repo+"/pulls", func(c *call) { reply(c, each(page(c, g.byUpdate(c.FormValue("state") != "all")), g.pull)) })
	g.handle("GET "+repo+"/pulls/{pull}", func(c *call) { reply(c, g.pull(c.pull)) })
	g.handle("GET "+repo+"/pulls/{pull}/reviews", g.listReviews)
	g.handle("POST "+repo+"/pulls/{pull}/reviews", g.takeReview)
	g.handle("GET "+repo+"/pulls/{pull}/reviews/{review}/comments", g.listComments)
	g.handle("GET "+repo+"/issues/{pull}/timeline", g.listEvents)
	g.handle("GET "+repo+"/commits/{commit}/status", g.listStatuses)
	g.handle("POST "+repo+"/statuses/{commit}", takeStatus)
}

type giteaBranch struct {
	Label  string `json:"label"`
	SHA    string `json:"sha,omitempty"`
	RepoID int    `json:"repo_id"`
}

type giteaPull struct {
	Number   int         `json:"number"`
	Title    string      `json:"title"`
	URL      string      `json:"html_url"`
	User     *account    `json:"user"`
	State    state       `json:"state"`
	Draft    bool        `json:"draft"`
	Merged   bool        `json:"merged"`
	Base     giteaBranch `json:"base"`
	Head     giteaBranch `json:"head"`
	Updated  time.Time   `json:"updated_at"`
	MergedAt time.Time   `json:"merged_at,omitzero"`
	Landed   string      `json:"merge_commit_sha,omitempty"`
}

func (p *pull) isDraft() bool { return strings.HasPrefix(p.title, "WIP:") }

// sourceRepository returns the id of the repository that holds the branch. The forge's own is 1.
func (p *pull) sourceRepository() int {
	if p.fork != "" {
		return 2
	}
	return 1
}

func (p *pull) openOrClosed() state {
	if p.state == open {
		return open
	}
	return closed
}

func (g gitea) pull(p *pull) giteaPull {
	return giteaPull{
		Number: p.number, Title: p.title, URL: fmt.Sprint(g.URL, "/", Repository, "/pulls/", p.number), User: p.author,
		State: p.openOrClosed(), Draft: p.isDraft(), Merged: p.state == merged,
		Base: giteaBranch{Label: p.target, RepoID: 1}, Head: giteaBranch{p.source, p.head, p.sourceRepository()},
		Updated: p.updated, MergedAt: p.mergedAt, Landed: p.landed,
	}
}

type giteaReview struct {
	ID        int64     `json:"id"`
	User      *account  `json:"user"`
	State     string    `json:"state"`
	Body      string    `json:"body"`
	Commit    string    `json:"commit_id"`
	Dismissed bool      `json:"dismissed"`
	Comments  int       `json:"comments_count"`
	Submitted time.Time `json:"submitted_at"`
}

// commentsOf returns a review's comments. One that stands alone is a review of its own.
func (p *pull) commentsOf(review string) []*event {
	return slices.DeleteFunc(slices.Clone(p.events), func(e *event) bool {
		return e.kind != commented || fmt.Sprint(cmp.Or(e.parent, e).id) != review
	})
}

func (g gitea) listReviews(c *call) {
	var reviews []giteaReview
	for _, e := range c.pull.events {
		r := giteaReview{ID: e.id, User: e.by, Commit: e.head, Comments: len(c.pull.commentsOf(fmt.Sprint(e.id))), Submitted: e.time}
		switch {
		case e.isReview():
			r.State, r.Body, r.Dismissed = "APPROVED", e.body, c.pull.standing(e.by) != e
			if e.kind == rejected {
				r.State = "REQUEST_CHANGES"
			}
		case e.kind == commented && e.parent == nil:
			r.State = "COMMENT"
		default:
			continue
		}
		reviews = append(reviews, r)
	}
	reply(c, page(c, reviews))
}

type giteaComment struct {
	ID       int64     `json:"id"`
	Body     string    `json:"body"`
	User     *account  `json:"user"`
	Resolver *account  `json:"resolver"`
	Created  time.Time `json:"created_at"`
	Path     string    `json:"path"`
	Line     int       `json:"position"`
	OldLine  int       `json:"original_position"`
}

func (g gitea) listComments(c *call) {
	reply(c, each(c.pull.commentsOf(c.PathValue("review")), func(e *event) giteaComment {
		comment := giteaComment{ID: e.id, Body: e.body, User: e.by, Created: e.time, Path: e.line.Path, Line: e.line.Number}
		if e.line.IsRemoved {
			comment.Line, comment.OldLine = 0, e.line.Number
		}
		if e.isResolved {
			comment.Resolver = c.pull.author
		}
		return comment
	}))
}

func (g gitea) takeReview(c *call) {
	draft, ok := read[struct {
		Commit      string `json:"commit_id"`
		Event, Body string
		Comments    []struct {
			Path, Body string
			Line       int `json:"new_position"`
			OldLine    int `json:"old_position"`
		}
	}](c)
	if !ok {
		return
	}
	kind, isVerdict := map[string]eventKind{"APPROVED": approved, "REQUEST_CHANGES": rejected}[draft.Event]
	if !isVerdict || c.pull.state != open || (kind == rejected && draft.Body == "") {
		c.fail(http.StatusUnprocessableEntity, "the review needs a verdict, a body and an open pull request")
		return
	}
	review, err := g.review(c.pull, c.user, kind, cmp.Or(draft.Commit, c.pull.head), draft.Body)
	if err != nil {
		c.fail(http.StatusUnprocessableEntity, err.Error())
		return
	}
	for _, n := range draft.Comments {
		line := Line{n.Path, cmp.Or(n.OldLine, n.Line), n.OldLine > 0}
		g.record(c.pull, event{kind: commented, by: c.user, head: review.head, parent: review, line: line, body: n.Body})
	}
	reply(c, struct{}{})
}

type giteaEvent struct {
	ID       int64     `json:"id"`
	Type     string    `json:"type"`
	Body     string    `json:"body"`
	Created  time.Time `json:"created_at"`
	OldRef   string    `json:"old_ref"`
	NewRef   string    `json:"new_ref"`
	ReviewID int64     `json:"review_id"`
}

func (g gitea) listEvents(c *call) {
	var events []giteaEvent
	var lastID int64
	add := func(e *event, form giteaEvent) {
		lastID++
		form.ID, form.Created = lastID, e.time
		events = append(events, form)
	}
	announce := func(e *event, isForce bool, commits []string) {
		ids, _ := json.Marshal(commits)
		add(e, giteaEvent{Type: "pull_push", Body: fmt.Sprintf(`{"is_force_push":%t,"commit_ids":%s}`, isForce, ids)})
	}
	wipe := func() { events = slices.DeleteFunc(events, func(e giteaEvent) bool { return e.Type == "pull_push" }) }
	for _, e := range c.pull.events {
		switch e.kind {
		case opened, pushed:
			announce(e, false, e.added)
		case forcePushed:
			wipe()
			announce(e, false, e.added)
			announce(e, true, []string{e.from, e.to})
		case retargeted:
			add(e, giteaEvent{Type: "change_target_branch", OldRef: e.from, NewRef: e.to})
			wipe()
			announce(e, false, e.added)
		case approved, rejected:
			add(e, giteaEvent{Type: "review", ReviewID: e.id, Body: e.body})
		case dismissed:
			add(e, giteaEvent{Type: "dismiss_review", ReviewID: e.parent.id})
		case commented:
		}
	}
	if c.FormValue("page") != "" {
		events = page(c, events)
	}
	reply(c, events)
}

type giteaStatus struct {
	Context     string `json:"context"`
	Status      string `json:"status"`
	Description string `json:"description"`
}

func (g gitea) listStatuses(c *call) {
	commit, ok := c.commit()
	if !ok {
		return
	}
	reply(c, struct {
		Statuses []giteaStatus `json:"statuses"`
	}{each(page(c, g.latestStatuses(commit)), func(s Status) giteaStatus {
		if s.IsJob {
			s.Name = "CI / " + s.Name + " (pull_request)"
		}
		return giteaStatus{s.Name, s.State, s.Description}
	})})
}
