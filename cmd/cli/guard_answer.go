package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin/terminal"
	"rein/agent/enforce"
	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/project/identity"
)

func withLedger(action func(*cli.Context, ledger.Ledger) error) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		l, err := enforce.Ledger()
		if err != nil {
			return err
		}
		return action(ctx, l)
	}
}

func forPerson(action cli.ActionFunc) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		words := append([]string{"rein guard", ctx.Command.Name}, quoted(ctx.Args().Slice())...)
		if err := identity.Current().PeopleOnly(identity.Decision, strings.Join(words, " ")); err != nil {
			return err
		}
		return action(ctx)
	}
}

func (s *session) guardPending(_ *cli.Context, l ledger.Ledger) error {
	pending, err := l.Pending(time.Now())
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			Requests []ledger.Request `json:"requests"`
		}{pending})
	case len(pending) == 0:
		s.say("No call waits for an answer.")
	}
	if fault, err := os.ReadFile(notifyFault(l)); err == nil {
		s.warn("the notifier last failed: " + string(fault))
	}
	var t table
	for _, r := range pending {
		t = append(t, []string{r.ID, r.Agent, r.Verdict.Rule, r.Call.Dir, r.Call.Gist(100)})
	}
	t.print(s.stdout, "")
	return nil
}

func requestNamed(ctx *cli.Context, l ledger.Ledger) (ledger.Request, error) {
	if ctx.NArg() == 0 {
		return ledger.Request{}, usageError("this needs a request's id; see: rein guard pending")
	}
	r, err := l.Request(ctx.Args().First(), time.Now())
	if errors.Is(err, ledger.ErrNoRequest) {
		err = usagef("%s: %v; see: rein guard pending", ctx.Args().First(), err)
	}
	return r, err
}

func (s *session) guardApprove(ctx *cli.Context, l ledger.Ledger) error {
	r, err := requestNamed(ctx, l)
	if err != nil {
		return err
	}
	s.present(fmt.Sprintf("Request %s: %s (%s)", r.ID, r.Verdict.Summary, r.Verdict.Rule), requestView(r))
	if r.Phrase() != "" {
		err = s.askPhrase(ctx, r)
	} else {
		err = s.askYes(ctx, "Let this call through once?")
	}
	if err == nil {
		r, err = l.Approve(r, time.Now())
	}
	if err != nil {
		return err
	}
	return s.answered(r, fmt.Sprintf("Approved %s: the agent may repeat that exact call once, within %.0f minutes.", r.ID, ledger.ApprovalLife.Minutes()))
}

func (s *session) guardDeny(ctx *cli.Context, l ledger.Ledger) error {
	r, err := requestNamed(ctx, l)
	if err == nil {
		r, err = l.Refuse(r, time.Now())
	}
	if err != nil {
		return err
	}
	return s.answered(r, fmt.Sprintf("Denied %s for a day: %s", r.ID, r.Call.Gist(100)))
}

func (s *session) answered(r ledger.Request, line string) error {
	if s.json {
		return s.printJSON(struct {
			OK      bool           `json:"ok"`
			Request ledger.Request `json:"request"`
		}{true, r})
	}
	s.say(line)
	return nil
}

func requestView(r ledger.Request) table {
	var t table
	t.add("agent", r.Agent)
	t.add("folder", r.Call.Dir)
	for line := range strings.Lines(r.Call.Command) {
		t.add("command", strings.TrimSuffix(line, "\n"))
	}
	for _, path := range r.Call.Reads {
		t.add("reads", path)
	}
	for _, path := range r.Call.Writes {
		t.add("writes", path)
	}
	if r.Call.Tool != "" {
		t.add("tool", r.Call.Tool)
		t.add("input", r.Call.Input)
	}
	t = append(t, explainGuard(r.Verdict)...)
	const partial = "not the whole call"
	if r.Cut {
		t.add(partial, "it was too long to keep, and an approval covers the rest too")
	}
	if r.Redacted {
		t.add(partial, "what looks like a secret is hidden")
	}
	if len(r.Call.Writes) > 0 {
		t.add(partial, "the text to be written is not kept")
	}
	return t
}

// present shows a person what they are deciding, and keeps it out of JSON.
func (s *session) present(heading string, t table) {
	if s.json {
		s.warn(heading)
		t.print(s.stderr, "  ")
		return
	}
	s.say(heading)
	t.print(s.stdout, "  ")
}

func (s *session) readAnswer(prompt string) string {
	_, _ = fmt.Fprint(s.stderr, prompt+" ")
	answers := bufio.NewScanner(s.stdin)
	answers.Scan()
	return strings.TrimSpace(answers.Text())
}

func (s *session) askYes(ctx *cli.Context, question string) error {
	if ctx.Bool("yes") || !isTerminal(s.stdin) {
		return nil
	}
	if terminal.IsYes(s.readAnswer(question + " [y]es, [N]o:")) {
		return nil
	}
	return s.refuseWith("nothing changed", gate.Problem{Code: "guard-unconfirmed", Summary: "the answer was not yes"})
}

func (s *session) askPhrase(ctx *cli.Context, r ledger.Request) error {
	typed := ctx.String("confirm")
	if typed == "" && isTerminal(s.stdin) {
		typed = s.readAnswer(fmt.Sprintf("To let this call through once, type %q:", r.Phrase()))
	}
	if typed == r.Phrase() {
		return nil
	}
	return s.refuseWith("not approved", gate.Problem{
		Code: "guard-unconfirmed", Summary: fmt.Sprintf("a critical or denied call needs the phrase %q", r.Phrase()),
		Fixes: []gate.Fix{{Label: "type it when asked, or run", Command: "rein guard approve " + r.ID + " --confirm PHRASE"}},
	})
}
