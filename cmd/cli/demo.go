package cli

import (
	"os"

	"github.com/urfave/cli/v2"

	"rein/cmd/demo"
)

func (s *session) demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "play the whole flow with real git, in a throwaway folder",
		Action: func(*cli.Context) error {
			binary, err := os.Executable()
			if err != nil {
				return err
			}
			return demo.Play(binary, s.stdout, isTerminal(s.stdout) && os.Getenv("NO_COLOR") == "")
		},
	}
}
