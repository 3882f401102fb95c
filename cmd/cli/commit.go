package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin/terminal"
	"rein/agent/enforce"
	"rein/agent/reviewer"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/text"
	"rein/notes"
	"rein/project/approval"
	"rein/project/brief"
	"rein/project/commit"
)

func (s *session) commitCommand() *cli.Command {
	return &cli.Command{
		Name: "commit", Usage: "check the change, get its review, commit it, and finish its definition of done",
		Description: "It stops at the first thing that fails. A person on a terminal is shown the brief and the diff, and asked.\n" +
			"For anyone else, a model reviews, which can take minutes. Exit codes: 0 committed, 1 stopped, 126 cannot tell.",
		Flags: []cli.Flag{
			&cli.GenericFlag{Name: "message", Aliases: []string{"m"}, Value: &repeated{}, Usage: "a paragraph of the commit's `MESSAGE`"},
			switchFlag("all", "take every change to a tracked file, as git does; a new file needs git add", "a"),
			switchFlag("step", "commit a step towards the definition of done, which stays open"),
			&cli.IntSliceFlag{Name: "met", Usage: "tick criterion `N`, which has no command"},
			&cli.StringFlag{Name: "reason", Usage: "the `REASON` for changing what tests expect, which the reviewer sees"},
			expectFailFlag(), reviewerFlag(), jsonFlag(),
		},
		Action: s.inRepo(s.commit),
	}
}

func commitRequest(ctx *cli.Context) commit.Request {
	req := commit.Request{
		Paragraphs: valuesOf(ctx, "message"),
		All:        ctx.Bool("all"), IsStep: ctx.Bool("step"), Met: ctx.IntSlice("met"),
	}
	for _, name := range []string{"reason", "reviewer"} {
		if ctx.IsSet(name) {
			req.Options += " --" + name + " " + text.Shell(ctx.String(name))
		}
	}
	if ctx.Bool("expect-fail") {
		req.Options += " --expect-fail"
	}
	return req
}

// A committing is one rein commit, as the terminal sees it.
type committing struct {
	*session
	request commit.Request
	runner  *reviewer.Runner
	run     *reviewer.Run // the model's, if one was asked
}

func (s *session) commit(ctx *cli.Context) (err error) {
	c := &committing{session: s, request: commitRequest(ctx)}
	isPerson := isTerminal(s.stdin) && !s.json && s.user.Agent() == nil
	if err := commit.RefuseReplay(s.project); err != nil {
		return err
	}
	switch {
	case len(c.request.Paragraphs) == 0 && (!isPerson || ctx.IsSet("message")):
		return usageError(`this needs a message: rein commit -m "MESSAGE"`)
	case s.repo.WorkTree == "":
		return usageError("this needs a work tree")
	case !s.repo.IsWritable():
		return s.cannotRecord("nothing could be committed")
	}
	c.runner, err = s.modelReviewer(ctx)
	if err != nil {
		return err
	}
	s.checkHooks()
	door := commit.Door{Check: s.checker(), Review: c.askModel, Stdin: s.stdin, Stdout: s.stderr, Stderr: s.stderr}
	door.IsSecret = enforce.SecretFiles(s.repo.WorkTree)
	door.Check.Reason, door.Check.ExpectFailure = ctx.String("reason"), ctx.Bool("expect-fail")
	if isPerson && !ctx.IsSet("reviewer") {
		door.Review = c.askPerson
	}
	result, err := commit.Run(s.project, c.request, door)
	if err != nil && !errors.Is(err, errNo) {
		if result.Commit != "" {
			s.warn("the commit " + result.Commit.Short() + " was made, but its definition of done is still open")
		}
		return err
	}
	return c.print(result)
}

func (c *committing) askModel(change gate.Change, checked []checks.Result) error {
	running, stop := untilInterrupted()
	defer stop()
	run, err := c.runner.ReviewChecked(running, change, checked)
	if err != nil {
		return err
	}
	c.run = &run
	if !c.json {
		for _, o := range run.Reviews {
			c.printOutcome(describe(change), o)
		}
	}
	if run.Verdict == notes.Approve {
		return nil
	}
	p := gate.Problem{Code: gate.ReviewRejected, Summary: "the reviewer rejected it"}
	if len(run.Problems) > 0 {
		p = run.Problems[0]
	}
	return &gate.Refusal{Problem: p}
}

func (c *committing) askPerson(change gate.Change, _ []checks.Result) error {
	b, err := brief.Of(c.project, change)
	if err != nil {
		return err
	}
	briefPrinter{s: c.session, Brief: b}.printWith(nil)
	c.say("")
	patches, err := approval.ToConfirm(c.project, change, c.warn)
	if err := errors.Join(err, c.showPatches(patches)); err != nil {
		return err
	}
	result, err := approval.Sign(c.project, approval.Request{Kind: notes.Approve, Change: change}, c)
	c.warnOf(result.Unsent)
	return err
}

// Warn, Tell and Confirm make a committing the approval.Person.
func (c *committing) Warn(line string) { c.warn(line) }

func (c *committing) Tell(w approval.Work) { terminalReviewer{s: c.session}.Tell(w) }

func (c *committing) Confirm(gate.Change, notes.Key) error {
	if err := terminal.DropTypeAhead(c.stdin); err != nil {
		return err
	}
	asking, stop := untilInterrupted()
	defer stop()
	answer := make(chan bool, 1)
	go func() { answer <- c.agrees("Approve this change, and commit it?") }()
	select {
	case agreed := <-answer:
		if agreed {
			return nil
		}
	case <-asking.Done():
	}
	c.warn("nothing was signed or committed")
	return errNo
}

func (c *committing) print(r commit.Result) error {
	var answer error
	if r.Unverified {
		answer = errCannotTell
	} else if !r.OK {
		answer = errNo
	}
	if c.json {
		return errors.Join(answer, c.printJSON(struct {
			commit.Result
			Review *reviewer.Run `json:"review,omitempty"`
		}{r, c.run}))
	}
	for _, p := range r.Problems {
		c.printProblem("not committed", p)
	}
	if !r.OK {
		return answer
	}
	if r.Commit != "" {
		made, err := c.repo.Read(string(r.Commit))
		if err != nil {
			return err
		}
		_, subject := made.Summary()
		c.say("Committed " + r.Commit.Short() + " " + subject)
	}
	c.sayWeakened(r.Checks)
	if c.run != nil && slices.ContainsFunc(c.run.Reviews, func(o reviewer.Outcome) bool { return o.Sensitive }) {
		c.say("It touches a sensitive path, so it needs a person's approval to merge (" + string(gate.ReviewNeedsPerson) + ").")
	}
	switch {
	case r.Criteria != nil && r.Criteria.Finished:
		c.say("Finished: " + r.Criteria.Definition.Title)
	case len(r.LeftOver) > 0:
		c.say("The definition of done stays open, since the commit lacks: " + text.Some(r.LeftOver, 5))
		rest := commit.AddCommand(c.project, r.LeftOver) + ` && rein commit -m "MESSAGE"`
		table{{"commit that too:", rest}, {"or close it:", "rein dod finish"}}.print(c.stdout, "  ")
	case r.Criteria != nil:
		c.say("Still open: " + r.Criteria.Definition.Title)
	case len(r.Change.LeftOut) > 0:
		c.warn("untracked, and left out: " + text.Some(r.Change.LeftOut, 5))
	}
	return nil
}
