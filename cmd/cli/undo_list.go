package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/enforce"
	"rein/agent/undo"
	"rein/gate/guard/ledger"
	"rein/internal/text"
	"rein/project/identity"
)

func (s *session) undoListCommand() *cli.Command {
	return &cli.Command{
		Name: "list", ArgsUsage: "[PATH...]", Usage: "show the steps that changed files, newest first",
		Flags:  []cli.Flag{&cli.IntFlag{Name: "n", Value: 20, Usage: "show at most `N` steps"}, jsonFlag()},
		Action: s.undoList,
	}
}

func (s *session) undoList(ctx *cli.Context) error {
	tree, err := s.currentTree()
	if err != nil {
		return err
	}
	paths, err := undoPaths(tree, ctx.Args().Slice())
	if err != nil {
		return err
	}
	steps := []undo.Step{}
	for step := range tree.Steps() {
		if len(steps) >= ctx.Int("n") {
			break
		}
		if step = step.Under(paths); len(step.Changes) > 0 || step.Failure != "" {
			step.Command = ledger.Redacted(step.Command)
			steps = append(steps, step)
		}
	}
	standing := tree.Standing()
	if s.json {
		return s.printJSON(struct {
			Steps []undo.Step `json:"steps"`
			undo.Standing
		}{steps, standing})
	}
	if len(steps) == 0 && len(paths) > 0 {
		s.say("No step has changed " + undo.Names(paths, 5) + ".")
	} else if len(steps) == 0 {
		s.say("No step is recorded here.")
	}
	var t, notes table
	for _, step := range steps {
		t = append(t, stepRows(step)...)
	}
	t.print(s.stdout, "")
	for _, n := range standing.NotKept[:min(len(standing.NotKept), 20)] {
		notes.add("not kept", n.String())
	}
	if more := len(standing.NotKept) - 20; more > 0 {
		notes.add("not kept", fmt.Sprintf("and %d more, which --json lists", more))
	}
	if standing.Failure != "" {
		notes.add("failed", "the last snapshot: "+standing.Failure)
	}
	notes.print(s.stdout, "")
	return nil
}

func stepRows(step undo.Step) table {
	rows := table{{strconv.Itoa(step.ID), stepTime(step), stepCommand(step)}}
	byVerb := map[string][]undo.Path{}
	for _, c := range step.Changes {
		byVerb[c.Verb()] = append(byVerb[c.Verb()], c.Path)
	}
	for _, verb := range []string{"deleted", "changed", "created", "staged anew", "unstaged"} {
		if paths := byVerb[verb]; paths != nil {
			rows = append(rows, []string{"", "", "  " + verb + " " + undo.Names(paths, 8)})
		}
	}
	if step.Failure != "" {
		rows = append(rows, []string{"", "", "  its snapshot failed: " + step.Failure})
	}
	return rows
}

func stepTime(step undo.Step) string { return step.Time.Local().Format(time.DateTime) }

func stepCommand(step undo.Step) string {
	command := text.Cut(strings.Join(strings.Fields(ledger.Redacted(step.Command)), " "), 120)
	switch {
	case step.IsBetweenCalls():
		return "(between calls: by hand, or by a job in the background)"
	case step.Agent == undo.Undo:
		return command
	default:
		return step.Agent + ": " + command
	}
}

func (s *session) undoDiffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", ArgsUsage: "[ID] [PATH...]", Usage: "show what a step changed",
		Description: "With no ID it shows what rein undo would take back.",
		Flags:       []cli.Flag{&cli.IntFlag{Name: "to", Usage: "show step `ID` and every later one", DefaultText: "the last"}, jsonFlag()},
		Action:      s.undoDiff,
	}
}

