package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/project/tasks"
	"rein/trail"
	"rein/trail/dod"
)

func (s *session) dodCommand() *cli.Command {
	return &cli.Command{
		Name: "dod", Usage: "say what done means before the work starts, and show that it is",
		Description: "A definition of done is a Markdown checklist in the trail's dod folder.\nEach branch of each worktree has one that is active.",
		Subcommands: []*cli.Command{{
			Name: "new", ArgsUsage: "TITLE...", Usage: "write a definition, and make it the active one",
			Flags: []cli.Flag{
				&cli.GenericFlag{Name: "criterion", Value: &repeated{}, Usage: "`\"TEXT\"` or \"TEXT :: COMMAND\"; repeat it for each"},
				&cli.GenericFlag{Name: "scope", Value: &repeated{}, Usage: "a `PATH` or pattern that the work will touch; repeat it for each"},
				jsonFlag(),
			},
			Action: s.withTrail(s.dodNew),
		}, {
			Name: "use", ArgsUsage: "NAME...", Usage: "make a definition the active one, by its name or title",
			Flags: []cli.Flag{jsonFlag()}, Action: s.withTrail(s.dodUse),
		}, {
			Name: "list", Usage: "list the definitions", Flags: []cli.Flag{jsonFlag()}, Action: s.withTrail(s.dodList),
		}, {
			Name: "show", ArgsUsage: "[NAME...]", Usage: "show the active definition, or another", Flags: []cli.Flag{jsonFlag()}, Action: s.withTrail(s.dodShow),
		}, {
			Name: "check", Usage: "run the criteria's commands, and record the evidence", Flags: criteriaFlags(), Action: s.withTrail(s.dodCheck),
		}, {
			Name: "finish", Usage: "close the active definition, if every criterion is met", Flags: criteriaFlags(), Action: s.withTrail(s.dodFinish),
		}},
	}
}

// repeated collects a flag's values as they are, commas and all.
type repeated []string

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

func (r *repeated) String() string { return "" }

func valuesOf(ctx *cli.Context, flag string) (values []string) {
	all, _ := ctx.Generic(flag).(*repeated)
	for _, value := range *all {
		if strings.TrimSpace(value) != "" {
			values = append(values, value)
		}
	}
	return values
}

// A trailContext is a command line, in a project that has a trail.
type trailContext struct {
	*cli.Context
	*trail.Trail
	definitions tasks.Definitions
}

func (s *session) withTrail(action func(trailContext) error) cli.ActionFunc {
	return s.inRepo(func(ctx *cli.Context) error {
		if s.repo.WorkTree == "" {
			return usageError("this needs a work tree")
		}
		rules, err := s.project.Rules()
		if err != nil {
			return err
		}
		t := s.project.Trail(rules)
		return action(trailContext{ctx, t, tasks.In(s.project, rules, t)})
	})
}

func (c trailContext) words() string { return strings.TrimSpace(strings.Join(c.Args().Slice(), " ")) }

func (s *session) dodNew(c trailContext) error {
	if c.words() == "" {
		return usageError(`this needs a title: rein dod new "TITLE" --criterion "WHAT WILL BE TRUE :: COMMAND"`)
	}
	task, err := c.definitions.New(c.words(), valuesOf(c.Context, "scope"), valuesOf(c.Context, "criterion"))
	if err != nil {
		return err
	}
	return s.printActive(task)
}

func (s *session) dodUse(c trailContext) error {
	if c.words() == "" {
		return usageError("this needs a name or a title; see: rein dod list")
	}
	task, err := c.definitions.Use(c.words())
	if err != nil {
		return err
	}
	return s.printActive(task)
}

func (s *session) printActive(task *dod.Task) error {
	if s.json {
		return s.printTaskJSON(task, true)
	}
	s.say("Active: " + task.Title + " (" + s.project.PathFromHere(task.File) + ")")
	if !task.Counts() {
		s.warn(`it has no criteria, so it does not count yet; add "- [ ] …" lines to that file`)
	}
	return nil
}

type taskJSON struct {
	dod.Definition
	File     string          `json:"file"`
	Status   string          `json:"status"`
	Active   bool            `json:"active"`
	Weakened []dod.Criterion `json:"weakened,omitempty"`
}

func asTaskJSON(t *dod.Task, active bool) taskJSON {
	return taskJSON{t.Definition, t.File, t.Status(), active, t.Weakened()}
}

func (s *session) printTaskJSON(t *dod.Task, active bool) error {
	return s.printJSON(asTaskJSON(t, active))
}

func (s *session) dodList(c trailContext) error {
	if err := c.Restore(); err != nil {
		return err
	}
	active, _ := c.Tasks.Active()
	names, err := c.Tasks.Names()
	if err != nil {
		return err
	}
	all := []taskJSON{}
	var t table
	for _, name := range names {
		task, err := c.Tasks.Load(name)
		if task == nil {
			s.warnOf(err)
			continue
		}
		isActive, mark := active.Counts() && active.Name == name, ""
		if isActive {
			mark = "*"
		}
		all, t = append(all, asTaskJSON(task, isActive)), append(t, []string{mark, name, task.Status(), task.Title})
	}
	if s.json {
		return s.printJSON(all)
	}
	if t.print(s.stdout, ""); len(t) == 0 {
		s.warn("there is no definition of done yet; write one with: rein dod new")
	}
	return nil
}

func (s *session) dodShow(c trailContext) error {
	active, err := c.definitions.Active()
	task := active
	if c.words() != "" {
		task, err = c.definitions.Find(c.words())
	}
	if err != nil {
		return err
	}
	if task == nil {
		return c.definitions.NoneActive()
	}
	if s.json {
		return s.printTaskJSON(task, active.Counts() && active.Name == task.Name)
	}
	s.say(fmt.Sprintf("%s (%s; %s)", task.Title, task.Status(), s.project.PathFromHere(task.File)))
	if len(task.Scope) > 0 {
		s.say("Scope: " + strings.Join(task.Scope, ", "))
	}
	for i, criterion := range task.Criteria {
		s.say(fmt.Sprintf("%d. %s", i+1, strings.TrimPrefix(criterion.String(), "- ")))
	}
	s.printWeakened(task)
	return nil
}

func (s *session) printWeakened(task *dod.Task) {
	for _, c := range task.Weakened() {
		s.say("Dropped or changed after the work began: " + strings.TrimPrefix(c.String(), "- [ ] "))
	}
}
