package cli

import "github.com/urfave/cli/v2"

func (s *session) attestCommand() *cli.Command { return &cli.Command{Name: "attest"} }
