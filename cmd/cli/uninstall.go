package cli

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/githooks"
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
	done, err := githooks.Uninstall(s.repo)
	s.warnAll(done.Notes)
	if err != nil {
		return err
	}
	if len(done.Own) > 0 {
		if err := s.repo.Reset(done.Own...); err != nil {
			return err
		}
	}
	settings, complete, err := s.disconnect()
	if done.Edited = append(done.Edited, settings...); err != nil {
		return err
	}
	if err := s.withdrawPolicy(); err != nil {
		return err
	}
	var answer error
	outcome := "rein's hooks are removed."
	if !complete {
		answer, outcome = errNo, "rein's hooks are removed, but for what was left alone."
	}
	if s.json {
		return errors.Join(answer, s.printJSON(done))
	}
	s.say(outcome)
	var t table
	for _, file := range done.Edited {
		t.add("restored", file)
	}
	if policy, _ := s.project.WorkFile(gate.PolicyFile); policy != nil {
		t.add("kept", gate.Dir+"/ and the records, which others may rely on")
	}
	t.print(s.stdout, "  ")
	return answer
}

// withdrawPolicy removes a policy that is uncommitted and exactly as init wrote it.
func (s *session) withdrawPolicy() error {
	committed, _ := s.gate.Current()
	draft, _ := s.project.DraftRules()
	if committed != nil || draft == nil || s.user.Member(draft.Team) == nil {
		return nil
	}
	files, err := s.initialFiles(draft.Profile)
	if err != nil {
		return err
	}
	for _, f := range files {
		if data, err := s.project.WorkFile(f.name); err != nil || string(data) != f.content {
			return err
		}
	}
	if err := s.repo.Unstage(gate.PolicyFile, gate.SignersFile); err != nil {
		return err
	}
	for _, f := range files {
		if err := os.Remove(filepath.Join(s.repo.WorkTree, f.name)); err != nil {
			return err
		}
	}
	_ = os.Remove(filepath.Join(s.repo.WorkTree, gate.Dir)) // stays if it holds anything else
	return nil
}
