package ship

import (
	"cmp"
	"path/filepath"
	"slices"

	"rein/agent/builtin"
	"rein/agent/reviewer"
	"rein/project"
	"rein/project/identity"
)

// KeepWorker returns the settings to run with. A resumed run keeps its worker unless the
// user has named one now, and its model unless they have named that.
func (r *Run) KeepWorker(settings identity.Worker, workerNamed bool, model string) identity.Worker {
	if !workerNamed && r.Worker != "" {
		settings.Use, settings.Model = r.Worker, cmp.Or(model, r.Model)
	}
	return settings
}

// Warnings returns what the owner should know before a run's first attempt.
func Warnings(p *project.Project, settings identity.Settings, run *Run) (warnings []string) {
	if slices.ContainsFunc(run.Tasks, func(t *Task) bool { return t.Attempts > 0 }) {
		return nil
	}
	builtIn := func() (builtin.Reader, error) { return builtin.NewReader(settings) }
	runner := reviewer.Runner{Project: p, Settings: settings.Reviewer, BuiltIn: builtIn}
	if runner.Ready() != nil {
		warnings = append(warnings, "there is no reviewer, so the work will wait for a person's review")
	}
	changed, _ := p.Changed(p.Repo.StartStatus())
	for file := range changed {
		if filepath.Join(p.Repo.WorkTree, file) != run.Plan {
			return append(warnings, "workers start from a commit, so they will not see uncommitted changes, such as "+file)
		}
	}
	return warnings
}
