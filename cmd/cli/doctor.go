package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"rein/setup/doctor"
)

func (s *session) doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "look for problems with the set-up, and say how to fix each",
		Description: "It fetches the records and runs no check. It exits 1 if there is a problem.",
		Flags:       []cli.Flag{jsonFlag()},
		Action:      s.inRepo(s.doctor),
	}
}

func (s *session) doctor(*cli.Context) error {
	findings, err := doctor.Examine(s.project)
	if err != nil {
		return err
	}
	var answer error
	if slices.ContainsFunc(findings, func(one doctor.Finding) bool { return !one.OK }) {
		answer = errNo
	}
	if s.json {
		return errors.Join(answer, s.printJSON(struct {
			OK       bool             `json:"ok"`
			Findings []doctor.Finding `json:"findings"`
		}{answer == nil, findings}))
	}
	var t table
	for _, one := range findings {
		if one.OK {
			t = append(t, []string{"ok", one.Topic, one.Text})
		} else {
			t = append(t, []string{"problem", one.Topic, one.Text}, []string{"", "", "fix: " + one.Fix})
		}
	}
	t.print(s.stdout, "")
	return answer
}
