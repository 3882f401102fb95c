// Package checks runs a project's checks and records the result on the exact
// tree that ran.
//
// A run passes only if it can show that it did: a test command that executes no
// test, a missing tool and a tree that changes meanwhile are "cannot verify".
package checks

import (
	"cmp"
	"slices"

	"rein/detect"
	"rein/gate"
	"rein/internal/text"
)

// The reasons why a run cannot verify.
const (
	NothingToRun  gate.Code = "nothing-to-run"
	NoTests       gate.Code = "no-tests"
	ToolMissing   gate.Code = "tool-missing"
	TreeChanged   gate.Code = "tree-changed"
	PrepareFailed gate.Code = "prepare-failed"
	WouldApply    gate.Code = "would-apply"
	Interrupted   gate.Code = "interrupted"
)

// A Job is one command, and the need that it helps to meet.
type Job struct {
	detect.Command
	Project gate.Folder `json:"project"`

	need gate.Need
	of   int // the number of jobs for that need
	// insistsOnNames has the runner name each test even where the tests could notice. Such a run is no evidence.
	insistsOnNames bool
}

// Name is the slot, and the folder if it is not the top.
func (j Job) Name() string {
	if j.Dir == "." {
		return string(j.Slot)
	}
	return string(j.Slot) + " in " + j.Dir
}

// A Plan is the commands for some needs.
type Plan struct {
	Jobs     []Job            `json:"checks"`
	Projects []detect.Project `json:"projects"`
	// Bare are the needs for which no command was found.
	Bare []gate.Need `json:"-"`
}

// NewPlan takes each need's command from the policy or, failing that, from the files.
func NewPlan(find Finder, needs []gate.Need) (Plan, error) {
	plan := Plan{Jobs: []Job{}, Projects: []detect.Project{}}
	for _, n := range needs {
		var commands []detect.Command
		if n.Command == "" || n.Slot == detect.Render && n.URL == "" {
			project, err := plan.project(find, n.Project)
			if err != nil {
				return plan, err
			}
			commands = slices.DeleteFunc(slices.Clone(project.Commands), func(c detect.Command) bool { return c.Slot != n.Slot })
		}
		if n.Command != "" {
			commands = []detect.Command{{Slot: n.Slot, Dir: string(n.Project), Run: n.Command, Source: gate.PolicyFile}}
		}
		if len(commands) == 0 {
			plan.Bare = append(plan.Bare, n)
		}
		for _, c := range commands {
			if c.Slot == detect.Render {
				c.URL = cmp.Or(n.URL, c.URL, "http://localhost:{port}/")
			}
			plan.Jobs = append(plan.Jobs, Job{Command: c, Project: n.Project, need: n, of: len(commands)})
		}
	}
	return plan, nil
}

// CriteriaJobs returns the jobs for the commands of a definition of done.
func CriteriaJobs(c gate.Checks, source string, commands []string) []Job {
	jobs := make([]Job, len(commands))
	for i, command := range commands {
		found := detect.Command{Slot: detect.Criterion, Dir: ".", Run: command, Source: source}
		jobs[i] = Job{Command: found, Project: ".", need: c.NeedOf(command), of: 1}
	}
	return jobs
}

// Describe adds a project to the plan even if no command had to be found in it.
func (p *Plan) Describe(find Finder, dir gate.Folder) error {
	_, err := p.project(find, dir)
	return err
}

func (p *Plan) project(find Finder, dir gate.Folder) (detect.Project, error) {
	if i := slices.IndexFunc(p.Projects, func(known detect.Project) bool { return known.Dir == string(dir) }); i >= 0 {
		return p.Projects[i], nil
	}
	project, err := find(string(dir))
	if err == nil {
		p.Projects = append(p.Projects, project)
	}
	return project, err
}

// Candidates lists the projects that were found and are not checked.
func (p Plan) Candidates() []string {
	var all []string
	for _, project := range p.Projects {
		all = append(all, project.Candidates...)
	}
	return all
}

// Slots lists the slots that have a command.
func (p Plan) Slots() []detect.Slot {
	return slices.DeleteFunc(detect.Slots(), func(s detect.Slot) bool {
		return !slices.ContainsFunc(p.Jobs, func(j Job) bool { return j.Slot == s })
	})
}

// Gaps returns why even a plan that passes would verify too little. The wanted
// slots must each have a command. Where none is named there must be a test,
// since a linter alone says nothing about whether the code works.
func (p Plan) Gaps(wanted []detect.Slot) []gate.Problem {
	untested := len(wanted) == 0 && !slices.ContainsFunc(p.Slots(), detect.Slot.RunsTests) &&
		!slices.ContainsFunc(p.Projects, func(project detect.Project) bool { return slices.Contains(project.Subtypes, detect.Infrastructure) })
	var bare []string
	key := ""
	for _, n := range p.Bare {
		if slices.Contains(wanted, n.Slot) || untested && n.Slot == detect.Test {
			if bare, key = append(bare, n.String()), string(n.Slot); n.Slot == detect.Render {
				key = "serve"
			}
		}
	}
	if len(bare) == 0 && len(p.Jobs) > 0 {
		return nil
	}
	problem := gate.Problem{Code: NothingToRun, Summary: "there is no check to run",
		Details: []gate.Detail{{Label: "under [checks] in " + gate.PolicyFile + ", set", Text: `test = "COMMAND"`}},
		Fixes:   []gate.Fix{{Label: "see what was found", Command: "rein detect"}}}
	if len(p.Jobs) > 0 || len(wanted) > 0 && len(bare) > 0 {
		problem.Summary = "there is no command for " + text.Some(bare, 10)
		problem.Details[0].Text = key + ` = "COMMAND"`
		if len(wanted) == 0 {
			problem.Details[0].Text += `, or test = "" to do without`
		}
	}
	if candidates := p.Candidates(); len(candidates) > 1 {
		problem.Summary = "there are several projects here, and rein does not guess which to check"
		problem.Details[0].Text = SubprojectsSetting(candidates)
	}
	return []gate.Problem{problem}
}

// SubprojectsSetting is the line that makes rein check those folders.
func SubprojectsSetting(dirs []string) string { return "subprojects = " + text.List(dirs) }

// Usual lists the slots that run where none is named. Starting a server takes
// the policy's word.
func Usual(c gate.Checks) []detect.Slot {
	return slices.DeleteFunc(detect.Slots(), func(s detect.Slot) bool {
		return s == detect.Render && !slices.Contains(c.Required(), s) &&
			!slices.ContainsFunc(c.Needs([]detect.Slot{s}, Always), func(n gate.Need) bool { return n.Command != "" })
	})
}

// Always takes every subproject as changed.
func Always(gate.Folder) bool { return true }
