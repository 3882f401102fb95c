package forge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Each merge request has one pipeline, whose id is its number. It runs on a trial merge of the head, so
// its jobs are not among the head's own statuses.
type gitlabPipeline struct {
	ID      int    `json:"id"`
	Project int    `json:"project_id"`
	SHA     string `json:"sha"`
	Ref     string `json:"ref"`
}

// trialMerge makes up an id for the trial merge of a head. Applied to that id, it gives the head again.
func trialMerge(head string) string {
	digits := []byte(head)
	slices.Reverse(digits)
	return string(digits)
}

func (g gitlab) showPull(c *call) {
	p, form := c.pull, g.pull(c.pull)
	if len(g.jobs(p.head, true)) > 0 {
		form.Pipeline = gitlabPipeline{p.number, 1, trialMerge(p.head), fmt.Sprintf("refs/merge-requests/%d/merge", p.number)}
	}
	reply(c, form)
}

func (g gitlab) showCommit(c *call) {
	for _, p := range g.pulls {
		if trialMerge(p.head) == c.PathValue("commit") {
			reply(c, struct {
				Parents []string `json:"parent_ids"`
			}{[]string{p.events[0].targetTip, p.head}})
			return
		}
	}
	c.notFound()
}

func (g gitlab) listPullsOfCommit(c *call) {
	if commit, ok := c.commit(); ok {
		reply(c, each(page(c, g.pullsAt(commit)), g.pull))
	}
}

type gitlabJob struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Status      string `json:"status"`
	Description string `json:"description"`
}

// jobs lists a commit's results: those in its merge request's pipeline, or else the rest.
func (g gitlab) jobs(commit string, isInPipeline bool) (jobs []gitlabJob) {
	hasPipeline := slices.ContainsFunc(g.pullsAt(commit), func(p *pull) bool { return p.state == open })
	for _, s := range g.latestStatuses(commit) {
		if (s.IsJob && hasPipeline) == isInPipeline {
			jobs = append(jobs, gitlabJob{s.id, s.Name, strings.Replace(s.State, "failure", "failed", 1), s.Description})
		}
	}
	return jobs
}

func (g gitlab) listJobs(c *call) { reply(c, page(c, g.jobs(c.pull.head, true))) }

func (g gitlab) listStatuses(c *call) {
	if commit, ok := c.commit(); ok {
		reply(c, page(c, slices.DeleteFunc(g.jobs(commit, false), func(j gitlabJob) bool { return j.Name != c.FormValue("name") })))
	}
}

func (g gitlab) takeStatus(c *call) {
	commit, ok := c.commit()
	if !ok {
		return
	}
	status, ok := read[struct{ Name, State, Description, Ref string }](c)
	isPending := slices.ContainsFunc(g.jobs(commit, false), func(j gitlabJob) bool {
		return j.Name == status.Name && j.Status == "pending"
	})
	isInFork := slices.ContainsFunc(g.pullsAt(commit), func(p *pull) bool { return p.fork != "" })
	switch {
	case !ok:
	case !slices.Contains([]string{"pending", "running", "success", "failed", "canceled", "skipped"}, status.State):
		c.fail(http.StatusBadRequest, "state does not have a valid value")
	case status.Ref == "" && isInFork:
		c.fail(http.StatusNotFound, "404 References for commit Not Found")
	case isPending && status.State == "pending":
		c.fail(http.StatusBadRequest, "Cannot transition status via :enqueue from :pending")
	default:
		state := strings.Replace(status.State, "failed", "failure", 1)
		g.setStatus(commit, Status{Name: status.Name, State: state, Description: status.Description})
		c.created()
	}
}
