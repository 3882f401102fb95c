package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"rein/cmd/web/review"
	"rein/project/comments"
)

func (s *session) openCommand() *cli.Command {
	return &cli.Command{
		Name: "open", ArgsUsage: changeArgument, Usage: "read, comment on and sign the change in a browser",
		Description: "With no change to take, it opens the queue. It serves the page until Ctrl-C, or until the page\n" +
			"has been closed for two minutes. In a coding agent's session the page takes comments, and cannot sign.",
		Flags: changeFlags(
			switchFlag("wait", "end with the person's verdict, print it with the open comments, and exit 0 only if they approved"),
			switchFlag("no-browser", "only print the address"),
		),
		Action: s.inRepo(s.reviewOpen),
	}
}

func (s *session) reviewOpen(ctx *cli.Context) error {
	c, err := s.change(ctx)
	if err != nil {
		return err
	}
	options := review.Options{Name: ctx.Args().First(), All: ctx.Bool("all") || s.project.Private, Wait: ctx.Bool("wait")}
	if c.Pull != nil {
		options.Name = "--pr " + ctx.String("pr")
	}
	if options.Wait || options.Name != "" || !c.Empty() {
		_, err = s.project.RulesToReview(c, "rein review open")
	}
	if err != nil {
		return err
	}
	running, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	server, err := review.Listen(s.repo, c, options)
	if err != nil {
		return err
	}
	if err := s.printAddress(server.URL(), options.Wait); err != nil {
		return err
	}
	if !ctx.Bool("no-browser") {
		if err := review.OpenBrowser(server.URL()); err != nil {
			s.warn("open the address yourself, since no browser started: " + err.Error())
		}
	}
	outcome, err := server.Serve(running)
	if err != nil || !options.Wait {
		return err
	}
	return s.printVerdict(outcome)
}

// printAddress leaves standard output to the verdict, if one is to come.
func (s *session) printAddress(url string, waits bool) error {
	switch {
	case waits:
		s.warn("waiting for the review at " + url)
	case s.json:
		return s.printJSON(struct {
			URL string `json:"url"`
		}{url})
	default:
		s.say("The review is at " + url)
		s.say("The address lets one browser in. Ctrl-C ends it.")
	}
	return nil
}

func (s *session) printVerdict(o review.Outcome) error {
	slices.SortStableFunc(o.Comments, comments.ByPlace)
	var answer error
	if !o.OK {
		answer = errNo
	}
	if s.json {
		if err := s.printJSON(o); err != nil {
			return err
		}
		return answer
	}
	s.say(verdictLine(o))
	if o.Reason != "" {
		s.say("  " + o.Reason)
	}
	if o.MovedOn {
		s.say("The change has moved on since. That was about tree " + o.Tree.Short() + ".")
	}
	for _, t := range o.Comments {
		s.say("")
		for _, line := range threadLines(t) {
			s.say(line)
		}
	}
	return answer
}

func verdictLine(o review.Outcome) string {
	switch {
	case o.Verdict == review.Approved:
		return "Approved by " + o.By + "."
	case o.Verdict == review.ChangesRequested && o.Signed:
		return "Changes requested by " + o.By + "."
	case o.Verdict == review.ChangesRequested:
		return "Changes requested. Nothing was signed."
	}
	return "The review ended with no verdict."
}
