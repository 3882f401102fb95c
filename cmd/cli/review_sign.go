package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project/approval"
	"rein/project/pulls"
)

func reasonFlag() cli.Flag {
	return &cli.StringFlag{Name: "message", Aliases: []string{"m"}, Usage: "the `REASON`, which is shared with the record"}
}

func (s *session) approveCommand() *cli.Command {
	return &cli.Command{
		Name: "approve", ArgsUsage: changeArgument, Usage: "sign that you reviewed the change and that it is good",
		Description: "For people: it refuses inside a coding agent's session.\nOn a terminal it shows what it is about to sign, and asks.",
		Flags:       changeFlags(reasonFlag(), switchFlag("yes", "do not ask", "y")),
		Action: s.inRepo(func(ctx *cli.Context) error {
			s.checkHooks()
			return s.signReview(ctx, notes.Approve)
		}),
	}
}

func (s *session) rejectCommand() *cli.Command {
	return &cli.Command{
		Name: "reject", ArgsUsage: changeArgument, Usage: "sign that the change must not land",
		Description: "The rejection stands until you approve the change, or its content changes.",
		Flags:       changeFlags(reasonFlag()),
		Action:      s.inRepo(func(ctx *cli.Context) error { return s.signReview(ctx, notes.Reject) }),
	}
}

func (s *session) overrideCommand() *cli.Command {
	return &cli.Command{
		Name: "override", ArgsUsage: changeArgument, Usage: "sign that the change may land without a colleague, in an emergency",
		Description: "For the people whom review.override names. It needs a reason, and never covers .rein/.\n" +
			"The review stays owed, in everyone's queue, until a colleague has given it.",
		Flags:  changeFlags(reasonFlag(), switchFlag("yes", "do not ask", "y")),
		Action: s.inRepo(func(ctx *cli.Context) error { return s.signReview(ctx, notes.Override) }),
	}
}

func (s *session) signReview(ctx *cli.Context, kind notes.Kind) error {
	if err := approval.MaySign(s.user, kind, argumentOf(ctx)); err != nil {
		return err
	}
	c, err := s.change(ctx)
	if err == nil {
		err = s.requireRead(ctx, c, "rein review "+string(kind))
	}
	if err != nil {
		return err
	}
	person := terminalReviewer{s, kind, isTerminal(s.stdin) && !ctx.Bool("yes") && !s.json}
	result, err := pulls.Sign(ctx.Context, s.project, approval.Request{Kind: kind, Change: c, Reason: ctx.String("message")}, person)
	if err != nil {
		return err
	}
	s.warnOf(result.Unsent)
	s.warnOf(result.Unposted)
	return s.printSigned(c, result)
}

// A terminalReviewer is the approval.Person who typed the command.
type terminalReviewer struct {
	s    *session
	kind notes.Kind
	asks bool
}

func (r terminalReviewer) Warn(line string) { r.s.warn(line) }

func (r terminalReviewer) Confirm(c gate.Change, key notes.Key) error {
	if !r.asks {
		return nil
	}
	return r.s.confirm(r.kind, c, key)
}

// confirm shows what is about to be signed, and returns errNo unless the user agrees.
func (s *session) confirm(kind notes.Kind, c gate.Change, key notes.Key) error {
	s.say("You are about to " + string(kind) + " " + describe(c) + ":")
	var t table
	commits := c.Committed()
	for _, commit := range commits[max(0, len(commits)-20):] {
		t = append(t, []string{commit.ID.Short(), commit.Author, commit.Subject})
	}
	t.print(s.stdout, "  ")
	if err := s.printLineCounts(c); err != nil {
		return err
	}
	answers := bufio.NewScanner(s.stdin)
	for {
		_, _ = fmt.Fprintf(s.stderr, "Sign with key %s? [y]es, [N]o, show the [d]iff: ", key.Fingerprint())
		answers.Scan()
		switch strings.ToLower(strings.TrimSpace(answers.Text())) {
		case "y", "yes":
			return nil
		case "d", "diff":
			patches, err := approval.ToConfirm(s.project, c, s.warn)
			if err := errors.Join(err, s.showPatches(patches)); err != nil {
				return err
			}
		default:
			s.warn("nothing was signed")
			return errNo
		}
	}
}

