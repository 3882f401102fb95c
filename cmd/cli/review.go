package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
)

const changeArgument = "[TREE|COMMIT|A..B]"

func (s *session) reviewCommand() *cli.Command {
	return &cli.Command{
		Name: "review", Usage: "read, approve or reject a change",
		Description: "With no argument, these commands take the staged change; if nothing is staged,\n" +
			"what git commit -a would take; with nothing changed, this branch since the protected one.",
		Subcommands: []*cli.Command{s.diffCommand(), s.approveCommand(), s.rejectCommand(), s.reviewRunCommand(), s.checkCommand(), s.listCommand()},
	}
}

func changeFlags(more ...cli.Flag) []cli.Flag {
	return append(more, switchFlag("all", "take the whole work tree, untracked files included"), jsonFlag())
}

// change returns the change that a review command is about.
func (s *session) change(ctx *cli.Context) (gate.Change, error) {
	if ctx.Args().Present() {
		if ctx.Bool("all") {
			return gate.Change{}, usageError("--all takes the work tree, so it goes with no argument")
		}
		c, err := s.gate.Select(ctx.Args().First())
		if err == nil && c.Whole != "" && !s.json {
			s.warn("this is only the last commit of " + ctx.Args().First() + ", which has more; for all of it, run: rein review " + ctx.Command.Name + " " + c.Whole)
		}
		return c, err
	}
	c, err := s.gate.Default(ctx.Bool("all") || s.project.Private)
	if err == nil && len(c.LeftOut) > 0 && !s.json {
		s.warn("untracked, and left out: " + text.Some(c.LeftOut, 5) + " (--all takes them in)")
	}
	return c, err
}

// describe names a change in a sentence.
func describe(c gate.Change) string {
	what := "the " + string(c.Source) + " change"
	switch c.Source {
	case gate.FromTree:
		what = "tree " + c.Name
	case gate.FromCommit:
		what = "commit " + c.Name
	case gate.FromRange:
		what = fmt.Sprintf("%s (%s)", c.Name, text.Count(len(c.Committed()), "commit"))
	case gate.Staged, gate.Unstaged:
	}
	if c.Resolution {
		return "what the merge resolves or adds in " + what
	}
	return what
}
