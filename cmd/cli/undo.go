package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin/terminal"
	"rein/agent/undo"
	"rein/gate"
	"rein/internal/text"
	"rein/project/identity"
)

func (s *session) undoCommand() *cli.Command {
	return &cli.Command{
		Name: "undo", ArgsUsage: "[PATH...]", Usage: "take back what an agent did to your files",
		Description: "With no PATH it takes back the last step that changed files, and with one the last change\n" +
			"to that path. It leaves the index and later work alone, and is itself a step that can be undone.",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "to", Usage: "go back to before step `ID`", DefaultText: "the last"},
			&cli.IntFlag{Name: "step", Usage: "take back step `ID` alone", DefaultText: "the last"},
			&cli.IntFlag{Name: "lost", Usage: "bring back the work that step `ID` lost, and no more", DefaultText: "none"},
			switchFlag("yes", "do not ask", "y"), jsonFlag(),
		},
		Action:      s.undo,
		Subcommands: []*cli.Command{s.undoListCommand(), s.undoDiffCommand(), s.undoShowCommand(), s.undoDismissCommand()},
	}
}

// undoTree returns the tree of this folder. It needs no repository, as that may be what was lost.
func undoTree() (undo.Tree, error) {
	here, err := filepath.Abs(".")
	if err != nil {
		return undo.Tree{}, err
	}
	settings, _ := identity.ReadSettings() // a mistake there must not stand between a person and their work
	return undo.At(here, settings.Undo)
}

// currentTree is undoTree after a snapshot. What is stored can be read even if that fails.
func (s *session) currentTree() (undo.Tree, error) {
	tree, err := undoTree()
	if err != nil {
		return tree, err
	}
	if settings, _ := identity.ReadSettings(); settings.Undo.Off {
		s.warn("undo.off is set, so nothing since then has been kept")
	} else if err := tree.Refresh(); err != nil && !errors.Is(err, syscall.EROFS) {
		s.warn("no new snapshot could be taken: " + err.Error())
	}
	return tree, nil
}

func undoPaths(tree undo.Tree, names []string) ([]undo.Path, error) {
	var paths []undo.Path
	for _, name := range names {
		file, err := filepath.Abs(name)
		if err != nil || name == "" {
			return nil, errors.Join(usagef("%q is not a path", name), err)
		}
		paths = append(paths, tree.PathOf(file))
	}
	return paths, nil
}

func (s *session) undo(ctx *cli.Context) error {
	r := undo.Request{To: ctx.Int("to"), Step: ctx.Int("step"), Lost: ctx.Int("lost")}
	switch given := slices.DeleteFunc([]string{"to", "step", "lost"}, func(flag string) bool { return !ctx.IsSet(flag) }); {
	case len(given) > 1:
		return usageError("give only one of --to, --step and --lost")
	case len(given) == 1 && ctx.Int(given[0]) < 1:
		return usageError("steps are numbered from 1; see: rein undo list")
	}
	tree, err := s.currentTree()
	if err != nil {
		return err
	}
	if r.Paths, err = undoPaths(tree, ctx.Args().Slice()); err != nil {
		return err
	}
	plan, err := tree.Plan(r)
	if err != nil {
		return s.withUndoHint(err, ctx.Args().First())
	}
	s.printPlan(tree, plan)
	if len(plan.Changes) == 0 {
		return s.printUndone(plan, undo.Outcome{Changes: plan.Changes, Left: plan.Left})
	}
	if !ctx.Bool("yes") && !s.agrees("Undo it?") {
		again := undo.Request{To: r.To, Step: r.Step, Lost: r.Lost}.Command() + " --yes"
		if ctx.NArg() > 0 {
			again += " -- " + strings.Join(quoted(ctx.Args().Slice()), " ")
		}
		return s.refuseWith("nothing changed", gate.Problem{
			Code: "undo-unconfirmed", Summary: "the answer was not yes", Fixes: []gate.Fix{{Label: "to go ahead", Command: again}},
		})
	}
	outcome, err := tree.Apply(plan)
	if errors.Is(err, syscall.EROFS) {
		return &gate.Problem{Code: "undo-read-only", Summary: "an undo first keeps the files as they are, and its store is read-only here",
			Details: []gate.Detail{{Label: "in a sandbox", Text: "run this command again with escalated permissions, or ask the user to"}}}
	} else if err != nil {
		return err
	}
	for _, left := range outcome.Left[len(plan.Left):] {
		s.warn("left " + string(left.Path) + " as it is: " + left.Why)
	}
	return s.printUndone(plan, outcome)
}

