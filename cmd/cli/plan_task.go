package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/project"
	"rein/trail/dod"
	"rein/trail/plan"
)

func (s *session) nextCommand() *cli.Command {
	return &cli.Command{
		Name: "next", ArgsUsage: "[FILE|CHANGE]", Usage: "take up a plan's next ready task as the definition of done",
		Flags: []cli.Flag{jsonFlag()}, Action: s.planNext,
	}
}

func (s *session) closeCommand() *cli.Command {
	return &cli.Command{
		Name: "close", ArgsUsage: "ID [FILE|CHANGE]", Usage: "run a task's verification, and tick the task if it passes",
		Flags: []cli.Flag{jsonFlag()}, Action: s.planClose,
	}
}

type planTaskJSON struct {
	OK         bool            `json:"ok"`
	File       string          `json:"file"`
	Task       plan.Task       `json:"task"`
	Definition string          `json:"definition,omitempty"`
	Runs       []checks.Result `json:"runs,omitempty"`
	Problems   []gate.Problem  `json:"problems,omitempty"`
}

// openTaskRepo makes the task's repository the session's.
func (s *session) openTaskRepo(p foundPlan, t plan.Task) error {
	dir, err := plan.RepoDir(p.top, t.Repo)
	if err != nil {
		return err
	}
	place, ok := project.Find(dir)
	if !ok {
		return git.ErrNoRepository
	}
	opened, err := place.Open()
	if err == nil {
		s.use(opened)
	}
	return err
}

// withDefinitions runs an action on the definitions of done, where rein is set up.
func (s *session) withDefinitions(ctx *cli.Context, action func(c trailContext, active *dod.Task) error) error {
	rules, err := s.project.Rules()
	if errors.Is(err, gate.ErrNoPolicy) {
		return nil
	} else if err != nil {
		return err
	}
	c := trailContext{ctx, s.project.Trail(rules), rules}
	active, err := s.project.Task(rules, c.Tasks)
	if err != nil {
		return err
	}
	return action(c, active)
}

// takeUpTask makes the task the active definition. One that already holds all of its
// criteria is used again.
func (s *session) takeUpTask(c trailContext, t plan.Task, active *dod.Task) (*dod.Task, error) {
	title, text := t.Definition()
	wanted, err := dod.Parse(title, title, []byte(text))
	if err != nil {
		return nil, err
	}
	fits := func(d *dod.Task) bool {
		return d != nil && d.Title == wanted.Title && !slices.ContainsFunc(wanted.Criteria, func(w dod.Criterion) bool {
			return !slices.ContainsFunc(d.Criteria, func(c dod.Criterion) bool { return c.Text == w.Text && c.Command == w.Command })
		})
	}
	definition := active
	for _, name := range c.Tasks.Open() {
		if !fits(definition) {
			definition, _ = c.Tasks.Load(name)
		}
	}
	if !fits(definition) {
		if definition, err = c.Tasks.Create(title, text, time.Now()); err != nil {
			return nil, err
		}
	}
	return definition, s.activate(c, definition, active)
}

func (s *session) planNext(ctx *cli.Context) error {
	p, err := findPlan(ctx.Args().First())
	if err != nil {
		return err
	}
	t, none := p.Next()
	if none != nil {
		if len(none.Details) > 0 {
			none.Fixes = []gate.Fix{{Label: "see why", Command: p.command("plan-check")}}
		}
		return s.refuseWith("", *none)
	}
	if _, err := p.Task(t.ID); err != nil {
		return err
	}
	if err := s.openTaskRepo(p, t); err != nil {
		return err
	}
	r := planTaskJSON{OK: true, File: p.File, Task: t}
	active := "No definition of done was written, as rein is not set up there; see: rein init"
	if err := s.withDefinitions(ctx, func(c trailContext, earlier *dod.Task) error {
		definition, err := s.takeUpTask(c, t, earlier)
		if err == nil {
			r.Definition, active = definition.Name, "Active: "+definition.Title+" ("+s.pathFromHere(definition.File)+")"
		}
		return err
	}); err != nil {
		return err
	}
	if s.json {
		return s.printJSON(r)
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(t.Text, "\t", "    "), "\n") {
		s.say(line)
	}
	s.say(active)
	s.say("When it is done: " + p.command("close", t.ID))
	return nil
}

