package cli

import (
	"context"
	"errors"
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
	"rein/gate"
	"rein/internal/text"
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

func (s *session) chat(ctx *cli.Context) error {
	c := &chat{session: s, screen: terminal.NewScreen(s.stdin, s.stderr, s.stdout)}
	var err error
	if c.agent, err = s.openAgent(ctx, c.screen); err != nil {
		return err
	}
	defer func() { _ = c.agent.Close() }()
	c.agent.Attaches = true
	next, interactive := terminal.Lines(s.stdin), isTerminal(s.stdin)
	if dir, err := identity.DataDir(); err == nil && interactive && terminal.CanDraw(s.stdout) {
		e := terminal.Editing{Dir: c.agent.Dir, IsCommand: func(line string) bool { return slashWord(line) != "" || isShellCommand(line) }}
		e.History = terminal.OpenHistory(filepath.Join(dir, "history"), c.agent.Config.Keys.Hide)
		for _, command := range slashCommands() {
			e.Commands = append(e.Commands, command.name)
		}
		c.editing, next = true, c.screen.Editor(e)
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
			c.screen.Recall(text.Cut(m.Text, 1000))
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
	name := slashWord(line)
	switch command, known := findSlashCommand(name); {
	case name == "/exit", name == "/quit":
		return true
	case known:
		command.run(c, ctx, words[1:])
	case name != "":
		c.screen.Notice("There is no command " + words[0] + "; /help lists them.")
	case interactive && isShellCommand(line):
		c.shell(ctx, line[1:])
	default:
		c.turn(ctx, line)
	}
	return alive.Err() != nil || ctx.Err() != nil && !interactive
}

// isShellCommand is false for a pasted Markdown image.
func isShellCommand(line string) bool {
	isImage := strings.HasPrefix(line, "![") && !strings.HasPrefix(line, "![ ") && !strings.HasPrefix(line, "![[")
	return strings.HasPrefix(line, "!") && !isImage
}

// whileTyping lets the person type during some work. If that breaks off, what they typed is not sent.
func (c *chat) whileTyping(work func() (finished bool)) {
	release := func() {}
	if c.editing {
		release = c.screen.Hold()
	}
	finished := work()
	c.screen.Plain("")
	release()
	if !finished {
		c.screen.Withdraw()
	}
}

func (c *chat) shell(ctx context.Context, command string) {
	switch {
	case !c.agent.CanAsk:
		// Another agent could otherwise get a command past the guard.
		c.screen.Notice("Only a person at a terminal can run a command with !.")
	case strings.TrimSpace(command) == "":
		c.screen.Notice("Put a command after the !, as in: !git status")
	default:
		c.whileTyping(func() bool {
			if err := c.agent.Run(ctx, command, c.screen.Plain); err != nil {
				c.screen.Notice("rein: " + err.Error())
			}
			return ctx.Err() == nil
		})
	}
}

func (c *chat) turn(ctx context.Context, prompt string) {
	var o builtin.Outcome
	var err error
	c.whileTyping(func() bool {
		o, err = c.agent.Turn(ctx, prompt)
		return o.Status == builtin.Done && ctx.Err() == nil
	})
	if p := turnProblem(o, err); p != nil {
		p.Fixes = slices.DeleteFunc(p.Fixes, func(f gate.Fix) bool { return f.Label == goOn })
		c.printProblem("", *p)
		c.ended = turnExit(o.Status)
	}
	if o.Steps > 0 {
		c.screen.Aside(tokensUsed(c.agent, o.Usage))
	}
}
