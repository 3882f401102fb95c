package cli

import (
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/project"
	"rein/project/approval"
	"rein/project/pulls"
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
	reading, err := approval.ToRead(s.project, c, ctx.Bool("full"), s.warn)
	if err != nil {
		return err
	}
	note := pulls.NoteRead
	if ctx.Bool("stat") {
		note = pulls.NoteGlance
	}
	if err := note(s.project, c); err != nil {
		return err
	}
	patches := reading.Patches
	if s.json {
		return s.printPatchesJSON(c, patches)
	}
	switch {
	case c.Empty():
		s.warn(project.NothingToReview)
	case len(reading.ApprovedBy) > 0:
		who := strings.Join(names(reading.ApprovedBy), " and ")
		s.warn("nothing is new since " + who + " approved it for " + reading.ApprovedFor + " (--full shows it)")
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
