package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"rein/gate/forge/api"
	"rein/internal/text"
	"rein/project"
	"rein/project/identity"
	"rein/project/pulls"
)

func (s *session) forgeCommand() *cli.Command {
	return &cli.Command{
		Name: "forge", Usage: "work with GitHub, GitLab, Gitea or Forgejo",
		Subcommands: []*cli.Command{{
			Name: "sync", Usage: "sign the forge's reviews as a witness, and set the status of each open pull request",
			Description: "The token is in " + api.TokenVariable + ". The witness's private key is in " +
				identity.WitnessVariable + ", or\n" +
				"else it is your own. With no key that is listed as a witness's, it only sets the statuses.",
			Flags: []cli.Flag{
				switchFlag("watch", "keep polling, whatever fails, until it is stopped"),
				&cli.DurationFlag{Name: "interval", Value: 30 * time.Second, Usage: "with --watch, start a round every `TIME`"},
				jsonFlag(),
			},
			Action: s.inRepo(s.forgeSync),
		}},
	}
}

func (s *session) forgeSync(ctx *cli.Context) (err error) {
	interval := ctx.Duration("interval")
	if interval < 100*time.Millisecond {
		return usageError("--interval must be 100ms or more")
	}
	sync := pulls.Sync{Project: s.project}
	sync.Signer, err = identity.Witness()
	if err != nil {
		return err
	}
	sync.Forge, sync.Remote, err = s.project.Forge()
	if err != nil {
		return err
	}
	if !ctx.Bool("watch") {
		report, err := sync.Run(ctx.Context)
		return errors.Join(err, s.printSync(report, err == nil))
	}
	for isFirst := true; ; isFirst = false {
		next := time.After(interval)
		err := s.watchOnce(ctx, sync, isFirst)
		if err != nil {
			s.warn(text.OneLine(err.Error(), 500))
		}
		if limit, ok := errors.AsType[*api.Error](err); ok {
			time.Sleep(time.Until(limit.RetryAt))
		}
		<-next
	}
}

// watchOnce opens the repository afresh, so that nothing piles up over the rounds.
func (s *session) watchOnce(ctx *cli.Context, sync pulls.Sync, isFirst bool) (err error) {
	sync.Project, err = project.Here()
	if err != nil {
		return err
	}
	defer sync.Project.Close()
	report, err := sync.Run(ctx.Context)
	if isFirst || len(report.Events)+len(report.Statuses) > 0 {
		return errors.Join(err, s.printSync(report, isFirst && err == nil))
	}
	return err
}

func (s *session) printSync(r pulls.Report, withSummary bool) error {
	if s.json && (withSummary || len(r.Events)+len(r.Statuses) > 0) {
		return s.printJSON(r)
	}
	for _, e := range r.Events {
		s.say(e.String())
	}
	for _, p := range r.Statuses {
		s.say(fmt.Sprintf("#%d is %s: %s", p.Pull, p.State, p.Description))
	}
	if !withSummary {
		return nil
	}
	s.say("In step with the forge: " + text.Count(r.Open, "open pull request") + ".")
	if !r.IsWitness {
		s.warn("no review was signed, as this key is not listed as a witness's; list it with: rein trust add EMAIL KEY --witness")
	}
	return nil
}
