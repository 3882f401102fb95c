package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin"
	"rein/agent/builtin/llm"
	"rein/agent/builtin/terminal"
	"rein/agent/undo"
	"rein/gate"
	"rein/internal/text"
	"rein/project"
	"rein/project/identity"
)

// A chat is an interactive session of the built-in agent.
type chat struct {
	*session
	agent   *builtin.Agent
	screen  *terminal.Screen
	next    func() (string, error) // reads a prompt
	editing bool                   // prompts come through the line editor
	ended   error                  // how the last turn went, as an exit code
}

type slashCommand struct {
	name, arguments, usage string
	run                    func(c *chat, ctx context.Context, args []string)
}

func slashCommands() []slashCommand {
	return []slashCommand{
		{"/status", "", "this session, and what blocks the work", (*chat).status},
		{"/dod", "[TITLE]", "show the definition of done, or have the agent write one", (*chat).dod},
		{"/review", "[CHANGE]", "get an independent review of the uncommitted work", (*chat).review},
		{"/undo", "[PATH...]", "take back the last step that changed files; it takes rein undo's options", (*chat).undo},
		{"/model", "[NAME]", "show or change the model", (*chat).model},
		{"/compact", "", "summarise the conversation now", (*chat).compact},
		{"/help", "", "this list", (*chat).help},
		{"/exit", "", "leave; so does Ctrl-D", nil},
	}
}

func (s *session) chat(ctx *cli.Context) error {
	c := &chat{session: s, screen: terminal.NewScreen(s.stdin, s.stderr, s.stdout)}
	var err error
	if c.agent, err = s.openAgent(ctx, c.screen); err != nil {
		return err
	}
	defer func() { _ = c.agent.Close() }()
	next, interactive := terminal.Lines(s.stdin), isTerminal(s.stdin)
	if dir, err := identity.DataDir(); err == nil && interactive && isTerminal(s.stdout) && os.Getenv("TERM") != "dumb" {
		c.editing, next = true, c.screen.Editor(terminal.OpenHistory(filepath.Join(dir, "history"), c.agent.Config.Keys.Hide))
	}
	c.next = next
	if interactive {
		c.greet()
		// Between turns, Ctrl-C must not end the session either.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	for leaving := false; !leaving; {
		line, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		leaving = c.take(line, interactive)
	}
	if !interactive {
		return c.ended
	}
	if c.agent.IsStored() {
		c.screen.Aside("To come back: rein agent --resume " + c.agent.State().Header.ID)
	}
	return nil
}

func (c *chat) greet() {
	state := c.agent.State()
	c.screen.Aside("rein agent, with " + state.Model + " in " + c.agent.Dir + ". /help lists the commands.")
	if !c.agent.IsStored() {
		return
	}
	c.screen.Aside("Resumed " + state.Header.ID + ": " + state.Header.Title)
	for _, m := range slices.Backward(state.History) {
		if m.Role == llm.Assistant && m.Text != "" {
			c.screen.Plain(text.Cut(m.Text, 1000))
			break
		}
	}
}

// take acts on one line of the user's, and reports whether the session is over.
func (c *chat) take(line string, interactive bool) (leaving bool) {
	words := strings.Fields(line)
	if len(words) == 0 {
		return false
	}
	alive, release := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer release()
	ctx, stop := signal.NotifyContext(alive, os.Interrupt)
	defer stop()
	commands := slashCommands()
	i := slices.IndexFunc(commands, func(s slashCommand) bool { return strings.EqualFold(s.name, words[0]) })
	switch {
	case i >= 0 && commands[i].run == nil, strings.EqualFold(words[0], "/quit"):
		return true
	case i >= 0:
		commands[i].run(c, ctx, words[1:])
	case len(words) == 1 && strings.LastIndex(words[0], "/") == 0:
		c.screen.Notice("There is no command " + words[0] + "; /help lists them.")
	default:
		c.turn(ctx, line)
	}
	return alive.Err() != nil || ctx.Err() != nil && !interactive
}

func (c *chat) turn(ctx context.Context, prompt string) {
	if c.editing {
		defer c.screen.Hold()()
	}
	o, err := c.agent.Turn(ctx, prompt)
	c.screen.Plain("")
	if p := turnProblem(o, err); p != nil {
		p.Fixes = slices.DeleteFunc(p.Fixes, func(f gate.Fix) bool { return f.Label == goOn })
		c.printProblem("", *p)
		c.ended = turnExit(o.Status)
	}
	if o.Steps > 0 {
		c.screen.Aside(tokensUsed(c.agent, o.Usage))
	}
}

// rein runs one of rein's commands as the person, with the session's model as a reviewer.
func (c *chat) rein(args ...string) {
	s := &session{stdin: c.stdin, stdout: c.stdout, stderr: c.stderr, reader: func() (builtin.Reader, error) { return c.agent.Reader(), nil }}
	s.asker = c.agrees
	defer s.close()
	s.exit(s.run(args))
}

// agrees takes the answer from where the prompts come from, as that may have read ahead.
func (c *chat) agrees(question string) bool {
	if c.editing {
		return c.session.agrees(question)
	}
	c.screen.Aside(question + " [y]es, [N]o:")
	answer, _ := c.next()
	return isYes(answer)
}

func (c *chat) status(context.Context, []string) {
	state := c.agent.State()
	var t table
	t.add("session", state.Header.ID)
	t.add("model", state.Model+" at "+state.Endpoint.URL)
	t.add("preset", state.Header.Preset)
	t.add("shell in", state.Dir)
	t.add("tokens", strings.TrimPrefix(tokensUsed(c.agent, state.Usage), "tokens: "))
	t.print(c.stdout, "")
	if _, ok := project.Find(c.agent.Dir); ok {
		c.rein("status")
	}
}

func (c *chat) dod(ctx context.Context, args []string) {
	if len(args) == 0 {
		c.rein("dod", "show")
		return
	}
	c.turn(ctx, "Write a definition of done with `rein dod new`, each criterion with a command that shows it, and start no other work yet. The task: "+strings.Join(args, " "))
}

func (c *chat) review(_ context.Context, args []string) {
	if len(args) == 0 {
		args = []string{"--all"}
	}
	c.rein(append([]string{"review", "run"}, args...)...)
}

func (c *chat) undo(_ context.Context, args []string) {
	tree, err := undoTree()
	if err != nil {
		c.warn(err.Error())
		return
	}
	before := tree.NewestStep()
	c.rein(append([]string{"undo"}, args...)...)
	if step := tree.NewestStep(); step.ID != before.ID && step.Agent == undo.Undo {
		c.agent.Tell("rein: the user has taken back changes with /undo, so these files are not as you left them: " + undo.Names(step.Paths(), 50))
	}
}

func (c *chat) model(_ context.Context, args []string) {
	if len(args) > 0 {
		if err := c.agent.Switch(args[0]); err != nil {
			c.warn(err.Error())
		}
	}
	state := c.agent.State()
	c.say("The model is " + state.Model + ", at " + state.Endpoint.URL + ".")
}

func (c *chat) compact(ctx context.Context, _ []string) {
	err := c.agent.Compact(ctx)
	if c.screen.Plain(""); err != nil {
		c.warn(err.Error())
	}
}

func (c *chat) help(context.Context, []string) {
	var t table
	for _, s := range slashCommands() {
		t = append(t, []string{s.name + " " + s.arguments, s.usage})
	}
	t.print(c.stdout, "")
	_, _ = fmt.Fprintln(c.stdout, "Ctrl-C stops the command or the reply at hand. A paste is one prompt, and so are lines that end in \\.")
}
