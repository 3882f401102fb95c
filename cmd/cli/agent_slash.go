package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/builtin"
	"rein/agent/builtin/terminal"
	"rein/agent/undo"
	"rein/gate"
	"rein/internal/disk"
	"rein/internal/text"
	"rein/project"
)

type slashCommand struct {
	name, arguments, usage string
	run                    func(c *chat, ctx context.Context, args []string)
}

func slashCommands() []slashCommand {
	return []slashCommand{
		{"/status", "", "this session, and what blocks the work", (*chat).status},
		{"/dod", "[TITLE]", "show the definition of done, or have the agent write one", (*chat).dod},
		{"/diff", "[PATH...]", "show what has changed since the last commit, new files too", (*chat).diff},
		{"/review", "[CHANGE]", "get an independent review of the uncommitted work", (*chat).review},
		{"/undo", "[PATH...]", "take back the last step that changed files; it takes rein undo's options", (*chat).undo},
		{"/model", "[NAME]", "show or change the model", (*chat).model},
		{"/compact", "", "summarise the conversation now", (*chat).compact},
		{"/clear", "", "start a new conversation; this one can be resumed", (*chat).clear},
		{"/help", "", "this list", (*chat).help},
		{"/exit", "", "leave; so does Ctrl-D", nil},
	}
}

func findSlashCommand(name string) (slashCommand, bool) {
	commands := slashCommands()
	if i := slices.IndexFunc(commands, func(s slashCommand) bool { return s.name == name }); i >= 0 {
		return commands[i], true
	}
	return slashCommand{}, false
}

// slashWord returns the command that a line is meant to be, or "". A prompt may start with a path.
func slashWord(line string) string {
	words := strings.Fields(line)
	if len(words) == 0 {
		return ""
	}
	name := strings.ToLower(words[0])
	if _, known := findSlashCommand(name); known || name == "/quit" || (len(words) == 1 && strings.LastIndex(name, "/") == 0) {
		return name
	}
	return ""
}

// rein runs one of rein's commands as the person, with the session's model as a reviewer.
func (c *chat) rein(args ...string) {
	s := &session{stdin: c.stdin, stdout: c.stdout, stderr: c.stderr, asker: c.agrees}
	s.reader = func() (builtin.Reader, error) { return c.agent.Reader(), nil }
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
	return terminal.IsYes(answer)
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
	c.turn(ctx, "Write a definition of done with `rein dod new`, each criterion with a command that shows it, "+
		"and start no other work yet. The task: "+strings.Join(args, " "))
}

func (c *chat) diff(_ context.Context, paths []string) {
	// One path may have spaces in it, and may be as Tab has completed it.
	if one := strings.Trim(strings.Join(paths, " "), `@"`); one != "" && disk.Exists(builtin.Absolute(c.agent.Dir, one)) {
		paths = []string{one}
	}
	s := &session{stdin: c.stdin, stdout: c.stdout, stderr: c.stderr}
	defer s.close()
	s.exit(s.showUncommitted(c.agent.Dir, paths))
}

// showUncommitted needs no policy, and takes the paths as seen from dir.
func (s *session) showUncommitted(dir string, paths []string) error {
	if err := s.open(); err != nil {
		return err
	}
	status, err := s.repo.StartStatus()()
	if err != nil {
		return err
	}
	// A file with a conflict is shown as it is on disk, as a new one is.
	files := status.Unmerged
	if len(status.Untracked) > 0 {
		untracked, err := s.repo.Untracked(nil, status.Untracked...)
		if err != nil {
			return err
		}
		files = append(files, untracked...)
	}
	patch := gate.Patch{From: cmp.Or(status.Head, s.repo.EmptyTree)}
	patch.To, err = s.repo.WorkTreeOf(status, files)
	if err != nil {
		return err
	}
	for _, path := range paths {
		fromTop, err := filepath.Rel(s.repo.WorkTree, builtin.Absolute(dir, strings.TrimPrefix(path, "@")))
		if err != nil {
			return err
		}
		patch.Paths = append(patch.Paths, fromTop)
	}
	var names strings.Builder
	if err := s.repo.ShowDiff(&names, s.stderr, patch.From, patch.To, []string{"--name-only"}, patch.Paths); err != nil {
		return err
	}
	if names.Len() == 0 {
		s.say(strings.TrimSuffix("Nothing has changed since the last commit in "+text.Join(paths), " in ") + ".")
		return nil
	}
	options := []string{"--stat", "--patch"}
	if os.Getenv("NO_COLOR") != "" {
		options = append(options, "--no-color")
	}
	return s.showPatch(patch, options)
}

func (c *chat) clear(context.Context, []string) {
	old := c.agent
	fresh, err := old.Afresh()
	if err != nil {
		c.warn(err.Error())
		return
	}
	c.agent = fresh
	c.screen.Clear()
	if err := old.Close(); err != nil {
		c.warn(err.Error())
	}
	c.screen.Aside("This is a new conversation.")
	if old.IsStored() {
		c.screen.Aside("To go back to the last: rein agent --resume " + old.State().Header.ID)
	}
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
		c.agent.Tell("rein: the user has taken back changes with /undo, so these files are not as you left them: " +
			undo.Names(step.Paths(), 50))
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
	var err error
	c.whileTyping(func() bool {
		err = c.agent.Compact(ctx)
		return err == nil
	})
	if err != nil {
		c.warn(err.Error())
	}
}

func (c *chat) help(context.Context, []string) {
	var t table
	for _, s := range slashCommands() {
		t = append(t, []string{s.name + " " + s.arguments, s.usage})
	}
	t = append(t, []string{"!COMMAND", "run a command yourself; the model sees it and its output"},
		[]string{"@FILE", "give the model a file with your prompt; Tab completes the name"})
	t.print(c.stdout, "")
	_, _ = fmt.Fprintln(c.stdout, "Type while the agent works, and it reads your line at its next step.")
	_, _ = fmt.Fprintln(c.stdout, "Ctrl-C stops the command or the reply at hand. A paste is one prompt, and so are lines that end in \\.")
}
