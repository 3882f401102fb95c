package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/internal/text"
	"rein/project/comments"
)

func textFlag() cli.Flag {
	return &cli.StringFlag{Name: "message", Aliases: []string{"m"}, Usage: "the `TEXT`, which is shared with the records"}
}

func (s *session) commentCommand() *cli.Command {
	return &cli.Command{
		Name: "comment", ArgsUsage: "FILE:LINE|ID " + changeArgument, Usage: "comment on a line, or reply to a comment",
		Description: "FILE:10-14 is a range of lines, and FILE alone the whole file. Lines are numbered as the change leaves them.\n" +
			"A comment is signed, follows its line, and reaches the agent that works on the branch.",
		Flags:  changeFlags(textFlag()),
		Action: s.inRepo(s.reviewComment),
	}
}

func (s *session) commentsCommand() *cli.Command {
	return &cli.Command{
		Name: "comments", ArgsUsage: changeArgument, Usage: "list the open comments on the change, and a model's findings",
		Flags:  changeFlags(switchFlag("resolved", "list the resolved comments too")),
		Action: s.inRepo(s.reviewComments),
	}
}

func (s *session) resolveCommand() *cli.Command {
	return &cli.Command{
		Name: "resolve", ArgsUsage: "ID...", Usage: "close comments that need nothing more",
		Description: "Only a person resolves a person's comment. A person's reply opens it again.",
		Flags:       []cli.Flag{textFlag(), pullFlag(), jsonFlag()},
		Action:      s.inRepo(s.reviewResolve),
	}
}

func (s *session) reviewComment(ctx *cli.Context) error {
	target, words := ctx.Args().First(), ctx.String("message")
	if target == "" || words == "" {
		return usageError(`say where and what, as in: rein review comment cart.go:12 -m "This leaves out tax"`)
	}
	writer := comments.Writer{Project: s.project}
	if comments.LooksLikeID(target) && ctx.NArg() == 1 {
		if err := s.bringComments(ctx); err != nil {
			return err
		}
		result, err := writer.Reply(target, words)
		return s.printWritten("Replied to", result, err)
	}
	c, err := s.namedChange(ctx, ctx.Args().Get(1))
	if err == nil && c.Empty() && ctx.NArg() == 1 && c.Pull == nil {
		c, err = s.gate.Select("HEAD")
	}
	if err != nil {
		return err
	}
	spot, err := comments.FindSpot(s.project, c, target)
	if err != nil {
		return err
	}
	if _, err := s.project.RulesToReview(c, "rein review comment "+text.Shell(target)); err != nil {
		return err
	}
	if err := s.requireRead(ctx, c, "rein review comment "+text.Shell(target)); err != nil {
		return err
	}
	result, err := writer.Add(c, spot, words)
	return s.printWritten("Added", result, err)
}

func (s *session) reviewResolve(ctx *cli.Context) error {
	if !ctx.Args().Present() {
		return usageError("name a comment by its id; rein review comments lists them")
	}
	if err := s.bringComments(ctx); err != nil {
		return err
	}
	var resolved []comments.Result
	for _, id := range ctx.Args().Slice() {
		result, err := comments.Writer{Project: s.project}.Resolve(id, ctx.String("message"))
		if err != nil {
			return err
		}
		if resolved = append(resolved, result); !s.json {
			s.sayWritten("Resolved", result)
		}
	}
	if s.json {
		return s.printJSON(resolved)
	}
	return nil
}

func (s *session) printWritten(verb string, r comments.Result, err error) error {
	switch {
	case err != nil:
		return err
	case s.json:
		s.warnOf(r.Unsent)
		return s.printJSON(r)
	}
	s.sayWritten(verb, r)
	return nil
}

func (s *session) sayWritten(verb string, r comments.Result) {
	s.warnOf(r.Unsent)
	line := verb + " comment " + r.Thread.ID + " on " + r.Thread.Place() + "."
	if r.Sent {
		line += " It is on the remote."
	}
	s.say(line)
}

func (s *session) reviewComments(ctx *cli.Context) error {
	c, err := s.change(ctx)
	if err != nil {
		return err
	}
	all, err := comments.On(s.project, c)
	found, findingsErr := comments.Findings(s.project, c)
	if err := errors.Join(err, findingsErr); err != nil {
		return err
	}
	threads := all
	if !ctx.Bool("resolved") {
		threads = comments.Open(all)
	}
	hidden := len(all) - len(threads)
	threads = append(append([]comments.Thread{}, threads...), found...)
	slices.SortStableFunc(threads, comments.ByPlace)
	if s.json {
		return s.printJSON(threads)
	}
	for i, t := range threads {
		if i > 0 {
			s.say("")
		}
		for _, line := range threadLines(t) {
			s.say(line)
		}
	}
	switch {
	case hidden > 0:
		s.warn("--resolved lists " + text.Count(hidden, "resolved comment"))
	case len(threads) == 0:
		s.warn("there are no comments")
	}
	return nil
}

// threadLines indents what was said, so that none of it can pass for another thread's heading.
func threadLines(t comments.Thread) []string {
	lines := []string{t.Heading()}
	if t.Quote != "" {
		lines = append(lines, "  | "+t.Quote)
	}
	for _, m := range t.Messages {
		said := strings.Split(strings.ReplaceAll(m.Text, "\r\n", "\n"), "\n")
		lines = append(lines, "  "+m.Author()+": "+said[0])
		for _, more := range said[1:] {
			lines = append(lines, "      "+more)
		}
	}
	return lines
}
