package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/project"
)

func (s *session) checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", ArgsUsage: changeArgument, Usage: "say whether the change may be committed, from the local records",
		Flags:  changeFlags(switchFlag("merge", "say whether it may be merged")),
		Action: s.inRepo(s.reviewCheck),
	}
}

func (s *session) reviewCheck(ctx *cli.Context) error {
	c, err := s.change(ctx)
	if err != nil {
		return err
	}
	stage := gate.AtCommit
	if ctx.Bool("merge") {
		stage = gate.AtMerge
	}
	v, err := s.project.Check(stage, c)
	if err != nil {
		return err
	}
	if s.json {
		return errors.Join(answer(v), s.printJSON(struct {
			verdictJSON
			Change gate.Change `json:"change"`
		}{asJSON(v), c}))
	}
	switch {
	case !v.OK():
		return s.refuse(string(stage), v)
	case c.Empty():
		s.say("ok: " + project.NothingToReview)
	default:
		s.say("ok: " + describe(c) + " " + standing(v))
	}
	return nil
}

// standing says why a verdict is a yes.
func standing(v gate.Verdict) string {
	var all []string
	for _, f := range v.Commits {
		for _, r := range f.Reviewers {
			if name := r.String(); !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	if len(all) == 0 {
		return "needs no review before a " + string(v.Stage)
	}
	return "is approved by " + strings.Join(all, ", ")
}
