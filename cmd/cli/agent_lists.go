package cli

import (
	"github.com/urfave/cli/v2"

	"rein/agent/builtin/sessions"
	"rein/agent/builtin/setup"
	"rein/internal/text"
)

func (s *session) sessionsCommand() *cli.Command {
	return &cli.Command{Name: "sessions", Aliases: []string{"list"}, Usage: "list the sessions here, the last used first", Flags: []cli.Flag{jsonFlag()}, Action: s.sessions}
}

func (s *session) sessions(*cli.Context) error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	folder, err := sessions.FolderFor(dir)
	if err != nil {
		return err
	}
	all, err := folder.List()
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			Sessions []sessions.Summary `json:"sessions"`
		}{all})
	case len(all) == 0:
		s.say("There are no sessions here.")
	}
	var t table
	for _, one := range all {
		t = append(t, []string{one.ID, one.Updated.Format("2006-01-02 15:04"), one.Model, text.Cut(one.Title, 60)})
	}
	t.print(s.stdout, "")
	return nil
}

func (s *session) presetCommand() *cli.Command {
	return &cli.Command{Name: "preset", Usage: "list presets, or copy one to edit", Subcommands: []*cli.Command{
		{Name: "list", Usage: "list the presets", Flags: []cli.Flag{jsonFlag()}, Action: s.presetList},
		{Name: "copy", ArgsUsage: "FROM TO", Usage: "make a preset of your own, and print its file", Action: s.presetCopy},
	}}
}

func (s *session) presetList(*cli.Context) error {
	all, err := setup.Presets()
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			Presets []setup.Preset `json:"presets"`
		}{all})
	}
	var t table
	for _, p := range all {
		t = append(t, []string{p.Name, p.Description, p.File})
	}
	t.print(s.stdout, "")
	return nil
}

func (s *session) presetCopy(ctx *cli.Context) error {
	if ctx.NArg() != 2 {
		return usageError("this needs two names, as in: rein agent preset copy minimal mine")
	}
	file, err := setup.CopyPreset(ctx.Args().Get(0), ctx.Args().Get(1))
	if err == nil {
		s.say(file)
	}
	return err
}
