package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"rein/internal/git"
)

type gitlabPipeline struct {
	ID      int64
	Project int64 `json:"project_id"` // a fork's pipeline runs in the fork
	SHA     commitID
	Ref     string
}

// A gitlabJob is a CI job or a status, which GitLab lists together.
type gitlabJob struct {
	ID                        int64
	Name, Status, Description string
}

// latestJob returns the result of the last job with a name, of those that were not skipped.
func latestJob(jobs []gitlabJob, name string) Status {
	jobs = slices.DeleteFunc(jobs, func(j gitlabJob) bool { return j.Name != name || j.Status == "skipped" })
	if len(jobs) == 0 {
		return Status{Name: name}
	}
	job := slices.MaxFunc(jobs, func(a, b gitlabJob) int { return cmp.Compare(a.ID, b.ID) })
	status := Status{Name: name, State: Pending, Description: job.Description}
	switch job.Status {
	case "success":
		status.State = Success
	case "failed", "canceled", "canceling":
		status.State = Failure
	}
	return status
}

func (g *gitlab) commitPath(commit git.ID) string {
	return g.project + "/repository/commits/" + escapeID(commit)
}

func (g *gitlab) Status(ctx context.Context, commit git.ID, name string) (Status, error) {
	jobs, err := list[gitlabJob](ctx, g.client, g.commitPath(commit)+"/statuses?name="+url.QueryEscape(name))
	if status := latestJob(jobs, name); status.State != "" || err != nil {
		return status, err
	}
	jobs, err = g.pipelineJobs(ctx, commit)
	// A fork may keep its pipelines to itself.
	if errors.Is(err, ErrNotFound) || statusOf(err) == http.StatusForbidden {
		return Status{Name: name, Description: "the token may not read the merge request's pipeline"}, nil
	}
	return latestJob(jobs, name), err
}

// pipelineJobs finds the jobs that the commit's own list lacks: those in a fork, or on a trial merge of the commit.
func (g *gitlab) pipelineJobs(ctx context.Context, commit git.ID) ([]gitlabJob, error) {
	p, err := g.pullAt(ctx, commit)
	if p.Pipeline.SHA == "" || err != nil {
		return nil, err
	}
	if tested := git.ID(p.Pipeline.SHA); tested != commit {
		// Just after a push, the pipeline is still that of the commit before.
		merge, _, err := get[struct {
			Parents []commitID `json:"parent_ids"`
		}](ctx, g.client, g.commitPath(tested))
		isTrialMerge := strings.HasPrefix(p.Pipeline.Ref, "refs/merge-requests/") && slices.Index(merge.Parents, commitID(commit)) == 1
		if !isTrialMerge || err != nil {
			return nil, err
		}
	}
	return list[gitlabJob](ctx, g.client, fmt.Sprintf("/projects/%d/pipelines/%d/jobs", p.Pipeline.Project, p.Pipeline.ID))
}

// pullAt returns the open merge request whose head is the commit, or else the zero value.
func (g *gitlab) pullAt(ctx context.Context, commit git.ID) (gitlabPull, error) {
	pulls, err := list[gitlabPull](ctx, g.client, g.commitPath(commit)+"/merge_requests")
	i := slices.IndexFunc(pulls, func(p gitlabPull) bool { return git.ID(p.SHA) == commit && p.pull().State == Open })
	if i < 0 || err != nil {
		return gitlabPull{}, err
	}
	p, _, err := get[gitlabPull](ctx, g.client, g.pullPath(pulls[i].Number))
	return p, err
}

type gitlabStatus struct {
	Name        string `json:"name"`
	State       string `json:"state"`
	Description string `json:"description"`
	Ref         string `json:"ref,omitempty"`
	Pipeline    int64  `json:"pipeline_id,omitempty"`
}

func (g *gitlab) SetStatus(ctx context.Context, commit git.ID, s Status) error {
	p, err := g.pullAt(ctx, commit)
	if err != nil {
		return err
	}
	// GitLab needs a ref for a fork's commit. Left to choose, it would also start a second pipeline beside the merge request's.
	status := gitlabStatus{Name: s.Name, State: string(s.State), Description: shorten(s.Description, 255), Ref: p.Source}
	if git.ID(p.Pipeline.SHA) == commit && p.Pipeline.Project == p.TargetProject {
		status.Ref, status.Pipeline = p.Pipeline.Ref, p.Pipeline.ID
	}
	if s.State == Failure {
		status.State = "failed"
	}
	path := g.project + "/statuses/" + escapeID(commit)
	err = post(ctx, g.client, path, status)
	// A status that is pending cannot be made pending again. Ending it lets a new one take its place.
	if statusOf(err) == http.StatusBadRequest && s.State == Pending {
		ended := status
		ended.State = "canceled"
		if post(ctx, g.client, path, ended) == nil {
			return post(ctx, g.client, path, status)
		}
	}
	return err
}
