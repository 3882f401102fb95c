package cli

import (
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/notes"
)

func (s *session) diffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", ArgsUsage: changeArgument, Usage: "show the change, less what you have reviewed already",
		Flags:  changeFlags(switchFlag("full", "show all of it"), switchFlag("stat", "show the files and their line counts")),
		Action: s.inRepo(s.reviewDiff),
	}
}

func (s *session) reviewDiff(ctx *cli.Context) error {
	c, err := s.change(ctx)
	if err != nil {
		return err
	}
	patches := []gate.Patch{}
	var elsewhere []gate.Reviewer
	var branch string
	undone, err := s.warnIfUndone(c)
	if err != nil {
		return err
	}
	full := ctx.Bool("full") || undone
	if !c.Empty() && !full {
		if elsewhere, branch, err = s.gate.ReviewedElsewhere(c); err != nil {
			return err
		}
	}
	if !c.Empty() && len(elsewhere) == 0 {
		if patches, err = s.unseen(c, full); err != nil {
			return err
		}
	}
	if s.json {
		return s.printPatchesJSON(c, patches)
	}
	switch {
	case c.Empty():
		s.warn(nothingToReview)
	case len(elsewhere) > 0:
		s.warn("nothing is new since " + strings.Join(names(elsewhere), " and ") + " approved it for " + branch + " (--full shows it)")
	case len(patches) == 0:
		s.warn("nothing is new since you reviewed " + describe(c) + " (--full shows it)")
	case patches[0].Narrowed:
		s.warn("showing only what is new since your review (--full shows everything)")
	}
	if len(c.Conflicts) > 0 {
		s.warn("the merge had conflicts in " + text.Some(c.Conflicts, 10))
	}
	if ctx.Bool("stat") {
		return s.showPatches(patches, "--stat", "--summary")
	}
	return s.showPatches(patches)
}

func (s *session) warnIfUndone(c gate.Change) (bool, error) {
	if c.Empty() {
		return false, nil
	}
	undone, err := s.gate.WasUndone(c)
	if undone {
		s.warn("this brings back a change that has landed before and was undone")
	}
	return undone, err
}

func (s *session) unseen(c gate.Change, full bool) ([]gate.Patch, error) {
	rules, err := s.gate.RulesFor(c)
	if err != nil {
		return nil, err
	}
	var key notes.Key
	if !full && s.user.HasKey() {
		signer, err := s.user.Hand(rules.Team)
		if err != nil {
			return nil, err
		}
		key = signer.Key()
		if c.Tip != "" {
			s.warnOf(s.warnOfRejections(c, key))
		}
	}
	return s.gate.Unseen(c, key)
}

func (s *session) showPatches(patches []gate.Patch, options ...string) error {
	for _, p := range patches {
		if p.Commit != "" {
			s.say("commit " + p.Commit.Short() + " " + p.Subject)
		}
		if err := s.showPatch(p, options); err != nil {
			return err
		}
		s.showTransients(p.OnlyInHistory, len(options) == 0)
	}
	return nil
}

// showTransients prints what would land in history though no diff of the range shows it.
func (s *session) showTransients(transients []gate.Transient, withLines bool) {
	for _, t := range transients {
		s.say("only in history: " + t.Heading())
		if withLines {
			_, _ = io.WriteString(&text.SafeLines{To: s.stdout}, t.Added())
		}
	}
}

// showPatch uses git's pager and colours, unless the patch has control
// characters of its own, with which it could hide a line from its reviewer.
func (s *session) showPatch(p gate.Patch, options []string) error {
	plain := append([]string{"--no-color"}, options...)
	trial := &text.SafeLines{To: io.Discard}
	if err := s.repo.ShowDiff(trial, io.Discard, p.From, p.To, plain, p.Paths); err == nil && !trial.Escaped {
		return s.repo.ShowDiff(s.stdout.File, s.stderr, p.From, p.To, options, p.Paths)
	}
	return s.repo.ShowDiff(&text.SafeLines{To: s.stdout}, s.stderr, p.From, p.To, plain, p.Paths)
}

func (s *session) printPatchesJSON(c gate.Change, patches []gate.Patch) error {
	type patchJSON struct {
		gate.Patch
		Diff string `json:"diff"`
	}
	all := []patchJSON{}
	for _, p := range patches {
		var diff strings.Builder
		if err := s.repo.ShowDiff(&diff, s.stderr, p.From, p.To, []string{"--no-color"}, p.Paths); err != nil {
			return err
		}
		all = append(all, patchJSON{p, diff.String()})
	}
	return s.printJSON(struct {
		Change  gate.Change `json:"change"`
		Patches []patchJSON `json:"patches"`
	}{c, all})
}
