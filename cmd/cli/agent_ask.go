package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin"
	"rein/agent/builtin/llm"
	"rein/agent/builtin/terminal"
	"rein/gate"
	"rein/internal/text"
	"rein/internal/tokens"
)

const (
	exitInterrupted = 130
	goOn            = "go on"
)

func (s *session) askCommand() *cli.Command {
	return &cli.Command{
		Name: "ask", ArgsUsage: "[PROMPT...]", Usage: "give rein's own agent one prompt, and print its answer",
		Description: "Piped input is added to the prompt. Only the answer goes to standard output.\n" +
			"Exit codes: 0 answered, 1 a call waits for a person or the answer is unfinished, 126 the model failed, 130 interrupted.",
		Flags: agentFlags(jsonFlag(),
			&cli.Int64Flag{Name: "budget", Usage: "stop after `N` tokens", DefaultText: "none"},
			&cli.StringFlag{Name: "sessions-of", Usage: "keep the session with those of the project in `DIR`"}),
		Action: s.ask,
	}
}

func (s *session) ask(ctx *cli.Context) error {
	var prose terminal.Stream
	if isTerminal(s.stdout) && !s.json {
		prose = s.stdout
	}
	screen := terminal.NewScreen(s.stdin, s.stderr, prose)
	a, err := s.openAgent(ctx, screen)
	if err != nil {
		return err
	}
	defer func() { _ = a.Close() }()
	prompt, err := s.readPrompt(ctx)
	if err != nil {
		return err
	}
	running, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	o, err := a.Turn(running, prompt)
	screen.Plain("")
	problem := turnProblem(o, err)
	switch {
	case s.json:
		err = s.printJSON(struct {
			OK bool `json:"ok"`
			builtin.Outcome
			Error *gate.Problem `json:"error,omitempty"`
		}{problem == nil, o, problem})
	case prose == nil && o.Answer != "":
		_, err = fmt.Fprintln(s.stdout, o.Answer)
	default:
		err = nil
	}
	if isTerminal(s.stderr) && o.Steps > 0 {
		screen.Aside(tokensUsed(a, o.Usage))
	}
	if problem == nil || err != nil {
		return err
	}
	if !s.json {
		s.printProblem("", *problem)
	}
	return turnExit(o.Status)
}

func turnExit(unfinished builtin.Status) error {
	switch unfinished {
	case builtin.Failed:
		return errCannotTell
	case builtin.Interrupted:
		return exitStatus(exitInterrupted)
	default:
		return errNo
	}
}

func (s *session) readPrompt(ctx *cli.Context) (string, error) {
	prompt := strings.Join(ctx.Args().Slice(), " ")
	if prompt == "-" {
		prompt = ""
	}
	if !isTerminal(s.stdin) {
		piped, err := io.ReadAll(io.LimitReader(s.stdin, terminal.MaxPrompt+1))
		if err != nil {
			return "", usagef("cannot read standard input: %v", err)
		}
		if len(piped) > terminal.MaxPrompt {
			return "", usageError("standard input is larger than the limit of 16 MiB")
		}
		decoded := text.Decode(piped)
		if strings.ContainsRune(decoded, 0) {
			return "", usageError("standard input is not text")
		}
		prompt += "\n\n" + decoded
	}
	if prompt = strings.Trim(prompt, "\n"); strings.TrimSpace(prompt) == "" {
		return "", usageError(`this needs a prompt, as in: rein ask "What does this project do?"`)
	}
	return prompt, nil
}

// turnProblem says why a turn is not simply done, or returns nil.
func turnProblem(o builtin.Outcome, err error) *gate.Problem {
	p := &gate.Problem{Code: gate.Code(o.Status)}
	switch o.Status {
	case builtin.Done:
		return nil
	case builtin.Failed:
		p.Summary = err.Error()
		if failed, ok := errors.AsType[*llm.Error](err); ok {
			p.Code = gate.Code(failed.Fault)
		}
	case builtin.NeedsApproval:
		p.Summary = "a call needed a person's approval, and did not run"
		for _, stop := range o.Stopped {
			if stop.Action == gate.Ask && stop.Request != "" {
				p.Details = append(p.Details, gate.Detail{Label: "call", Text: text.Cut(stop.Subject, 200)})
				p.Fixes = append(p.Fixes, gate.Fix{Label: "allow it once", Command: "rein guard approve " + stop.Request})
			}
		}
	case builtin.Interrupted:
		p.Summary = "the turn was stopped"
	case builtin.CutOff:
		p.Summary = "the reply reached agent.max_tokens, and is unfinished"
	case builtin.Refused:
		p.Summary = "the model refused to answer"
	case builtin.OverBudget:
		p.Summary = "the work is unfinished, and the budget is spent"
	case builtin.StepLimit:
		p.Summary = fmt.Sprintf("the work is unfinished after %s (agent.max_steps)", text.Count(o.Steps, "step"))
	}
	if o.Steps > 0 {
		p.Fixes = append(p.Fixes, gate.Fix{Label: goOn, Command: "rein ask --resume " + o.Session + ` "Go on"`})
	}
	return p
}

func tokensUsed(a *builtin.Agent, u tokens.Usage) string {
	line := "tokens: " + terminal.Amount(u.Prompt()) + " in"
	if u.CacheRead > 0 {
		line += " (" + terminal.Amount(u.CacheRead) + " cached)"
	}
	return fmt.Sprintf("%s, %s out; the window is %d%% full", line, terminal.Amount(u.Output), 100*a.Tokens()/int(a.Config.ContextWindow))
}
