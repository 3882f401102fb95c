package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/githooks"
	"rein/internal/text"
	"rein/setup/install"
)

func (s *session) initCommand() *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "write a policy, list your key, and install git's and the agents' hooks",
		Description: "Where a policy exists, it only installs the hooks and says how to join.\n" +
			"In a bare repository it installs the server's hook. It is safe to repeat.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "profile", Value: string(gate.Standard), Usage: "the new policy's `PROFILE`: lean, standard or strict"},
			&cli.StringFlag{Name: "agents", Usage: "the `CLIENTS` to add hooks for: " + text.Either(choices("--agents")), DefaultText: "those found"},
			&cli.BoolFlag{Name: "entry", Usage: "add a short section on working with rein to AGENTS.md"},
			switchFlag("ci", "write the forge's workflows, and say what an admin must still do"),
			&cli.StringFlag{Name: "forge", Usage: "the `FORGE` for --ci: " + text.Either(choices("--forge")), DefaultText: "the one found"},
			jsonFlag(),
		},
		Action: s.init,
	}
}

func (s *session) init(ctx *cli.Context) error {
	binary, err := githooks.OwnPath()
	if err != nil {
		return err
	}
	o := install.Options{ProfileGiven: ctx.IsSet("profile"), Agents: ctx.String("agents"), Entry: ctx.Bool("entry"), Binary: binary}
	if _, err := install.NamedClients(o.Agents); err != nil && ctx.IsSet("agents") {
		return err
	}
	if err := o.Profile.UnmarshalText([]byte(ctx.String("profile"))); err != nil {
		return usagef("--profile: %v", err)
	}
	o.CI, o.Forge = ctx.Bool("ci"), install.Forge(strings.ToLower(ctx.String("forge")))
	if ctx.IsSet("forge") && (!o.CI || !slices.Contains(install.Forges(), string(o.Forge))) {
		return usagef("--forge goes with --ci, and is %s", text.Either(install.Forges()))
	}
	p, err := install.Open()
	if err != nil {
		return err
	}
	s.use(p)
	r, err := install.Init(p, o)
	s.printInitWarnings(r)
	if err != nil {
		return err
	}
	return s.printInit(r)
}

func (s *session) printInitWarnings(r install.Report) {
	for _, c := range r.Clients {
		if c.Problem == "" {
			continue
		}
		s.warn(c.File + " is left alone: " + c.Problem)
		if c.Client.Hooks.IsPlugin() {
			s.warn("rename it, and run rein init again")
			continue
		}
		s.warn("mend it and run rein init again, or add this to it:")
		entry, _ := c.Client.Add("")
		_, _ = s.stderr.WriteString(entry)
	}
	s.warnAll(r.Warnings)
	s.warnOf(r.Unfetched)
	s.warnAll(r.Hooks.Notes)
}

func (s *session) printInit(r install.Report) error {
	var answer error
	outcome := "rein is set up."
	if r.Incomplete {
		answer, outcome = errNo, "rein is set up, but for what was left alone."
	}
	if s.json {
		return errors.Join(answer, s.printJSON(r))
	}
	s.say(outcome)
	var t table
	t.add("hooks", r.Hooks.Where)
	for _, c := range r.Clients {
		if c.Problem == "" {
			t.add(c.Client.Title, "hooks in "+c.File)
		}
	}
	if files := slices.Concat(r.Written, r.Hooks.Edited, r.AgentFiles(), r.CI.Files()); len(files) > 0 {
		t.add("written", strings.Join(files, ", "))
	}
	if len(r.CI.Kept) > 0 {
		t.add("kept as you have it", strings.Join(r.CI.Kept, ", "))
	}
	for _, next := range r.Next {
		t.add(next.Label, next.Command)
	}
	t.print(s.stdout, "  ")
	s.printAdminSteps(r.CI.Steps)
	return answer
}

func (s *session) printAdminSteps(steps []install.Step) {
	if len(steps) == 0 {
		return
	}
	s.say("")
	s.say("An admin must still:")
	for i, step := range steps {
		s.say(fmt.Sprintf("  %d. %s", i+1, step.Text))
		for _, line := range step.Details {
			s.say("       " + line)
		}
	}
}
