package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/checker"
)

func (s *session) detectCommand() *cli.Command {
	return &cli.Command{
		Name: "detect", Usage: "show each check's command, and where it comes from",
		Description: "It runs nothing. For each slot, [checks] in the policy wins over a task runner\n" +
			"(just, Task, make, mise), which wins over the stack's usual command.",
		Flags:  []cli.Flag{jsonFlag()},
		Action: s.detect,
	}
}

func (s *session) detect(*cli.Context) error {
	found, err := s.survey()
	if err != nil {
		return err
	}
	plan, settings := found.Plan, found.Settings
	if s.json {
		return s.printJSON(struct {
			checks.Plan
			Require   []detect.Slot     `json:"require"`
			Unchecked checker.Unchecked `json:"unchecked"`
		}{plan, settings.Required(), found.Unchecked})
	}
	for _, p := range plan.Projects {
		if len(p.Stacks)+len(p.Subtypes) > 0 {
			s.say(describeProject(p))
		}
	}
	var t table
	for _, slot := range detect.Slots() {
		jobs := slices.DeleteFunc(slices.Clone(plan.Jobs), func(j checks.Job) bool { return j.Slot != slot })
		for _, j := range jobs {
			remark := "from " + j.Source
			if slices.Contains(settings.Required(), slot) {
				remark += ", required"
			} else if !slices.Contains(checks.Usual(settings), slot) {
				remark += ", runs if required"
			}
			t = append(t, []string{j.Name(), j.Run, remark})
		}
		if len(jobs) == 0 && slot != detect.Render {
			t = append(t, []string{string(slot), "none"})
		}
	}
	t.print(s.stdout, "")
	s.printUnchecked(found)
	return nil
}

func (s *session) printUnchecked(found checker.Survey) {
	for _, part := range found.Unchecked.Stacks {
		s.say("Not checked: " + part.String() + ". To check it, set a test command that runs its tests too, under [checks] in " +
			gate.PolicyFile + ".")
	}
	projects := found.Unchecked.Projects
	if len(projects) == 0 {
		return
	}
	s.say("Not checked: " + text.Some(projects, 20) + ". To check them, add under [checks] in " + gate.PolicyFile + ":")
	var listed []string
	for _, dir := range found.Settings.Subprojects {
		listed = append(listed, string(dir))
	}
	if len(listed) == 0 && len(found.Projects[0].Stacks) > 0 {
		listed = []string{"."}
	}
	s.say("  " + checks.SubprojectsSetting(append(listed, projects...)))
}

func describeProject(p detect.Project) string {
	line := "Found " + text.Join(p.Stacks)
	switch {
	case len(p.Stacks) == 0:
		line += text.Join(p.Subtypes)
	case len(p.Subtypes) > 0:
		line += " (" + text.Join(p.Subtypes) + ")"
	}
	if p.Dir != "." {
		line += " in " + p.Dir
	}
	return line + "."
}

// survey finds the commands here, even outside a repository.
func (s *session) survey() (checker.Survey, error) {
	if err := s.open(); errors.Is(err, git.ErrNoRepository) {
		return checker.SurveyFolder(".")
	} else if err != nil {
		return checker.Survey{}, err
	}
	return checker.SurveyProject(s.project)
}
