package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/project/pulls"
)

func (s *session) syncCommand() *cli.Command {
	return &cli.Command{
		Name: "sync", ArgsUsage: "[REMOTE]", Usage: "exchange records with the remotes in sync.remotes",
		Description: "Both sides end with all the records of either. Every push does this too.\n" +
			"It also fetches the forge's line comments on the pull requests of your branches.",
		Flags:  []cli.Flag{jsonFlag()},
		Action: s.inRepo(s.sync),
	}
}

type syncReport struct {
	Remote   string `json:"remote"`
	Received bool   `json:"received"`
	Sent     bool   `json:"sent"`
}

func (s *session) sync(ctx *cli.Context) error {
	rules, err := s.project.Rules()
	if err != nil {
		return err
	}
	remotes, err := s.gate.SendsTo(rules.Policy)
	if err != nil {
		return err
	}
	if only := ctx.Args().First(); only != "" {
		remotes = slices.DeleteFunc(remotes, func(name string) bool { return name != only })
	}
	if len(remotes) == 0 {
		return usagef("no such remote to sync with: records go only to the configured remotes that sync.remotes in %s names (%s)",
			gate.PolicyFile, strings.Join(rules.Sync.Remotes, ", "))
	}
	var reports []syncReport
	var failures error
	for _, remote := range remotes {
		x := s.gate.Exchange(rules.Policy, remote)
		if err := x.Sync(); err != nil {
			failures = errors.Join(failures, gate.Unreachable(err))
			continue
		}
		reports = append(reports, syncReport{remote, x.Received, x.Sent})
		if !s.json {
			s.say(reports[len(reports)-1].String())
		}
	}
	if failures == nil {
		if err := pulls.UpdateOwn(ctx.Context, s.project); err != nil {
			s.warn("the forge's comments could not be fetched: " + err.Error())
		}
	}
	if failures != nil || !s.json {
		return failures
	}
	return s.printJSON(reports)
}

func (r syncReport) String() string {
	switch {
	case r.Received && r.Sent:
		return r.Remote + ": records received and sent"
	case r.Received:
		return r.Remote + ": records received"
	case r.Sent:
		return r.Remote + ": records sent"
	default:
		return r.Remote + ": up to date"
	}
}
