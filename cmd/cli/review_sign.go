package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// maxReason keeps a pasted log, which may hold a secret, out of shared records.
const maxReason = 4096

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

func (s *session) signReview(ctx *cli.Context, kind notes.Kind) error {
	if agent := s.user.Agent(); agent != nil {
		return s.refuseAgent(agent.String(), strings.TrimSpace("rein review "+string(kind)+" "+strings.Join(quoted(ctx.Args().Slice()), " ")))
	}
	reason := strings.TrimSpace(ctx.String("message"))
	if len(reason) > maxReason {
		return usagef("the reason is longer than the limit of %d bytes", maxReason)
	}
	c, err := s.change(ctx)
	if err != nil {
		return err
	}
	rules, err := s.gate.RulesFor(c)
	if err != nil {
		return err
	}
	if c.Empty() {
		return usageError(nothingToReview + "; name a commit or a range, as in: rein review " + string(kind) + " HEAD")
	}
	signer, err := s.user.Hand(rules.Team)
	if err != nil {
		return err
	}
	if kind == notes.Approve {
		if err := s.warnBeforeApproval(c, signer.Key()); err != nil {
			return err
		}
	}
	if kind == notes.Approve && isTerminal(s.stdin) && !ctx.Bool("yes") && !s.json {
		if err := s.confirm(c, signer); err != nil {
			return err
		}
	}
	exchanges, unreachable := s.fetchIfShared(c, rules.Policy)
	records, err := s.draft(kind, c, signer.Key())
	if err == nil {
		err = s.record(records, signer, reason)
	}
	if err != nil {
		return err
	}
	for _, x := range exchanges {
		unreachable = errors.Join(unreachable, gate.Unreachable(x.Send()))
	}
	s.warnOf(unreachable)
	if kind == notes.Approve && c.Tip != "" {
		s.warnOf(s.warnOfRejections(c, signer.Key()))
	}
	return s.printSigned(c, records[0], len(exchanges) > 0 && unreachable == nil, rules.Member(signer.Key(), notes.Hand) != nil)
}

// warnBeforeApproval names what the change's diff would not tell its reviewer.
func (s *session) warnBeforeApproval(c gate.Change, key notes.Key) error {
	if len(c.Committed()) == 0 {
		return nil
	}
	if _, err := s.warnIfUndone(c); err != nil {
		return err
	}
	unplaced, err := s.gate.Unplaced(c, key)
	if err != nil {
		return err
	}
	if len(unplaced) > 0 {
		s.warn("written by " + text.Some(unplaced, 5) + ", whom the policy does not list; if that is you, a colleague must approve it")
	}
	if own, err := s.gate.SeemsOwn(c, key); err != nil {
		return err
	} else if own {
		s.warn("you approved this before it was committed under another name; if you wrote it, a colleague must approve it")
	}
	transients, err := s.gate.OnlyInHistory(c)
	var files []string
	for _, t := range transients {
		if !slices.Contains(files, t.Path) {
			files = append(files, t.Path)
		}
	}
	if len(files) > 0 {
		s.warn("the commits hold content that is gone from the result, and stays in history: " + text.Some(files, 5) + " (rein review diff shows it)")
	}
	return err
}

func (s *session) warnOfRejections(c gate.Change, key notes.Key) error {
	rejections, err := s.gate.RejectedByOthers(c, key)
	for _, r := range rejections {
		s.warn(r.By.String() + " has rejected this change, which stands until they approve it: " + cmp.Or(r.Reason, "no reason given"))
	}
	return err
}

func quoted(args []string) []string {
	for i, arg := range args {
		args[i] = text.Shell(arg)
	}
	return args
}

func (s *session) refuseAgent(agent, command string) error {
	p := gate.Problem{
		Code: gate.AgentSession, Summary: "a hand review is a person's, and this is a session of " + agent,
		Fixes: []gate.Fix{{Label: "ask a person to run, in a terminal of their own", Command: command}},
	}
	if what, ok := strings.CutPrefix(command, "rein review approve"); ok {
		p.Fixes = slices.Insert(p.Fixes, 0, gate.Fix{Label: "get an independent review", Command: "rein review run" + what})
		p.Fixes[1].Label = "or " + p.Fixes[1].Label
	}
	return s.refuseWith("refused", p)
}

