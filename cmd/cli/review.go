package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/review"
	"rein/internal/text"
	"rein/project/pulls"
)

const changeArgument = "[TREE|COMMIT|A..B]"

func (s *session) reviewCommand() *cli.Command {
	return &cli.Command{
		Name: "review", Usage: "read, approve or reject a change",
		Description: "With no argument, these commands take the staged change; if nothing is staged,\n" +
			"what git commit -a would take; with nothing changed, this branch since the protected one.",
		Subcommands: []*cli.Command{
			s.queueCommand(),
			s.briefCommand(),
			s.openCommand(),
			s.diffCommand(), s.approveCommand(), s.rejectCommand(), s.overrideCommand(),
			s.commentCommand(), s.commentsCommand(), s.resolveCommand(),
			s.reviewRunCommand(), s.checkCommand(), s.listCommand(),
		},
	}
}

func changeFlags(more ...cli.Flag) []cli.Flag {
	return append(more, pullFlag(), switchFlag("all", "take the whole work tree, untracked files included"), jsonFlag())
}

// change returns the change that a review command is about.
func (s *session) change(ctx *cli.Context) (gate.Change, error) {
	return s.namedChange(ctx, ctx.Args().First())
}

func (s *session) namedChange(ctx *cli.Context, name string) (gate.Change, error) {
	if ctx.IsSet("pr") {
		return s.pullChange(ctx, name)
	}
	if name != "" {
		if ctx.Bool("all") {
			return gate.Change{}, usageError("--all takes the work tree, so it goes with no argument")
		}
		c, err := pulls.Select(s.project, name)
		if err == nil && c.Whole != "" && !s.json {
			before := ctx.Args().Slice()[:ctx.NArg()-1]
			command := slices.Concat([]string{"rein review", ctx.Command.Name}, quoted(before), []string{c.Whole})
			s.warn("this is only the last commit of " + name + ", which has more; for all of it, run: " + strings.Join(command, " "))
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
	if c.Pull != nil {
		what = fmt.Sprintf("%s at %s (%s)", review.PullTitle(c.Pull.Number), c.Tip.Short(), text.Count(len(c.Committed()), "commit"))
	}
	if c.Resolution {
		return "what the merge resolves or adds in " + what
	}
	return what
}
