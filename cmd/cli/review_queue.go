package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/project/queue"
)

func (s *session) queueCommand() *cli.Command {
	return &cli.Command{
		Name: "queue", Usage: "list the branches that wait for you, the reviews that are owed, and answers to your own work",
		Description: "It reads what this clone has, and fetches only with --fetch. It exits 0 whatever it lists.",
		Flags: []cli.Flag{
			switchFlag("fetch", "first fetch every remote's branches, the records and the open pull requests"),
			switchFlag("idle", fmt.Sprintf("also show the branches that nobody has touched for %d days", queue.IdleDays)),
			&cli.IntFlag{Name: "n", Value: 20, Usage: "show the newest `N` of each kind, or all with 0", DefaultText: "20; all in JSON"},
			jsonFlag(),
		},
		Action: s.inRepo(s.reviewQueue),
	}
}

func (s *session) reviewQueue(ctx *cli.Context) error {
	n := ctx.Int("n")
	if n < 0 {
		return usageError("-n cannot be negative")
	}
	rules, err := s.project.Rules()
	if err == nil && ctx.Bool("fetch") {
		err = queue.Fetch(ctx.Context, s.project, s.warn)
	}
	if err != nil {
		return err
	}
	rows, err := queue.Of(s.project)
	if err != nil {
		return err
	}
	waiting, answered := queue.OfKind(rows, queue.Waiting), queue.OfKind(rows, queue.Answered)
	owed, idle := queue.OfKind(rows, queue.Owed), queue.OfKind(rows, queue.Idle)
	if s.json && ctx.IsSet("n") {
		rows = append(rows[:0], slices.Concat(newest(waiting, n), newest(owed, n), newest(answered, n), newest(idle, n))...)
	}
	if s.json {
		return s.printJSON(rows)
	}
	own := slices.DeleteFunc(slices.Clone(owed), func(r queue.Row) bool { return !r.IsOwnDebt() })
	owed = slices.DeleteFunc(owed, queue.Row.IsOwnDebt)
	if len(waiting)+len(owed) == 0 {
		s.say("Nothing waits for your review.")
	}
	s.printQueue("Waiting for your review", waiting, n)
	if len(waiting) > 0 && len(owed) > 0 {
		s.say("")
	}
	s.printQueue("Landed, with the review still owed", owed, n)
	if len(own) > 0 {
		s.say("")
	}
	s.printQueue("Your work that has landed, with a colleague's review still owed", own, n)
	if len(answered) > 0 {
		s.say("")
	}
	s.printQueue("Your work that others have answered", answered, n)
	s.printIdle(idle, ctx.Bool("idle"), n)
	s.warnOfQueue(rules, ctx.Bool("fetch"))
	return nil
}

func (s *session) printIdle(rows []queue.Row, inFull bool, n int) {
	if len(rows) == 0 {
		return
	}
	s.say("")
	heading := fmt.Sprintf("Untouched for %d days or more", queue.IdleDays)
	if inFull {
		s.printQueue(heading, rows, n)
	} else {
		s.say(fmt.Sprintf("%s (%d): rein review queue --idle", heading, len(rows)))
	}
}

func newest(rows []queue.Row, n int) []queue.Row {
	if n == 0 {
		return rows
	}
	return rows[:min(n, len(rows))]
}

func (s *session) printQueue(heading string, rows []queue.Row, n int) {
	if len(rows) == 0 {
		return
	}
	s.say(fmt.Sprintf("%s (%d)", heading, len(rows)))
	for _, r := range newest(rows, n) {
		s.say("")
		s.say("  " + r.Name() + ": " + text.Cut(r.Subject, 100))
		s.say("    " + r.Author() + "  " + r.Size() + "  " + r.Age(time.Now()))
		s.say("    " + r.State())
		if r.IsOwnDebt() {
			s.say("    ask a colleague to run: " + r.Command)
		} else {
			s.say("    " + r.Command)
		}
	}
	if more := len(rows) - len(newest(rows, n)); more > 0 {
		command := "rein review queue -n 0"
		if rows[0].Kind == queue.Idle {
			command += " --idle"
		}
		s.say("")
		s.say(fmt.Sprintf("  and %d more: %s", more, command))
	}
}

// warnOfQueue says what the queue could not see.
func (s *session) warnOfQueue(rules gate.Rules, fetched bool) {
	if !s.project.IsListed(rules) {
		s.warn("you are not listed, so no branch waits for your approval; to join, run: rein trust join")
	}
	if s.repo.Shallow {
		s.warn("this clone is shallow, and leaves out branches that start before its history; to see them: git fetch --unshallow")
	}
	if remotes, _ := s.repo.Remotes(); len(remotes) > 0 && !fetched {
		s.warn("nothing was fetched; for the latest branches and answers, run: rein review queue --fetch")
	}
}
