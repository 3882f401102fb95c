package checker

import (
	"os"
	"path/filepath"
	"slices"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/project"
)

// A Survey is every check's command in the files as they are, and the settings that chose them.
type Survey struct {
	checks.Plan
	Settings  gate.Checks
	Unchecked Unchecked
}

// SurveyProject finds the commands in a project's work tree. It runs nothing.
func SurveyProject(p *project.Project) (Survey, error) {
	if p.Repo.WorkTree == "" {
		return Survey{}, git.ErrNoWorkTree
	}
	files, err := checks.WorkFiles(p.Repo)
	if err != nil {
		return Survey{}, err
	}
	policy, err := p.ReadFile(gate.PolicyFile)
	if err != nil {
		return Survey{}, err
	}
	return survey(p.Repo.WorkTree, files, policy)
}

// SurveyFolder does the same for a folder that is in no repository.
func SurveyFolder(dir string) (Survey, error) {
	files, err := checks.FolderFiles(dir)
	if err != nil {
		return Survey{}, err
	}
	policy, _ := files.Read(gate.PolicyFile)
	return survey(dir, files, policy)
}

func survey(top string, files detect.Files, policyFile []byte) (s Survey, err error) {
	policy := gate.DefaultPolicy(gate.Standard)
	if policyFile != nil {
		if policy, err = gate.ParsePolicy(policyFile); err != nil {
			return s, err
		}
	}
	s.Settings = policy.Checks
	find := checks.In(files)
	s.Unchecked = findUnchecked(find, s.Settings)
	s.Plan, err = checks.NewPlan(find, s.Settings.Needs(detect.Slots(), checks.Always))
	if err != nil {
		return s, err
	}
	for _, dir := range s.Settings.Subprojects {
		if info, err := os.Stat(filepath.Join(top, string(dir))); err != nil || !info.IsDir() {
			return s, s.Settings.NoSuchFolder(dir)
		}
	}
	if len(s.Settings.Subprojects) == 0 {
		err = s.Describe(find, ".")
	}
	return s, err
}

// A Probe says whether commands can start. It certifies nothing.
type Probe struct {
	Results []checks.Result
	Gaps    []gate.Problem // the slots that must have a command, and have none
}

// Probe tries the commands of the given slots, or else of the usual ones, and runs no check.
func (s Survey) Probe(p *project.Project, only []detect.Slot) (Probe, error) {
	slots, wanted := slotsFor(s.Settings, only)
	s.Jobs = slices.DeleteFunc(slices.Clone(s.Jobs), func(j checks.Job) bool { return !slices.Contains(slots, j.Slot) })
	results, err := Checker{Project: p}.runner(gate.Team{}).Probe(s.Settings, s.Jobs)
	return Probe{results, s.Gaps(wanted)}, err
}
