package cli

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/agent/delegate/ship"
	"rein/agent/enforce"
	"rein/gate"
	"rein/githooks"
	"rein/internal/text"
)

func (s *session) hookCommand() *cli.Command {
	return &cli.Command{
		Name: "hook", ArgsUsage: "NAME [ARGUMENT...]",
		Usage: "answer a hook of git or of a coding agent",
		Description: "NAME is pre-commit, commit-msg, pre-push, pre-receive, " + text.Either(all.IDs(all.WithEvents())) + ".\n" +
			"Git and the coding agents run this through the hooks that rein init installs.",
		Action: func(ctx *cli.Context) error { return s.hook(ctx.Args().First(), ctx.Args().Tail()) },
	}
}

func (s *session) hook(name string, args []string) error {
	if c := all.Find(name); c != nil && c.Events != nil {
		return s.clientHook(c, args)
	}
	if err := s.open(); err != nil {
		return err
	}
	h := githooks.Hook{Project: s.project}
	if name == "standby" && len(args) > 0 {
		return s.standIn(h, githooks.Name(args[0]), args[1:])
	}
	defer s.mendHooks()
	return s.answerGit(h, githooks.Name(name), args)
}

func (s *session) answerGit(h githooks.Hook, hook githooks.Name, args []string) error {
	switch {
	case hook == githooks.PreCommit:
		return s.answerCommit(h.PreCommit())
	case hook == githooks.CommitMsg && len(args) == 1:
		return s.answerCommit(h.CommitMsg(args[0]))
	case hook == githooks.PrePush && len(args) > 0:
		return s.prePush(h, args)
	case hook == githooks.PreReceive:
		return s.answerPush(h.PreReceive(s.stdin))
	default:
		clients := text.Join(all.IDs(all.WithEvents()))
		return usageError("the hooks are: pre-commit, commit-msg FILE, pre-push REMOTE, pre-receive, " + clients)
	}
}

func (s *session) clientHook(c *client.Description, args []string) error {
	switch {
	case len(args) == 0 || c.Plugin == nil:
		return exitStatus(enforce.Hook(c, ship.Unanswered, s.stdin, s.stdout, s.stderr))
	case len(args) > 1 || args[0] != "install":
		return usagef("this reads an event on standard input; to set up %s, run: rein hook %s install", c.Title, c.ID)
	}
	binary, err := githooks.OwnPath()
	if err != nil {
		return err
	}
	script, err := c.InstallPlugin(binary)
	if err != nil {
		return err
	}
	for _, line := range script {
		s.say(line)
	}
	return nil
}

func (s *session) answerCommit(a githooks.CommitAnswer, err error) error {
	if err != nil {
		return err
	}
	s.warnOfMerge(a.Later)
	return s.refuse("commit", a.Now)
}

// warnOfMerge says in short what a merge will need.
func (s *session) warnOfMerge(v gate.Verdict) {
	for _, p := range v.Problems {
		s.warn("before a merge: " + headline(p))
		var t table
		for _, w := range p.Wanted[:min(len(p.Wanted), 5)] {
			t.add("owners of "+w.Rule, w.String())
		}
		t.print(s.stderr, "  ")
	}
}

func (s *session) answerPush(a githooks.PushAnswer, err error) error {
	if err != nil {
		return err
	}
	for _, o := range a.Outcomes {
		what := "push to " + strings.TrimPrefix(o.Ref, "refs/heads/")
		if tag, ok := strings.CutPrefix(o.Ref, "refs/tags/"); ok {
			what = "push of tag " + tag
		}
		_ = s.refuse(what, githooks.Hook{Project: s.project}.ForPusher(o))
	}
	if a.Blocks() {
		return errNo
	}
	s.warnOfMerge(a.Later)
	s.warnOf(a.Unshared)
	return nil
}

// warnOf reports a failure that does not change the command's answer.
func (s *session) warnOf(err error) {
	if p, ok := errors.AsType[*gate.Problem](err); ok {
		s.printProblem("", *p)
	} else if err != nil {
		s.warn(err.Error())
	}
}
