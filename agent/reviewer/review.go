// Package reviewer gets a change judged by a fresh, read-only model reviewer, and
// records the verdict.
//
// A reviewer's answer is never taken on trust: anything but a well-formed verdict
// is a *gate.Problem, and records nothing.
package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rein/agent/builtin"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/project/findings"
	"rein/project/identity"
	"rein/trail"
	"rein/trail/dod"
)

// A Runner runs reviews in one project. Call Ready first.
type Runner struct {
	Project  *project.Project
	Settings identity.Reviewer
	Env      []string
	Say      func(progress string)
	// BuiltIn returns rein's own agent as a reviewer, or why it cannot be one.
	BuiltIn func() (builtin.Reader, error)

	reviewers []reviewer
}

// A Job is a step that is ready for a reviewer.
type Job struct {
	step  gate.Step
	brief brief
}

// An Outcome is the verdict on one step or plan.
type Outcome struct {
	Verdict   notes.Kind  `json:"verdict"`
	Commit    git.ID      `json:"commit,omitempty"`
	Model     notes.Model `json:"model"`
	Parts     int         `json:"parts"`
	Narrowed  bool        `json:"narrowed"` // only what was new was read
	Sensitive bool        `json:"security_pass"`
	findings.Report
}

// Prepare finds the least that a reviewer must read to vouch for the step.
func (r *Runner) Prepare(step gate.Step, rules gate.Rules, tasks []*dod.Task) (Job, error) {
	repo := r.Project.Repo
	whole, err := readMaterial(repo, step.Patch)
	fits := err == nil
	if !fits && !errors.Is(err, errTooLarge) {
		return Job{}, err
	}
	b := brief{material: whole, whole: whole.paths, tasks: tasks}
	type start struct {
		tree git.ID
		what string
	}
	var starts []start
	for _, tree := range step.Approved {
		starts = append(starts, start{tree, "an approval"})
	}
	if step.Rejected != nil {
		// Without its findings, or with a part unread, a rejection vouches for nothing.
		report := findings.ReportOf(repo.StateDir(), step.Rejected)
		if b.earlier = blocking(report.Findings); report.Whole && len(b.earlier) > 0 {
			starts = append(starts, start{step.Rejected.Tree, "the rejected draft"})
		}
	}
	for _, s := range starts {
		m, err := readMaterial(repo, gate.Patch{From: s.tree, To: step.To, OnlyInHistory: step.OnlyInHistory})
		if err != nil && !errors.Is(err, errTooLarge) {
			return Job{}, err
		}
		if err == nil && m.diff != "" && (!fits || len(m.diff) < len(b.diff)) {
			maps.Copy(m.lines, whole.lines)
			b.material, b.since, fits = m, s.what, true
		}
	}
	if !fits {
		return Job{}, &gate.Problem{Code: TooLarge, Summary: "the diff is larger than a model review's limit of 2 MiB",
			Details: []gate.Detail{{Label: "instead", Text: "commit and review it in smaller steps, or ask a person to run rein review approve"}}}
	}
	b.depth = depthOf(b.diff)
	b.sensitive = slices.DeleteFunc(slices.Clone(b.paths), func(path string) bool { return !rules.IsSensitive(path) })
	return Job{step, b}, nil
}

// Review gets a verdict on the job, and records it.
func (r *Runner) Review(ctx context.Context, job Job, results []checks.Result) (Outcome, error) {
	job.brief.checks = results
	label := "the change"
	if job.step.Commit != "" {
		label = "commit " + job.step.Commit.Short()
	}
	o, err := r.judge(ctx, job.step.To, label, job.brief)
	if err != nil {
		return o, err
	}
	if o.Commit = job.step.Commit; len(job.brief.tasks) > 0 {
		o.Model.Task = job.brief.tasks[len(job.brief.tasks)-1].Name
	}
	return o, r.record(job.step.Record, o)
}

// Plan gets a verdict on a plan for the tree. It signs nothing, so it cannot approve code.
func (r *Runner) Plan(ctx context.Context, tree git.ID, name, plan string) (Outcome, error) {
	body := "+" + strings.ReplaceAll(strings.TrimSuffix(plan, "\n"), "\n", "\n+")
	m := material{diff: fmt.Sprintf("%sa/%s b/%[2]s\n@@ -0,0 +1 @@\n%s\n", fileHeader, text.Safe(name), body),
		lines: map[string]int{name: strings.Count(plan, "\n") + 1}}
	return r.judge(ctx, tree, name, brief{material: m, plan: true})
}

// judge goes on after a part is rejected, so that one round finds everything.
func (r *Runner) judge(ctx context.Context, tree git.ID, label string, b brief) (Outcome, error) {
	parts := split(b.diff, partSize)
	o := Outcome{Verdict: notes.Approve, Parts: len(parts), Narrowed: b.since != "", Sensitive: len(b.sensitive) > 0,
		Report: findings.Report{Findings: []findings.Finding{}, Whole: true}}
	for i, part := range parts {
		what := label
		if len(parts) > 1 {
			what = fmt.Sprintf("%s (part %d of %d)", label, i+1, len(parts))
		}
		v, err := r.ask(ctx, tree, what, b.prompt(part, i+1, len(parts)), b.lines)
		if err != nil && o.Verdict == notes.Approve {
			return Outcome{}, err
		}
		if err != nil {
			r.Say("the rejection stands, but the rest is unread: " + err.Error())
			o.Whole = false
			break
		}
		if v.Verdict == notes.Reject {
			o.Verdict = notes.Reject
		}
		o.Summary, o.Findings = strings.TrimSpace(o.Summary+" "+v.Summary), append(o.Findings, v.Findings...)
	}
	by, blocks := r.reviewers[0], len(blocking(o.Findings))
	o.Model = notes.Model{Reviewer: string(by.name), Name: by.model, Depth: b.depth.name, Blocking: blocks, Other: len(o.Findings) - blocks}
	return o, nil
}

func (r *Runner) record(record notes.Record, o Outcome) error {
	repo, store := r.Project.Repo, r.Project.Gate.Reviews()
	signer, email, err := r.Project.Signer()
	if err != nil {
		return err
	}
	if record.Kind, record.By, record.Model = o.Verdict, email, &o.Model; o.Verdict == notes.Reject {
		record.Via, record.Shown, record.Commits = nil, nil, 0
	}
	signed, err := notes.Sign(record, signer, notes.Auto)
	if err != nil {
		return err
	}
	if err := o.Save(repo.StateDir(), signed); err != nil {
		return err
	}
	if err := store.AppendVerdict(signed); err != nil {
		return err
	}
	for _, f := range o.Findings {
		trail.NoteSetback(repo.StateDir(), trail.Setback{Time: time.Now(), Finding: true, Code: f.Category,
			Subject: text.Cut(cmp.Or(f.Title, f.File), 200), Occasion: string(record.Tree)})
	}
	return nil
}
