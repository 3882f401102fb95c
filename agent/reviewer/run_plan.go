package reviewer

import (
	"context"
	"path/filepath"
	"strings"
)

// ReviewPlan has a model review the plan that was read from a file, beside the files as
// they are. That is not recorded, and approves no code.
func (r *Runner) ReviewPlan(ctx context.Context, file, plan string) (Run, error) {
	repo := r.Project.Repo
	if err := r.Ready(); err != nil {
		return Run{}, err
	}
	// Untracked files stay out, as they do for a change.
	status, err := repo.StartStatus()()
	if err != nil {
		return Run{}, err
	}
	tree, err := repo.WorkTreeOf(status, nil)
	if err != nil {
		return Run{}, err
	}
	name := filepath.Base(file)
	if full, err := filepath.Abs(file); err == nil {
		if inside, ok := strings.CutPrefix(full, repo.WorkTree+"/"); ok {
			name = inside
		}
	}
	o, err := r.Plan(ctx, tree, name, plan)
	return Run{Plan: name, Verdict: o.Verdict, Reviews: []Outcome{o}}, err
}
