package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/text"
)

func (s *session) gateCommand() *cli.Command {
	return &cli.Command{
		Name: "gate", Usage: "run the checks, and record the result on the tree that ran",
		Description: "It checks the files as they are, untracked ones included. A command that has passed\n" +
			"on the same tree is not run again. Exit codes: 0 pass, 1 fail, 126 cannot verify.",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "only", Usage: "run these `SLOTS` alone: " + join(detect.Slots())},
			switchFlag("staged", "check what is staged"),
			&cli.StringFlag{Name: "rev", Usage: "check this commit or `TREE`"},
			switchFlag("affected", "run only the tests that the change can reach; this is no evidence"),
			&cli.StringFlag{Name: "since", Usage: "the change starts at this commit or `TREE`", DefaultText: "the protected branch"},
			&cli.StringFlag{Name: "policy", Usage: "take the commands from this `COMMIT`'s policy", DefaultText: "the tree's own"},
			switchFlag("force", "run what has passed already, and subprojects that did not change"),
			switchFlag("probe", "only say whether each command can start; this certifies nothing"),
			switchFlag("verbose", "show the commands' output as it comes", "v"),
			jsonFlag(),
		},
		Action: s.inRepo(s.runGate),
	}
}

func (s *session) runGate(ctx *cli.Context) error {
	only, err := parseSlots(ctx.StringSlice("only"))
	switch {
	case err != nil:
		return err
	case ctx.Bool("staged") && ctx.IsSet("rev"):
		return usageError("--staged and --rev each name a tree; give one")
	case ctx.Bool("probe") && (ctx.Bool("staged") || ctx.IsSet("rev") || ctx.Bool("affected")):
		return usageError("--probe looks at the work tree's commands, so it goes with no --staged, --rev or --affected")
	case ctx.Bool("probe"):
		return s.probe(only)
	}
	subject, err := s.gateSubject(ctx.Bool("staged"), ctx.String("rev"))
	if err != nil {
		return err
	}
	rules, team, err := s.gateRules(subject, ctx.String("policy"))
	if err != nil {
		return err
	}
	if ctx.IsSet("policy") {
		if rules.Checks, err = s.gate.Following(rules.Checks, subject.tree); err != nil {
			return err
		}
	}
	req := checks.Request{Tree: subject.tree, Commit: subject.commit, InPlace: subject.inPlace, Checks: rules.Checks,
		Stage: gate.AtCommit, Force: ctx.Bool("force"), Affected: ctx.Bool("affected")}
	changed, err := s.gateScope(&req, ctx.String("since"))
	if err != nil {
		return err
	}
	slots, wanted := checks.Usual(rules.Checks), rules.Checks.Required()
	if len(only) > 0 {
		slots, wanted = only, only
	}
	plan, err := checks.NewPlan(checks.InTree(s.repo, subject.tree), rules.Checks.Needs(slots, changed))
	if err != nil {
		return err
	}
	gaps := plan.Gaps(wanted)
	if len(plan.Jobs)+len(plan.Bare) == 0 && len(rules.Checks.Needs(slots, checks.Always)) > 0 {
		gaps = []gate.Problem{{Code: checks.NothingToRun, Summary: "no subproject has changed, so there is nothing to run or to require",
			Fixes: []gate.Fix{{Label: "check them all", Command: "rein gate --force"}}}}
	}
	runner := s.runner(team, ctx.Bool("verbose"))
	runner.Signer = s.project.Signer
	req.Jobs = plan.Jobs
	results, err := s.runChecks(runner, req)
	if err != nil {
		return err
	}
	report := checks.NewReport(subject.tree, results, gaps)
	report.Repeats(sameSubject(ctx))
	if len(subject.untracked) > 0 && !s.json && report.Outcome == checks.Pass && !req.Affected {
		s.warn("the tree that passed holds untracked files, so commit them with the rest or ignore them: " + text.Some(subject.untracked, 5))
	}
	if others := plan.Candidates(); len(others) > 0 && len(gaps) == 0 && !s.json {
		s.warn(notChecked(others))
	}
	return s.printReport(report, req.Affected)
}

// sameSubject returns the options that make another run check what this one did.
func sameSubject(ctx *cli.Context) (options string) {
	if ctx.Bool("staged") {
		options = " --staged"
	}
	for _, name := range []string{"rev", "since", "policy"} {
		if ctx.IsSet(name) {
			options += " --" + name + " " + text.Shell(ctx.String(name))
		}
	}
	return options
}

func notChecked(projects []string) string {
	return "not checked: " + text.Some(projects, 5) + "; to see how to add them, run: rein detect"
}