func (s *session) undoDiff(ctx *cli.Context) error {
	tree, err := s.currentTree()
	if err != nil {
		return err
	}
	r, names := undo.Request{To: ctx.Int("to")}, ctx.Args().Slice()
	if id, err := strconv.Atoi(ctx.Args().First()); err == nil {
		r.Step, names = cmp.Or(id, -1), names[1:]
	}
	if r.Paths, err = undoPaths(tree, names); err != nil {
		return err
	}
	steps, err := tree.Select(r)
	if err != nil {
		return err
	}
	type stepJSON struct {
		undo.Step
		Diff string `json:"diff"`
	}
	all := []stepJSON{}
	for _, step := range steps {
		var diff strings.Builder
		if err := tree.Diff(&diff, step.Changes, enforce.SecretFromAgent(tree.Top)); err != nil {
			return err
		}
		if step.Command = ledger.Redacted(step.Command); s.json {
			all = append(all, stepJSON{step, diff.String()})
			continue
		}
		s.say(fmt.Sprintf("# step %d  %s  %s", step.ID, stepTime(step), stepCommand(step)))
		_, _ = io.WriteString(&text.SafeLines{To: s.stdout}, diff.String())
	}
	if s.json {
		return s.printJSON(struct {
			Steps []stepJSON `json:"steps"`
		}{all})
	}
	if len(steps) == 0 {
		s.warn("no step has changed a file here")
	}
	return nil
}

func (s *session) undoShowCommand() *cli.Command {
	return &cli.Command{
		Name: "show", ArgsUsage: "ID PATH", Usage: "print a file as it was before a step",
		Flags:  []cli.Flag{switchFlag("staged", "print the version that the index had")},
		Action: s.undoShow,
	}
}

func (s *session) undoShow(ctx *cli.Context) error {
	id, err := strconv.Atoi(ctx.Args().First())
	if err != nil || ctx.NArg() != 2 {
		return usageError("this needs a step's number and a path; see: rein undo list")
	}
	tree, err := undoTree()
	if err != nil {
		return err
	}
	paths, err := undoPaths(tree, ctx.Args().Tail())
	if err != nil {
		return err
	}
	if enforce.SecretFromAgent(tree.Top)(tree.File(paths[0])) {
		again := showCommand(tree, undo.Left{Path: paths[0], Step: id, Staged: ctx.Bool("staged")})
		return identity.Current().PeopleOnly(identity.Decision, again)
	}
	if !isTerminal(s.stdout) {
		return tree.Show(s.stdout, id, paths[0], ctx.Bool("staged"))
	}
	safe := &text.SafeLines{To: s.stdout}
	defer func() { _, _ = io.WriteString(safe, "\n") }() // the last line may lack its end
	return tree.Show(safe, id, paths[0], ctx.Bool("staged"))
}

func (s *session) undoDismissCommand() *cli.Command {
	return &cli.Command{
		Name: "dismiss", Usage: "accept the losses that rein status reports",
		Description: "Their steps stay, and can still be undone.",
		Action:      s.undoDismiss,
	}
}

func (s *session) undoDismiss(*cli.Context) error {
	if err := identity.Current().PeopleOnly(identity.Decision, "rein undo dismiss"); err != nil {
		return err
	}
	tree, err := undoTree()
	if err == nil {
		err = tree.Dismiss()
	}
	if err == nil {
		s.say("rein status no longer reports the work lost so far.")
	}
	return err
}

// undoStanding is empty where it cannot be known.
func undoStanding() undo.Standing {
	tree, err := undoTree()
	if err != nil {
		return undo.Standing{}
	}
	return tree.Standing()
}

// lossRows are the rows of rein status on uncommitted work.
func lossRows(standing undo.Standing) (t table) {
	for _, loss := range standing.Lost[max(0, len(standing.Lost)-5):] {
		if len(loss.Kept) > 0 {
			t.add("lost", fmt.Sprintf("%s; to bring back: rein undo --lost %d", undo.Names(loss.Kept, 10), loss.Step))
		}
		if len(loss.Stashed) > 0 {
			t.add("lost", undo.Names(loss.Stashed, 10)+" went into the stash; to bring back: "+loss.Unstash)
		}
		if len(loss.NotKept) > 0 {
			t.add("lost", undo.Describe(loss.NotKept)+"; there is no copy")
		}
	}
	if more := len(standing.Lost) - 5; more > 0 {
		t.add("lost", "more in "+text.Count(more, "earlier step")+"; see: rein undo list")
	}
	if len(standing.Lost) > 0 {
		t.add("lost", "if that was meant: rein undo dismiss")
	}
	if len(standing.NotKept) > 0 {
		t.add("undo", "keeps no copy of "+undo.Describe(standing.NotKept))
	}
	if standing.Failure != "" {
		t.add("undo", "the last snapshot failed: "+standing.Failure)
	}
	return t
}
