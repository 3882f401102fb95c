package cli

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
)

func (s *session) verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Category: "Enforce", ArgsUsage: "[A..B]", Usage: "say whether B may be merged into A, by A's policy",
		Description: "It fetches the records first. With no argument it takes this branch since the\n" +
			"protected one, or all history since rein was set up where the branch adds nothing.",
		Flags:  []cli.Flag{switchFlag("no-fetch", "use the local records alone"), jsonFlag()},
		Action: s.inRepo(s.verify),
	}
}

func (s *session) verify(ctx *cli.Context) error {
	target, tip, err := s.verifyRange(ctx.Args().First())
	if err != nil {
		return err
	}
	if !ctx.Bool("no-fetch") {
		if err := s.fetchFor(target, tip); err != nil {
			return err
		}
	}
	v, err := s.gate.Range(gate.AtMerge, target, tip)
	if err != nil {
		return err
	}
	if s.json {
		return errors.Join(answer(v), s.printJSON(asJSON(v)))
	}
	return s.printVerified(v)
}

func (s *session) verifyRange(arg string) (target, tip gate.ID, err error) {
	if arg != "" {
		return s.gate.Ends(arg)
	}
	if tip, err = s.gate.Commit("HEAD"); err != nil {
		return "", "", err
	}
	if _, target, err = s.gate.Upstream(); err != nil || target == "" {
		return "", tip, err
	}
	if landed, err := s.repo.IsAncestor(tip, target); landed || err != nil {
		return "", tip, err
	}
	return target, tip, nil
}

// fetchFor fetches the records, unless the range has no policy to be judged by.
func (s *session) fetchFor(target, tip gate.ID) error {
	for _, id := range []gate.ID{target, tip} {
		if rules, _ := s.gate.RulesAt(id); rules != nil {
			return s.gate.Fetch(rules.Policy)
		}
	}
	return s.gate.Fetch(gate.DefaultPolicy(gate.Standard))
}

func (s *session) printVerified(v gate.Verdict) error {
	if !v.OK() {
		return s.refuse("merge", v)
	}
	if len(v.Commits) == 0 {
		s.say("verified: the target holds every commit already")
		return nil
	}
	s.say("verified: " + text.Count(len(v.Commits), "commit") + "; the change " + standing(v))
	var t table
	unseen := 0
	for _, f := range v.Commits {
		if f.State == gate.InRange || f.State == gate.Unreviewed {
			if unseen++; unseen <= 20 {
				t.add("no approval saw", strings.TrimSpace(f.ID.Short()+" "+f.Subject))
			}
		}
	}
	if unseen > 20 {
		t.add("no approval saw", "and "+text.Count(unseen-20, "more commit"))
	}
	t.print(s.stdout, "  ")
	return nil
}
