package cli

import "github.com/urfave/cli/v2"

func (s *session) blameCommand() *cli.Command { return &cli.Command{Name: "blame"} }
