// Package cli turns command lines into questions for the other packages, and
// their answers into text, JSON and an exit code. It holds no rule: a command reads
// flags, makes one call and prints.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin/sessions"
	"rein/agent/builtin/setup"
	"rein/agent/client/all"
	"rein/agent/delegate/done"
	"rein/agent/delegate/ship"
	"rein/agent/oversight/usage"
	"rein/agent/undo"
	"rein/detect"
	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/project/identity"
	"rein/trail/dod"
	"rein/trail/plan"
)

// The exit codes.
const (
	exitYes        = 0
	exitNo         = 1
	exitUsage      = 2
	exitCannotTell = 126
)

// errNo is a "no" whose reasons have been printed.
var errNo = errors.New("refused")

// errCannotTell is the same for exit code 126.
var errCannotTell = errors.New("cannot tell")

// An exitStatus ends a command that has said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

// usageError and usagef are short names for what most commands return.
type usageError = gate.UsageError

func usagef(format string, args ...any) error { return gate.Usagef(format, args...) }

// Main runs rein with the arguments after its name, and returns the exit code.
func Main(args []string) int {
	s := &session{stdin: os.Stdin, stdout: &output{File: os.Stdout}, stderr: os.Stderr}
	defer s.close()
	return s.exit(s.run(args))
}

func (s *session) run(args []string) error {
	for len(args) > 0 && (args[0] == "-C" || args[0] == "--json") {
		if args[0] == "--json" {
			s.json, args = true, args[1:]
			continue
		}
		if len(args) < 2 {
			return usageError("-C needs a folder")
		}
		if args[1] != "" {
			if err := os.Chdir(args[1]); err != nil {
				return usagef("cannot change to %s: %v", args[1], errors.Unwrap(err))
			}
		}
		args = args[2:]
	}
	// Hooks run on every commit, so they skip building the command table.
	if len(args) > 1 && args[0] == "hook" && !strings.HasPrefix(args[1], "-") {
		return s.hook(args[1], args[2:])
	}
	return s.dispatch(s.commands(), args)
}

// dispatch answers a request for help or completion, or else runs the command.
func (s *session) dispatch(root node, args []string) error {
	switch {
	case len(args) > 0 && args[0] == completeWord:
		return s.complete(root, args[1:])
	case len(args) > 0 && slices.Contains([]string{"--version", "-version", "-v"}, args[0]):
		args = append([]string{"version"}, args[1:]...)
	}
	if at := root.follow(args); at.wantsHelp {
		return s.helpAt(at)
	}
	s.finish(root)
	app := &cli.App{
		Name: root.Name, Commands: root.Subcommands, Action: root.Action, Before: root.Before, OnUsageError: root.OnUsageError,
		HideHelp: true, ExitErrHandler: func(*cli.Context, error) {}, Writer: s.stdout, ErrWriter: s.stderr,
	}
	return app.Run(append([]string{"rein"}, flagsFirst(app.Commands, args)...))
}

// finish gives every command the same handling of bad usage and of --json.
func (s *session) finish(n node) {
	n.HideHelp = true
	n.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return n.badFlag(err) }
	if n.Action == nil {
		n.Action = func(*cli.Context) error { return s.chooseCommand(n) }
	}
	n.Before = func(ctx *cli.Context) error {
		s.json = s.json || ctx.Bool("json")
		switch most := mostArguments(n.Command); {
		case ctx.NArg() <= most || n.Command.Command(ctx.Args().First()) != nil:
			return nil
		case len(n.Subcommands) > 0:
			return n.unknown(ctx.Args().First())
		default:
			return usagef("unexpected argument %q; see: %s --help", ctx.Args().Get(most), n.path)
		}
	}
	for _, child := range n.children() {
		s.finish(child)
	}
}

// mostArguments reads the limit from the command's own usage line.
func mostArguments(c *cli.Command) int {
	if strings.Contains(c.ArgsUsage, "...") {
		return 1 << 16
	}
	return len(strings.Fields(c.ArgsUsage))
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON", DisableDefaultText: true}
}

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

func (n node) badFlag(err error) error {
	if n.path == "rein guard check" {
		return usagef("%v; put the whole command in quotes", err)
	}
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		return usagef("unknown option %s%s; see: %s --help", "--"[:min(len(name), 2)], name, n.path)
	}
	return usagef("%v; see: %s --help", err, n.path)
}

func (s *session) chooseCommand(n node) error {
	if err := s.help(n); err != nil || n.isRoot() {
		return err
	}
	return usagef("%s needs one of the commands above", n.path)
}