func (s *session) printLineCounts(c gate.Change) error {
	const most = 40
	counts, err := s.repo.CountLines(c.Base, c.Tree)
	var t table
	for _, count := range counts[:min(len(counts), most)] {
		t = append(t, []string{count.Path, fmt.Sprintf("+%d -%d", count.Added, count.Removed)})
	}
	if len(counts) > most {
		t = append(t, []string{"and " + text.Count(len(counts)-most, "more file")})
	}
	t.print(s.stdout, "  ")
	return err
}

func (s *session) printSigned(c gate.Change, result pulls.Signed) error {
	r := result.Record
	files := make([]string, len(r.Files))
	for i, f := range r.Files {
		files[i] = f.Path
	}
	var missing []gate.Problem
	if r.Kind == notes.Override {
		missing = s.stillMissing(c)
	}
	if s.json {
		return s.printJSON(struct {
			OK     bool        `json:"ok"`
			Kind   notes.Kind  `json:"kind"`
			By     string      `json:"by"`
			Change gate.Change `json:"change"`
			Files  []string    `json:"files"`
			Branch string      `json:"branch"`
			Late   bool        `json:"late"`
			Sent   bool        `json:"sent"`
			Posted bool        `json:"posted,omitempty"`
			Status *api.Status `json:"status,omitempty"`
			// Missing is what an overridden change still needs before it can land.
			Missing []gate.Problem `json:"missing,omitempty"`
		}{true, r.Kind, r.By, c, files, r.Branch, r.Late, result.Sent, result.Posted, result.Status, missing})
	}
	line := map[notes.Kind]string{notes.Approve: "Approved ", notes.Reject: "Rejected ", notes.Override: "Overrode "}[r.Kind] + describe(c)
	if result.ByBot {
		line = "Signed, as a bot, for " + describe(c)
	}
	if len(files) > 0 {
		line += ": " + text.Some(files, 5)
	}
	s.say(line)
	if result.Sent {
		s.say("The record is on the remote.")
	}
	s.sayPosted(result)
	if r.Kind == notes.Override {
		s.sayOverridden(r.Branch, missing)
	}
	if r.Late && r.Kind == notes.Approve {
		s.say("It is on " + r.Branch + " already, so this approval is late.")
	}
	if !result.Listed {
		s.warn("your key is not listed, so this counts for your own commits and not for a merge; to join, run: rein trust join")
	}
	if c.Source == gate.Unstaged && slices.ContainsFunc(r.Files, func(f git.Change) bool { return f.Old == "" }) {
		s.say("Stage all of it with: git add --all")
	}
	return nil
}

// stillMissing returns what keeps an overridden change from landing. The override is stored by now, so a fault here is only a warning.
func (s *session) stillMissing(c gate.Change) []gate.Problem {
	v, err := s.project.Check(gate.AtMerge, c)
	if err != nil {
		s.warn("cannot tell what else it needs: " + err.Error())
	}
	if !v.Blocks() {
		return nil
	}
	return v.Problems
}

func (s *session) sayOverridden(branch string, missing []gate.Problem) {
	for _, p := range missing {
		s.say("It cannot land yet: " + p.Summary + " (" + string(p.Code) + ")")
		var t table
		for _, d := range p.Details {
			t.add(d.Label, d.Text)
		}
		for _, fix := range p.Fixes {
			t.add(fix.Label, fix.Command)
		}
		t.print(s.stdout, "  ")
	}
	lead := "It may land on "
	if len(missing) > 0 {
		lead = "After that, it may land on "
	}
	s.say(lead + branch + " once. Its review is then owed, until a colleague has given it.")
}
