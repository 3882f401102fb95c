package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/setup/install"
)

func (s *session) uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:        "uninstall",
		Usage:       "remove rein's hooks and restore what was there",
		Description: "The records stay, and so does a policy that is committed or was edited.",
		Flags:       []cli.Flag{jsonFlag()},
		Action:      s.inRepo(s.uninstall),
	}
}

func (s *session) uninstall(*cli.Context) error {
	done, err := install.Uninstall(s.project)
	s.warnAll(done.Notes)
	s.warnAll(done.Warnings)
	if err != nil {
		return err
	}
	var answer error
	outcome := "rein's hooks are removed."
	if done.Incomplete {
		answer, outcome = errNo, "rein's hooks are removed, but for what was left alone."
	}
	if s.json {
		return errors.Join(answer, s.printJSON(done))
	}
	s.say(outcome)
	var t table
	for _, file := range done.Edited {
		t.add("taken out of", file)
	}
	if done.KeptPolicy {
		t.add("kept", gate.Dir+"/ and the records, which others may rely on")
	}
	t.print(s.stdout, "  ")
	return answer
}
