package pulls

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/explain"
	"rein/gate/forge/api"
	"rein/internal/text"
	"rein/project"
)

// The names of rein's results on a commit.
const (
	StatusName = "rein"
	ChecksName = "rein-checks" // the CI job that runs the required checks
)

// Refresh sets rein's status on a pull request that has been fetched, from the records that are here.
func Refresh(ctx context.Context, p *project.Project, forge api.Forge, remote string, pull api.Pull) (api.Status, error) {
	s, err := judge(p, gate.New(p.Repo), remote, pull)
	if err != nil {
		return api.Status{}, err
	}
	status, err := s.withChecks(ctx, forge, pull.Head)
	if err != nil {
		return status, err
	}
	return status, forge.SetStatus(ctx, pull.Head, status)
}

// A standing is the verdict on a pull request, in a status's few words.
type standing struct {
	State api.Result `json:"state"`
	Words string     `json:"words"`
	// LacksChecks is set where it lacks only the evidence of its checks.
	LacksChecks bool `json:"lacks_checks,omitempty"`
	// IsLanded is set where the target has its head already, as just after a merge.
	IsLanded bool `json:"landed,omitempty"`
}

// judge gives the verdict that a CI job would. The gate must have no user, whose own key would count.
func judge(p *project.Project, g *gate.Gate, remote string, pull api.Pull) (standing, error) {
	onto, err := landsOn(p, g, remote, pull)
	if err != nil {
		return standing{}, err
	}
	obtain(p, remote, pull.Head)
	v, err := g.Proposed(onto.Name, onto.Tip, pull.Head)
	if fault, isBroken := errors.AsType[*gate.ConfigError](err); isBroken {
		return standing{State: api.Failure, Words: fault.Error()}, nil
	}
	if err != nil {
		return standing{}, err
	}
	s := standingOf(v)
	if len(v.Commits) == 0 {
		s.IsLanded, err = p.Repo.IsAncestor(pull.Head, onto.Tip)
	}
	return s, err
}

// landsOn returns the pull request's target if that is protected, and otherwise the default branch: a
// status stays on its commit when the pull request is given another target.
func landsOn(p *project.Project, g *gate.Gate, remote string, pull api.Pull) (gate.Protected, error) {
	home, err := g.HomeOn(remote)
	if err != nil || !home.Rules.Protects(pull.Target) {
		return home.Branch, err
	}
	tip, err := p.Repo.Resolve(targetRef(remote, pull))
	if err != nil {
		return gate.Protected{}, err
	}
	// On a branch that is older than the policy, the change would bring its own.
	if rules, _ := g.RulesAt(tip); rules == nil {
		return home.Branch, nil
	}
	return gate.Protected{Name: pull.Target, Tip: tip}, nil
}

func standingOf(v gate.Verdict) standing {
	has := func(code gate.Code) bool {
		return slices.ContainsFunc(v.Problems, func(p gate.Problem) bool { return p.Code == code })
	}
	switch {
	case v.OK():
		return standing{State: api.Success, Words: approvalOf(v)}
	case !v.Enforced:
		return standing{State: api.Success, Words: "Not enforced: " + needOf(v.Problems[0])}
	case v.Checked().OK() && !has(gate.ChecksFailed):
		return standing{State: api.Pending, Words: approvalOf(v), LacksChecks: true}
	case has(gate.ReviewRejected), has(gate.ChecksFailed):
		return standing{State: api.Failure, Words: needOf(v.Problems[0])}
	default:
		return standing{State: api.Pending, Words: needOf(v.Problems[0])}
	}
}

func approvalOf(v gate.Verdict) string {
	var reviewers []explain.Reviewer
	for _, f := range v.Commits {
		if f.Override != nil && f.State == gate.Overridden {
			return "Overridden by " + f.Override.By + ", so its review will be owed"
		}
		for _, r := range f.Reviewers {
			reviewers = explain.WithReviewer(reviewers, r)
		}
	}
	var names []string
	for _, r := range reviewers {
		names = append(names, r.String())
	}
	if len(names) == 0 {
		return "It needs no review"
	}
	return "Approved by " + text.Some(names, 3)
}

// summaryOf replaces the summaries that are written for someone who has rein. A status is read by those who only click.
func summaryOf(p gate.Problem) string {
	switch p.Code {
	case gate.ReviewMissing:
		return "Waiting for an approval"
	case gate.ReviewNeedsColleague:
		return "Waiting for a colleague's approval"
	case gate.ReviewUnlisted:
		return "Waiting for the approval of someone who is listed in " + gate.SignersFile
	case gate.ReviewStale:
		return "It has changed since its approval, and needs another"
	default:
		return p.Summary
	}
}

func needOf(p gate.Problem) string {
	var parts []string
	for _, w := range p.Wanted {
		parts = append(parts, w.Rule+": "+w.String())
	}
	if p.Code == gate.ReviewRejected && len(p.Details) > 0 {
		parts = []string{"Rejected " + p.Details[0].Label + ": " + p.Details[0].Text}
	}
	summary := summaryOf(p) + " (" + string(p.Code) + ")"
	return text.Safe(text.OneLine(cmp.Or(strings.Join(parts, ". "), summary), 400))
}

// withChecks takes the word of the CI job for checks that have no evidence, as a fork's cannot.
func (s standing) withChecks(ctx context.Context, forge api.Forge, commit gate.ID) (api.Status, error) {
	status := api.Status{Name: StatusName, State: s.State, Description: s.Words}
	if !s.LacksChecks {
		return status, nil
	}
	job, err := forge.Status(ctx, commit, ChecksName)
	switch job.State {
	case api.Success:
		status.State = api.Success
	case api.Failure:
		status.State, status.Description = api.Failure, "The job "+ChecksName+" failed. "+s.Words
	default:
		status.Description = "Waiting for the job " + ChecksName + ", or for rein gate. " + s.Words
	}
	return status, err
}
