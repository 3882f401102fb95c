package cli

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/agent/oversight/guidance"
	"rein/gate"
)

func (s *session) guardGuidanceCommand() *cli.Command {
	return &cli.Command{
		Name: "guidance", Usage: "write safety advice for this project's tools into AGENTS.md",
		Flags: []cli.Flag{
			switchFlag("check", "write nothing, and exit with 1 if the section is out of date"),
			switchFlag("print", "write nothing, and print the advice"), jsonFlag(),
		},
		Action: s.inRepo(s.guardGuidance),
	}
}

func (s *session) guardGuidance(ctx *cli.Context) error {
	p, err := guidance.Read(s.repo)
	if err != nil {
		return err
	}
	section, top := p.Section(), s.repo.WorkTree
	current, changed := true, false
	if ctx.Bool("check") {
		current, err = section.IsIn(top, client.AgentsFile)
	} else if !ctx.Bool("print") {
		changed, err = section.Write(top, client.AgentsFile)
	}
	if err != nil {
		return usagef("%s: %v", client.AgentsFile, err)
	}
	if !current {
		err = errNo
	}
	switch {
	case s.json:
		return cmp.Or(s.printJSON(struct {
			OK      bool   `json:"ok"`
			Changed bool   `json:"changed"`
			Text    string `json:"text"`
		}{current, changed, section.Text}), err)
	case ctx.Bool("print"):
		for line := range strings.Lines(section.Text) {
			s.say(strings.TrimSuffix(line, "\n"))
		}
	case changed:
		s.say("Wrote the safety section of " + client.AgentsFile + ".")
		for _, c := range all.WithHooks() {
			if own := c.FileInPlaceOfAgents(top); own != "" {
				s.warn(c.Title + " reads " + own + " instead, until that imports " + client.AgentsFile + " with @")
			}
		}
	case current:
		s.say("The safety section of " + client.AgentsFile + " is up to date.")
	}
	if !current {
		s.printProblem("", gate.Problem{
			Code: "guidance-stale", Summary: "the safety section of " + client.AgentsFile + " is out of date",
			Fixes: []gate.Fix{{Label: "write it", Command: "rein guard guidance"}},
		})
	}
	return err
}