// whyNotClose returns what stands in the way before anything runs, or nil.
func (s *session) whyNotClose(p foundPlan, t plan.Task) *gate.Problem {
	switch unmet, agent := p.WaitsFor()(t), s.user.Agent(); {
	case t.Done:
		return &gate.Problem{Code: plan.Closed, Summary: t.ID + " is ticked already"}
	case len(unmet) > 0:
		return &gate.Problem{Code: plan.Waiting, Summary: t.ID + " waits for " + join(unmet), Fixes: []gate.Fix{{Label: "take up what is ready", Command: p.command("next")}}}
	case !t.Closable():
		return &gate.Problem{Code: plan.NoVerification, Summary: t.Unclosable().Message}
	case t.HumanReview && agent != nil:
		return &gate.Problem{Code: gate.AgentSession, Summary: t.ID + " needs a person's review, and this is a session of " + agent.String(),
			Fixes: []gate.Fix{{Label: "ask a person to run, in a terminal of their own", Command: p.command("close", t.ID)}}}
	}
	return nil
}

func (s *session) planClose(ctx *cli.Context) error {
	if !ctx.Args().Present() {
		return usageError("this needs a task's id; see: rein next")
	}
	p, err := findPlan(ctx.Args().Get(1))
	if err != nil {
		return err
	}
	t, err := p.Task(ctx.Args().First())
	if err != nil {
		return err
	}
	if err := s.openTaskRepo(p, t); err != nil {
		return err
	}
	if problem := s.whyNotClose(p, t); problem != nil {
		return s.refuseWith("refused", *problem)
	}
	r := planTaskJSON{File: p.File, Task: t}
	subject, err := s.gateSubject(false, "")
	if err != nil {
		return err
	}
	if len(t.Verification) > 0 {
		commands := &dod.Task{File: p.shown}
		for _, command := range t.Verification {
			commands.Criteria = append(commands.Criteria, dod.Criterion{Command: command})
		}
		if r.Runs, err = s.runCriteria(subject, commands, false); err != nil {
			return err
		}
		if report := checks.NewReport(subject.tree, r.Runs, nil); report.Outcome != checks.Pass {
			return errors.Join(answerOf(report), s.printUnverified(p, r, report))
		}
	}
	ticked := false
	err = s.withDefinitions(ctx, func(c trailContext, active *dod.Task) (err error) {
		ticked = true
		r.Definition, err = s.closeDefined(c, p, t, active)
		return err
	})
	if err == nil && !ticked {
		err = p.Close(t)
	}
	if err != nil {
		return err
	}
	if r.OK, r.Task.Done = true, true; s.json {
		return s.printJSON(r)
	}
	s.say("Closed: " + t.ID + " " + t.Title)
	return nil
}

func (s *session) printUnverified(p foundPlan, r planTaskJSON, report checks.Report) error {
	r.Problems = append(slices.DeleteFunc(report.Problems, func(p gate.Problem) bool { return p.Code == gate.ChecksFailed }),
		gate.Problem{Code: plan.Unverified, Summary: r.Task.ID + " stays open: its verification has not passed",
			Fixes: []gate.Fix{{Label: "mend it, then", Command: p.command("close", r.Task.ID)}}})
	if s.json {
		return s.printJSON(r)
	}
	for _, problem := range r.Problems {
		s.printProblem("", problem)
	}
	return nil
}

// closeDefined ticks a verified task, and finishes and names its definition. Another
// definition that is open stays the active one, and so does this one if a criterion
// that was added to it is unmet.
func (s *session) closeDefined(c trailContext, p foundPlan, t plan.Task, active *dod.Task) (name string, err error) {
	if title, _ := t.Definition(); active.Counts() && active.Title != title {
		return "", p.Close(t)
	}
	definition, err := s.takeUpTask(c, t, active)
	if err == nil && len(t.Verification) == 0 {
		err = c.Tasks.Tick(definition, 0)
	}
	if err != nil {
		return "", err
	}
	// Only what was added to the definition is still to be shown.
	added := *definition
	added.Criteria = slices.DeleteFunc(slices.Clone(added.Criteria), func(c dod.Criterion) bool { return slices.Contains(t.Verification, c.Command) })
	r := criteriaReport{OK: true}
	if len(added.Criteria) > 0 {
		r, err = s.checkCriteria(c, &added)
	}
	if err == nil {
		err = p.Close(t)
	}
	if err != nil {
		return "", err
	}
	if !r.OK {
		s.warn("the definition of done stays open, as a criterion that was added to it is unmet; see: rein dod check")
		return "", nil
	}
	after, err := s.gateSubject(false, "")
	if err != nil {
		return "", err
	}
	return definition.Name, errors.Join(s.gate.Reviews().Keep(after.tree), c.Tasks.Finish(definition, after.tree, time.Now()),
		s.project.Settle(definition.Title), s.recordTask(c, definition))
}