func parseSlots(names []string) ([]detect.Slot, error) {
	var chosen gate.Checks
	for _, name := range names {
		var slot gate.Slot
		if err := slot.UnmarshalText([]byte(name)); err != nil {
			return nil, usagef("--only: %v", err)
		}
		chosen.Require = append(chosen.Require, slot)
	}
	return chosen.Required(), nil
}

// A gateSubject is the tree to check.
type gateSubject struct {
	tree, commit git.ID
	inPlace      bool // the files on disk are that tree
	untracked    []string
}

// gateSubject takes the files as they are, unless a tree is named. That one is
// always checked out, so that no ignored file can stand in for one that it lacks.
func (s *session) gateSubject(staged bool, rev string) (g gateSubject, err error) {
	if rev != "" {
		g.tree, g.commit, err = s.gate.Tree(rev)
		return g, err
	}
	asked := s.repo.StartStatus()
	// While git looks at the files, get ready for the usual answer.
	if head, _ := s.repo.Resolve("HEAD^{tree}"); head != "" {
		_, _ = s.gate.RulesAt(head)
		_ = s.gate.Runs().Load(head)
	}
	status, err := asked()
	switch g.commit, g.inPlace = status.Head, !staged; {
	case err != nil:
	case len(status.Unmerged) > 0:
		err = git.ErrUnmerged
	case staged:
		g.tree, err = s.repo.StagedTreeOf(status)
	default:
		g.tree, g.untracked, err = checks.WorkTree(s.repo, status)
	}
	return g, err
}

// gateRules returns the policy to take the commands from, and the team whose
// runs spare this one: the committed one, which the tree cannot add itself to.
func (s *session) gateRules(g gateSubject, from string) (policy gate.Policy, team gate.Team, err error) {
	source := g.tree
	if from != "" {
		if source, _, err = s.gate.Tree(from); err != nil {
			return policy, team, err
		}
	}
	current, _ := s.gate.Current()
	if current != nil {
		team = current.Team
	}
	text, err := s.repo.Read(string(source) + ":" + gate.PolicyFile)
	switch {
	case err != nil:
	case text.ID != "":
		policy, err = gate.ParsePolicy(text.Data)
	case from != "":
		err = gate.ErrNoPolicy
	case current != nil:
		policy = current.Policy
	default:
		policy = gate.DefaultPolicy(gate.Standard)
	}
	return policy, team, err
}

// gateScope works out what has changed, where that decides what runs.
func (s *session) gateScope(req *checks.Request, since string) (changed func(gate.Folder) bool, err error) {
	if len(req.Checks.Subprojects) == 0 && !req.Affected && since == "" {
		return checks.Always, nil
	}
	var base git.ID
	if since != "" {
		base, _, err = s.gate.Tree(since)
	} else {
		base, err = s.gate.Start(req.Commit)
	}
	if err != nil {
		return nil, err
	}
	if req.Affected {
		changes, err := s.repo.Diff(base, req.Tree)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			req.Changed = append(req.Changed, c.Path)
		}
	}
	if base == req.Tree || req.Force {
		base = s.repo.EmptyTree
	}
	return s.gate.ChangedIn(req.Checks, base, req.Tree)
}

func (s *session) runner(team gate.Team, verbose bool) *checks.Runner {
	r := &checks.Runner{Repo: s.repo, Gate: s.gate, Team: team, Env: os.Environ()}
	if verbose {
		r.Output = s.stderr
	}
	return r
}

func (s *session) probe(only []detect.Slot) error {
	plan, settings, err := s.workPlan()
	if err != nil {
		return err
	}
	slots := checks.Usual(settings)
	wanted := settings.Required()
	if len(only) > 0 {
		slots, wanted = only, only
	}
	plan.Jobs = slices.DeleteFunc(plan.Jobs, func(j checks.Job) bool { return !slices.Contains(slots, j.Slot) })
	results, err := s.runner(gate.Team{}, false).Probe(settings, plan.Jobs)
	if err != nil {
		return err
	}
	report := checks.NewReport("", results, plan.Gaps(wanted))
	if s.json {
		return errors.Join(answerOf(report), s.printJSON(reportJSON{report.Outcome == checks.Pass, false, report}))
	}
	var t table
	for _, r := range results {
		t = append(t, []string{r.Name(), cmp.Or(map[checks.Outcome]string{checks.Pass: "can start"}[r.Outcome], "cannot start"), strings.TrimSpace(r.Run)})
	}
	t.print(s.stdout, "")
	for _, p := range report.Problems {
		s.printProblem("cannot verify", p)
	}
	s.say("No check ran, so this certifies nothing.")
	return answerOf(report)
}