// withUndoHint guesses what was meant by a first argument that names no changed file.
func (s *session) withUndoHint(err error, word string) error {
	if !is[*undo.NoStepError](err) {
		return err
	}
	hint := "rein undo list"
	if _, notNumber := strconv.Atoi(word); notNumber == nil {
		hint = "rein undo --step " + word
	}
	if meant := s.commands().follow([]string{"undo"}).nearest(word); meant != "" {
		hint = meant
	}
	return usagef("%v, counted from the top of the work tree; try: %s", err, hint)
}

// agrees asks a question to which no answer is a no.
func (s *session) agrees(question string) bool {
	if s.asker != nil {
		return s.asker(question)
	}
	answer := s.readAnswer(question + " [y]es, [N]o:")
	if !isTerminal(s.stdin) {
		_, _ = fmt.Fprintln(s.stderr)
	}
	return terminal.IsYes(answer)
}

// maxPlanned is how many files of a plan are printed.
const maxPlanned = 200

func (s *session) printPlan(tree undo.Tree, plan undo.Plan) {
	if len(plan.Steps) == 0 {
		return
	}
	var t table
	for _, step := range plan.Steps[:min(len(plan.Steps), 10)] {
		t = append(t, []string{fmt.Sprint("step ", step.ID), stepTime(step) + "  " + stepCommand(step)})
		if step.Failure != "" {
			t = append(t, []string{"", "its snapshot failed, so it may have changed more: " + step.Failure})
		}
	}
	if more := len(plan.Steps) - 10; more > 0 {
		t = append(t, []string{"", "and " + text.Count(more, "earlier step")})
	}
	for _, c := range plan.Changes[:min(len(plan.Changes), maxPlanned)] {
		t = append(t, []string{plannedVerb(c), string(c.Path)})
	}
	if more := len(plan.Changes) - maxPlanned; more > 0 {
		t = append(t, []string{"", "and " + text.Count(more, "more file")})
	}
	for _, left := range plan.Left[:min(len(plan.Left), maxPlanned)] {
		verb := "leave"
		if left.Staged {
			verb = "note"
		}
		t = append(t, []string{verb, string(left.Path) + ": " + left.Why})
		if left.Step != 0 {
			t = append(t, []string{"", "to see that version: " + showCommand(tree, left)})
		}
	}
	s.present("In "+tree.Top+", this takes back:", t)
}

func plannedVerb(c undo.Change) string {
	switch {
	case !c.After.Exists():
		return "delete"
	case !c.Before.Exists():
		return "restore"
	default:
		return "revert"
	}
}

// showCommand names the file from the folder that it will be pasted in.
func showCommand(tree undo.Tree, left undo.Left) string {
	file := tree.File(left.Path)
	if here, err := filepath.Abs("."); err == nil && tree.PathOf(here) == "" && !strings.HasPrefix(string(left.Path), "-") {
		file = string(left.Path)
	}
	word := text.Shell(file)
	if text.Safe(file) != file {
		word = "$'" + text.Safe(strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(file)) + "'" // where the shell reads the escapes back
	}
	command := fmt.Sprintf("rein undo show %d %s", left.Step, word)
	if left.Staged {
		command += " --staged"
	}
	return command
}

func (s *session) printUndone(plan undo.Plan, o undo.Outcome) error {
	var answer error
	if !o.IsWhole(plan) {
		answer = errNo
	}
	switch {
	case s.json:
		return errors.Join(answer, s.printJSON(struct {
			OK bool `json:"ok"`
			undo.Outcome
		}{answer == nil, o}))
	case len(plan.Steps) == 0:
		s.say("There is nothing to undo: no call of an agent has changed a file here. To see what changed between calls: rein undo list")
	case len(o.Changes) == 0 && answer == nil:
		s.say("Nothing changed: the files are already as they were.")
	case len(o.Changes) == 0:
		s.say("Nothing changed.")
	default:
		s.say(fmt.Sprintf("Took back %s, as step %d. To reverse that: rein undo --step %[2]d", text.Count(len(o.Changes), "file"), o.Step))
	}
	return answer
}
