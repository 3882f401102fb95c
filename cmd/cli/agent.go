package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin"
	"rein/agent/builtin/sessions"
	"rein/agent/builtin/setup"
	"rein/agent/builtin/terminal"
	"rein/agent/delegate/ship"
	"rein/gate"
	"rein/project"
	"rein/project/identity"
)

func agentFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "model", Usage: "ask the model `NAME`"},
		&cli.StringFlag{Name: "provider", Usage: "`NAME` is deepseek, anthropic, or openai for any compatible server"},
		&cli.StringFlag{Name: "base-url", Usage: "send requests to `URL`"},
		&cli.StringFlag{Name: "preset", Usage: "start with the prompt and tools of the preset `NAME`"},
		&cli.StringFlag{Name: "config", Usage: "put the [agent] section of `FILE` over your settings"},
		&cli.StringFlag{Name: "resume", Usage: "go on with the session `ID`"},
		switchFlag("continue", "go on with the last session here", "c"),
		switchFlag("yes", "answer the guard's questions with yes; denials and gates stay", "y"),
	}, more...)
}

func (s *session) agentCommand() *cli.Command {
	return &cli.Command{
		Name: "agent", Usage: "work with rein's own coding agent",
		Description: "It needs DEEPSEEK_API_KEY, or another --provider. Type while it works to correct it.\n" +
			"@FILE gives it a file, !COMMAND runs a command of yours, and /help lists the rest.",
		Flags:       agentFlags(),
		Action:      s.chat,
		Subcommands: []*cli.Command{s.askCommand(), s.sessionsCommand(), s.presetCommand()},
	}
}

// given returns the nearest context in which a flag is set, so that it may stand
// before or after a subcommand's name.
func given(ctx *cli.Context, flag string) *cli.Context {
	lineage := ctx.Lineage()
	if i := slices.IndexFunc(lineage, func(c *cli.Context) bool { return c.Command != nil && c.IsSet(flag) }); i >= 0 {
		return lineage[i]
	}
	return ctx
}

func agentLayers(ctx *cli.Context, dir string) (l setup.Layers, reviewer identity.Reviewer, err error) {
	value := func(flag string) string { return given(ctx, flag).String(flag) }
	user, err := identity.ReadSettings()
	if err != nil {
		return l, reviewer, err
	}
	l.User = user.Agent
	if place, ok := project.Find(dir); ok {
		policy, err := place.Policy()
		if err != nil {
			return l, reviewer, err
		}
		if policy != nil {
			l.Project = policy.Agent.Tuning
		}
	}
	if file := value("config"); file != "" {
		other, err := identity.ReadSettingsFile(file)
		if _, unread := errors.AsType[*fs.PathError](err); unread {
			err = usagef("--config: %v", err)
		}
		if err != nil {
			return l, reviewer, err
		}
		l.File = other.Agent
	}
	l.Flags = identity.BuiltIn{Tuning: gate.Tuning{Model: value("model"), Preset: value("preset")}, BaseURL: value("base-url")}
	if name := value("provider"); name != "" {
		if err := l.Flags.Provider.UnmarshalText([]byte(name)); err != nil {
			return l, reviewer, usagef("--provider: %v", err)
		}
	}
	if given(ctx, "yes").Bool("yes") {
		l.Flags.Approval = identity.Yes
	}
	if l.Flags.Approval == identity.Yes || l.File.Approval == identity.Yes {
		if err := identity.Current().PeopleOnly("--yes is a person's answer", ""); err != nil {
			return l, reviewer, usagef("%v, recognised by %s", err, identity.Current().Agent().RecognisedBy)
		}
	}
	return l, user.Reviewer, nil
}

func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// openAgent starts or resumes the session that the flags ask for.
func (s *session) openAgent(ctx *cli.Context, screen *terminal.Screen) (*builtin.Agent, error) {
	dir, err := workingDir()
	if err != nil {
		return nil, err
	}
	layers, reviewer, err := agentLayers(ctx, dir)
	if err != nil {
		return nil, err
	}
	canAsk := isTerminal(s.stdin) && isTerminal(s.stderr) && identity.Current().Agent() == nil
	o := builtin.Options{Dir: dir, View: screen, Budget: ctx.Int64("budget"), CanAsk: canAsk, Delegated: ship.Unanswered}
	if o.Config, err = layers.Config(); err != nil {
		return nil, err
	}
	if o.Sessions, err = sessions.FolderFor(cmp.Or(ctx.String("sessions-of"), dir)); err != nil {
		return nil, err
	}
	layers.Project = gate.Tuning{}
	own, _ := layers.Config()
	o.ReviewModel = cmp.Or(reviewer.ReinModel, own.Model)
	id, err := sessionToResume(ctx, o)
	switch {
	case err != nil:
		return nil, err
	case id == "":
		return builtin.New(o)
	case layers.Flags.Preset != "":
		return nil, usageError("a session keeps the preset that it started with")
	default:
		named := func(l identity.BuiltIn) bool { return l.Provider != "" || l.BaseURL != "" }
		return builtin.Resume(o, id, builtin.Choice{Model: layers.Flags.Model != "", Endpoint: named(layers.Flags) || named(layers.File)})
	}
}

func sessionToResume(ctx *cli.Context, o builtin.Options) (string, error) {
	named, last := given(ctx, "resume"), given(ctx, "continue").Bool("continue")
	switch {
	case named.IsSet("resume") && last:
		return "", usageError("give --resume or --continue, not both")
	case named.IsSet("resume"):
		return o.Sessions.Find(named.String("resume"))
	case !last:
		return "", nil
	}
	all, err := o.Sessions.List()
	_, inProject := project.Find(o.Dir)
	if i := slices.IndexFunc(all, func(s sessions.Summary) bool { return inProject || s.Dir == o.Dir }); i >= 0 {
		return all[i].ID, nil
	}
	return "", cmp.Or[error](err, usageError("there is no session here to continue"))
}
