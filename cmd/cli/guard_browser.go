package cli

import (
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/enforce"
	"rein/gate/guard/browser"
	"rein/internal/text"
)

func (s *session) guardSignInsCommand() *cli.Command {
	return &cli.Command{
		Name: "sign-ins", Usage: "list or erase the browser sign-ins that are kept",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "forget", Usage: "erase those of `HOST`"},
			switchFlag("forget-all", "erase them all, and their key"), jsonFlag(),
		},
		Action: s.guardSignIns,
	}
}

func (s *session) guardSignIns(ctx *cli.Context) error {
	vault, err := enforce.SignIns()
	switch {
	case err != nil:
	case ctx.Bool("forget-all"):
		err = vault.ForgetAll()
	case ctx.IsSet("forget"):
		var found bool
		if found, err = vault.Forget(ctx.String("forget"), time.Now()); err == nil && !found {
			err = usageError(fmt.Sprintf("no sign-in is kept for %q; see: rein guard sign-ins", ctx.String("forget")))
		}
	}
	if err != nil {
		return err
	}
	list, err := vault.List(time.Now())
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			SignIns []browser.SignIn `json:"sign_ins"`
		}{list})
	case len(list) == 0:
		s.say("No sign-in is kept.")
	}
	var t table
	for _, in := range list {
		t = append(t, []string{in.Origin, text.Count(in.Items, "item"), "until " + in.Expires.Local().Format(time.DateTime)})
	}
	t.print(s.stdout, "")
	return nil
}
