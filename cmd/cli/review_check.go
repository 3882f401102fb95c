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
	if stage == gate.AtCommit && c.Tip == "" {
		v = s.project.OfferRetry(v)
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
	var approvers, bots, overriders []string
	add := func(names *[]string, name string) {
		if !slices.Contains(*names, name) {
			*names = append(*names, name)
		}
	}
	for _, f := range v.Commits {
		if f.State == gate.Overridden {
			add(&overriders, f.Override.Signer())
		}
		for _, r := range f.Reviewers {
			if r.Bot {
				add(&bots, r.Email)
			} else {
				add(&approvers, r.String())
			}
		}
	}
	var parts []string
	for i, names := range [][]string{approvers, bots, overriders} {
		if len(names) > 0 {
			parts = append(parts, []string{"approved by ", "signed by the bot ", "overridden by "}[i]+strings.Join(names, ", "))
		}
	}
	switch len(parts) {
	case 0:
		return "needs no review before a " + string(v.Stage)
	case 1:
		return "is " + parts[0]
	default:
		return "is in part " + strings.Join(parts, ", and in part ")
	}
}
