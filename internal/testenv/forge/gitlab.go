package forge

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// gitlab words the model as GitLab's documentation does.
type gitlab struct{ *Server }

func (g gitlab) route() {
	project := "/api/v4/projects/" + url.PathEscape(Repository)
	request, commit := project+"/merge_requests/{pull}", project+"/repository/commits/{commit}"
	g.handle("GET /api/v4/version", func(c *call) { c.fail(http.StatusUnauthorized, "401 Unauthorized") })
	g.handle("GET /api/v4/user", func(c *call) { reply(c, gitlabUser(*c.user)) })
	g.handle("GET /api/v4/users", g.listUsers)
	g.handle("GET "+project+"/merge_requests", func(c *call) { reply(c, each(page(c, g.byUpdate(c.FormValue("state") != "all")), g.pull)) })
	g.handle("GET "+request, g.showPull)
	g.handle("GET "+request+"/approvals", g.listApprovals)
	g.handle("GET "+request+"/versions", g.listVersions)
	g.handle("GET "+request+"/notes", func(c *call) { reply(c, page(c, g.notes(c.pull))) })
	g.handle("GET "+request+"/discussions", g.listDiscussions)
	g.handle("POST "+request+"/approve", g.takeApproval)
	g.handle("POST "+request+"/unapprove", g.takeUnapproval)
	g.handle("POST "+request+"/notes", g.takeNote)
	g.handle("POST "+request+"/discussions", g.takeNote)
	g.handle("GET "+commit, g.showCommit)
	g.handle("GET "+commit+"/statuses", g.listStatuses)
	g.handle("GET "+commit+"/merge_requests", g.listPullsOfCommit)
	g.handle("GET /api/v4/projects/{project}/pipelines/{pull}/jobs", g.listJobs)
	g.handle("POST "+project+"/statuses/{commit}", g.takeStatus)
}

type gitlabUser struct {
	ID    int64  `json:"id"`
	Login string `json:"username"`
}

func (g gitlab) listUsers(c *call) {
	users := []gitlabUser{}
	for _, a := range g.accounts {
		if strings.EqualFold(a.Login, c.FormValue("username")) {
			users = append(users, gitlabUser(*a))
		}
	}
	reply(c, users)
}

type gitlabPull struct {
	Number        int            `json:"iid"`
	Title         string         `json:"title"`
	URL           string         `json:"web_url"`
	Author        gitlabUser     `json:"author"`
	State         state          `json:"state"`
	Draft         bool           `json:"draft"`
	Target        string         `json:"target_branch"`
	Source        string         `json:"source_branch"`
	TargetProject int            `json:"target_project_id"`
	SourceProject int            `json:"source_project_id"`
	SHA           string         `json:"sha"`
	Updated       time.Time      `json:"updated_at"`
	MergedAt      time.Time      `json:"merged_at,omitzero"`
	Merge         *string        `json:"merge_commit_sha"`
	Squash        *string        `json:"squash_commit_sha"`
	Pipeline      gitlabPipeline `json:"head_pipeline,omitzero"`
}

func (g gitlab) pull(p *pull) gitlabPull {
	form := gitlabPull{
		Number: p.number, Title: p.title, URL: fmt.Sprint(g.URL, "/", Repository, "/-/merge_requests/", p.number),
		Author: gitlabUser(*p.author), State: p.state, Draft: p.isDraft(), Target: p.target, Source: p.source,
		TargetProject: 1, SourceProject: p.sourceRepository(), SHA: p.head, Updated: p.updated, MergedAt: p.mergedAt,
	}
	switch {
	case p.state == open:
		form.State = "opened"
	case p.button == "merge":
		form.Merge = &p.landed
	case p.button == "squash":
		form.Squash = &p.landed
	}
	return form
}

// hasApproved reports whether an account's approval stands.
func (p *pull) hasApproved(by *account) bool {
	review := p.standing(by)
	return review != nil && review.kind == approved
}

func (g gitlab) listApprovals(c *call) {
	type approval struct {
		User gitlabUser `json:"user"`
		Time time.Time  `json:"approved_at"`
	}
	approvals := []approval{}
	for _, a := range g.accounts {
		if c.pull.hasApproved(a) {
			approvals = append(approvals, approval{gitlabUser(*a), c.pull.standing(a).time})
		}
	}
	reply(c, struct {
		By []approval `json:"approved_by"`
	}{approvals})
}