// flagsFirst lets flags follow arguments, as they may in git.
func flagsFirst(commands []*cli.Command, args []string) []string {
	if len(args) == 0 {
		return args
	}
	i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[0]) })
	if i < 0 {
		return args
	}
	c := commands[i]
	hasOwnArguments := c.ArgsUsage != "" && (len(args) == 1 || c.Command(args[1]) == nil)
	if len(c.Subcommands) > 0 && !hasOwnArguments {
		return append(args[:1:1], flagsFirst(c.Subcommands, args[1:])...)
	}
	flags, rest := args[:1:1], []string{"--"}
	for k := 1; k < len(args); k++ {
		args = slices.Concat(args[:k], splitShort(c, args[k]), args[k+1:])
		switch arg := args[k]; {
		case arg == "--":
			return slices.Concat(flags, rest, args[k+1:])
		case arg == "-" || !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "-----"):
			rest = append(rest, arg)
		case takesValue(c, arg) && k+1 == len(args):
			return append(flags, arg)
		case takesValue(c, arg):
			flags, k = append(flags, arg, args[k+1]), k+1
		default:
			flags = append(flags, arg)
		}
	}
	return append(flags, rest...)
}

// exit is the one place where an error becomes an exit code.
func (s *session) exit(err error) int {
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		err = s.refuseWith(refusal.Outcome, refusal.Problem)
	}
	if s.stdout.fault != nil {
		s.warn("the output was lost: " + s.stdout.fault.Error())
		return exitCannotTell
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	switch {
	case err == nil:
		return exitYes
	case errors.Is(err, errNo):
		return exitNo
	case errors.Is(err, errCannotTell):
		return exitCannotTell
	}
	if bad, ok := errors.AsType[*detect.ManifestError](err); ok {
		err = &gate.ConfigError{File: bad.File, Line: bad.Line, Message: bad.Message}
	}
	code, problem := exitUsage, gate.Problem{Code: "usage", Summary: err.Error()}
	if bad, ok := errors.AsType[*gate.ConfigError](err); ok {
		problem.Code, problem.Files = "config-invalid", []string{bad.File}
	} else if p, ok := errors.AsType[*gate.Problem](err); ok {
		code, problem = exitCannotTell, *p
	} else if errors.Is(err, gate.ErrNoPolicy) {
		problem.Code = "policy-missing"
	} else if !isUsage(err) {
		code, problem.Code = exitCannotTell, "failed"
		if s.repo != nil && !s.repo.IsWritable() {
			problem = s.readOnly(err)
		}
	}
	switch {
	case s.json:
		_ = s.printJSON(struct {
			OK    bool         `json:"ok"`
			Error gate.Problem `json:"error"`
		}{false, problem})
	case code == exitCannotTell:
		s.printProblem("cannot tell", problem)
	case problem.Code == "config-invalid":
		s.printProblem("", problem)
	default:
		s.warn(problem.Summary)
	}
	return code
}

// readOnly says what to allow where git's folder cannot be written.
func (s *session) readOnly(err error) gate.Problem {
	p := gate.Problem{Code: "git-read-only", Summary: "this needs to write to " + s.repo.CommonDir + ", which is read-only here",
		Details: []gate.Detail{{Label: "the error", Text: err.Error()}}}
	if c := all.Find(s.user.Agent().ID()); c != nil && c.Sandbox != nil {
		p.Details = append(p.Details, gate.Detail{Label: "in " + c.Title, Text: c.Sandbox.Leave})
		p.Fixes = []gate.Fix{{Label: "or have the user start it with", Command: c.Sandbox.AllowFolder + " " + text.Shell(s.repo.CommonDir)}}
	}
	return p
}

func isUsage(err error) bool {
	fromFlags := is[cli.ExitCoder](err) && !is[*exec.ExitError](err)
	return fromFlags || is[done.Error](err) || is[gate.UsageError](err) || is[*gate.RevisionError](err) ||
		is[dod.Error](err) || is[setup.Error](err) || is[sessions.Error](err) || is[ship.Error](err) ||
		is[undo.Error](err) || is[*undo.NoStepError](err) || is[plan.Error](err) || is[usage.Error](err) || slices.ContainsFunc(
		[]error{git.ErrNoRepository, git.ErrNoWorkTree, git.ErrUnmerged, identity.ErrNoEmail, project.ErrTooWide},
		func(target error) bool { return errors.Is(err, target) })
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}
