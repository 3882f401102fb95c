package cli

import (
	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/project/pulls"
)

func pullFlag() cli.Flag {
	return &cli.StringFlag{Name: "pr", Usage: "fetch and take pull request `N`, or with N@COMMIT that version of it"}
}

// bringPull fetches the pull request that --pr names.
func (s *session) bringPull(ctx *cli.Context) (pulls.Name, error) {
	name, err := pulls.ParseName(ctx.String("pr"))
	if err != nil {
		return name, err
	}
	return name, pulls.Bring(ctx.Context, s.project, name.Number, s.warn)
}

// bringComments serves a command that names a comment, and so takes no change.
func (s *session) bringComments(ctx *cli.Context) (err error) {
	if ctx.IsSet("pr") {
		_, err = s.bringPull(ctx)
	}
	return err
}

// argumentOf returns the change as the user named it, for a shell.
func argumentOf(ctx *cli.Context) string {
	switch {
	case ctx.IsSet("pr"):
		return "--pr " + text.Shell(ctx.String("pr"))
	case ctx.Args().Present():
		return text.Shell(ctx.Args().First())
	}
	return ""
}

func (s *session) pullChange(ctx *cli.Context, argument string) (gate.Change, error) {
	if argument != "" || ctx.Bool("all") {
		return gate.Change{}, usageError("--pr names the change, so it goes with no other and no --all")
	}
	name, err := s.bringPull(ctx)
	if err != nil {
		return gate.Change{}, err
	}
	return pulls.Take(s.project, name)
}

// requireRead stops a command from signing a pull request that has moved since the user read it.
func (s *session) requireRead(ctx *cli.Context, c gate.Change, command string) error {
	if c.Pull == nil {
		return nil
	}
	name, err := pulls.ParseName(ctx.String("pr"))
	if err != nil {
		return err
	}
	if words := ctx.String("message"); words != "" {
		command += " -m " + text.Shell(words)
	}
	return pulls.RequireRead(s.project, name, c, command)
}

func (s *session) sayPosted(signed pulls.Signed) {
	if signed.Posted {
		s.say("The review is on the forge.")
	}
	if signed.Status != nil {
		s.say("Its status is " + string(signed.Status.State) + ": " + signed.Status.Description)
	}
}