func (s *session) draft(kind notes.Kind, c gate.Change, key notes.Key) ([]notes.Record, error) {
	if kind == notes.Approve {
		return s.gate.Approval(c, key)
	}
	r, err := s.gate.Rejection(c)
	return []notes.Record{r}, err
}

// record signs the drafts by hand, and stores them.
func (s *session) record(records []notes.Record, signer notes.Signer, reason string) error {
	email, err := s.user.Email()
	if err != nil {
		return err
	}
	signed := make([]notes.Signed, len(records))
	for i := range records {
		records[i].By, records[i].Reason = email, reason
		if signed[i], err = notes.Sign(records[i], signer, notes.Hand); err != nil {
			return err
		}
	}
	if err := s.gate.Reviews().Append(signed...); err != nil {
		return err
	}
	// Bringing the index up to date now keeps that out of the commit's time.
	_, err = s.gate.Reviews().HasObjections()
	return errors.Join(err, s.gate.Reviews().Keep(records[0].Tree))
}

// fetchIfShared readies the remotes that hold the change already. No push will
// follow to take the record there, and an approval must see what it overrules.
func (s *session) fetchIfShared(c gate.Change, policy gate.Policy) (exchanges []*notes.Exchange, unreachable error) {
	if c.Tip == "" {
		return nil, nil
	}
	remotes, err := s.gate.SendsTo(policy)
	if err != nil {
		return nil, err
	}
	for _, remote := range remotes {
		holding, err := s.repo.RefsHolding(c.Tip, "refs/remotes/"+remote+"/")
		if err == nil && (len(holding) > 0 || s.repo.JustFetched(c.Tip)) {
			x := s.gate.Exchange(policy, remote)
			if err = x.Fetch(); err == nil {
				exchanges = append(exchanges, x)
			}
		}
		unreachable = errors.Join(unreachable, gate.Unreachable(err))
	}
	return exchanges, unreachable
}

// confirm shows what is about to be signed, and returns errNo unless the user agrees.
func (s *session) confirm(c gate.Change, signer notes.Signer) error {
	s.say("You are about to approve " + describe(c) + ":")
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
		_, _ = fmt.Fprintf(s.stderr, "Sign with key %s? [y]es, [N]o, show the [d]iff: ", signer.Key().Fingerprint())
		answers.Scan()
		switch strings.ToLower(strings.TrimSpace(answers.Text())) {
		case "y", "yes":
			return nil
		case "d", "diff":
			patches, err := s.unseen(c, false)
			if err == nil && len(patches) == 0 {
				patches, err = s.unseen(c, true)
			}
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

func (s *session) printSigned(c gate.Change, r notes.Record, sent, listed bool) error {
	files := make([]string, len(r.Files))
	for i, f := range r.Files {
		files[i] = f.Path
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
		}{true, r.Kind, r.By, c, files, r.Branch, r.Late, sent})
	}
	line := map[notes.Kind]string{notes.Approve: "Approved ", notes.Reject: "Rejected "}[r.Kind] + describe(c)
	if len(files) > 0 {
		line += ": " + text.Some(files, 5)
	}
	if s.say(line); sent {
		s.say("The record is on the remote.")
	}
	if r.Late && r.Kind == notes.Approve {
		s.say("It is on " + r.Branch + " already, so this approval is late.")
	}
	if !listed {
		s.warn("your key is not listed, so this counts for your own commits and not for a merge; to join, send a member: rein trust key")
	}
	if c.Source == gate.Unstaged && slices.ContainsFunc(r.Files, func(f git.Change) bool { return f.Old == "" }) {
		s.say("Stage all of it with: git add --all")
	}
	return nil
}