func (g gitlab) listVersions(c *call) {
	type version struct {
		ID      int64     `json:"id"`
		Head    string    `json:"head_commit_sha"`
		Base    string    `json:"base_commit_sha"`
		Start   string    `json:"start_commit_sha"`
		Created time.Time `json:"created_at"`
	}
	var versions []version
	for _, e := range slices.Backward(c.pull.events) {
		if e.targetTip != "" {
			base, _ := g.git(g.dir, nil, "merge-base", e.targetTip, e.head)
			versions = append(versions, version{e.id, e.head, base, e.targetTip, e.time})
		}
	}
	reply(c, page(c, versions))
}

type gitlabNote struct {
	ID       int64           `json:"id"`
	Body     string          `json:"body"`
	Author   gitlabUser      `json:"author"`
	Created  time.Time       `json:"created_at"`
	System   bool            `json:"system"`
	Resolved bool            `json:"resolved"`
	Position *gitlabPosition `json:"position,omitempty"`
	thread   int64
}

type gitlabPosition struct {
	Head    string `json:"head_sha"`
	NewPath string `json:"new_path"`
	OldPath string `json:"old_path"`
	New     int    `json:"new_line,omitempty"`
	Old     int    `json:"old_line,omitempty"`
}

func (g gitlab) notes(p *pull) (notes []gitlabNote) {
	for _, e := range p.events {
		n := gitlabNote{ID: e.id, Author: gitlabUser(*e.by), Created: e.time, System: true, thread: e.id}
		switch e.kind {
		case opened:
			continue
		case pushed, forcePushed:
			n.Body = fmt.Sprintf("added %d commits", len(e.added))
		case retargeted:
			n.Body = fmt.Sprintf("changed target branch from `%s` to `%s`", e.from, e.to)
		case approved:
			n.Body = "approved this merge request"
		case rejected:
			n.Body = "requested changes"
		case dismissed:
			n.Body = "unapproved this merge request"
		case commented:
			n.Body, n.System = e.body, false
		}
		if e.line != (Line{}) {
			n.Position = &gitlabPosition{Head: e.head, NewPath: e.line.Path, OldPath: e.line.Path, New: e.line.Number}
			n.thread, n.Resolved = p.thread(e).id, p.thread(e).isResolved
		}
		if e.line.IsRemoved {
			n.Position.New, n.Position.Old = 0, e.line.Number
		}
		notes = append(notes, n)
	}
	return notes
}

func (g gitlab) listDiscussions(c *call) {
	type discussion struct {
		Notes []gitlabNote `json:"notes"`
	}
	var discussions []discussion
	for _, n := range g.notes(c.pull) {
		if i := slices.IndexFunc(discussions, func(d discussion) bool { return d.Notes[0].ID == n.thread }); i >= 0 {
			discussions[i].Notes = append(discussions[i].Notes, n)
		} else {
			discussions = append(discussions, discussion{[]gitlabNote{n}})
		}
	}
	reply(c, page(c, discussions))
}

func (g gitlab) takeApproval(c *call) {
	approval, ok := read[struct{ SHA string }](c)
	switch {
	case !ok:
	case cmp.Or(approval.SHA, c.pull.head) != c.pull.head:
		c.fail(http.StatusConflict, "SHA does not match HEAD of source branch")
	case c.pull.hasApproved(c.user):
		c.fail(http.StatusUnauthorized, "401 Unauthorized")
	default:
		g.record(c.pull, event{kind: approved, by: c.user, head: c.pull.head})
		c.created()
	}
}

func (g gitlab) takeUnapproval(c *call) {
	if !c.pull.hasApproved(c.user) || g.dismiss(c.pull, c.user) != nil {
		c.notFound()
		return
	}
	c.created()
}

// takeNote runs two of the commands that a line of a note can hold.
func (g gitlab) takeNote(c *call) {
	note, ok := read[struct {
		Body     string
		Position *gitlabPosition
	}](c)
	if !ok {
		return
	}
	e := event{kind: commented, by: c.user, head: c.pull.head, body: note.Body}
	if at := note.Position; at != nil {
		e.head, e.line = at.Head, Line{at.NewPath, cmp.Or(at.New, at.Old), at.New == 0}
		if !g.isInDiff(c.pull, e.head, e.line, 0) {
			c.fail(http.StatusBadRequest, `400 Bad request - Note {:line_code=>["can't be blank", "must be a valid line code"]}`)
			return
		}
	}
	switch lines := strings.Split(note.Body, "\n"); {
	case slices.Contains(lines, "/submit_review requested_changes"):
		e = event{kind: rejected, by: c.user, head: c.pull.head}
	case slices.Contains(lines, "/close"):
		c.pull.state = closed
	}
	g.record(c.pull, e)
	c.created()
}
