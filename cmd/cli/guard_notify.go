package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/oversight/notify"
	"rein/gate/guard/ledger"
	"rein/project/identity"
)

// notifyFault holds the last failure of a notifier, which runs where nobody sees it.
func notifyFault(l ledger.Ledger) string { return filepath.Join(l.Dir, "notify-fault") }

func (s *session) guardNotify(ctx *cli.Context, l ledger.Ledger) error {
	settings, err := identity.ReadSettings()
	if err != nil {
		return err
	}
	if file, _ := identity.SettingsFile(); !settings.Notify.IsSet() {
		return usagef("there is no notifier; set command or webhook under [notify] in %s", file)
	}
	notice := notify.Notice{Message: "This is a test of rein's notifier."}
	if ctx.Args().Present() {
		r, err := requestNamed(ctx, l)
		if err != nil {
			return err
		}
		notice = notify.About(r)
	}
	if err := notify.Send(context.Background(), settings.Notify, notice); err != nil {
		return errors.Join(err, os.MkdirAll(l.Dir, 0o700), os.WriteFile(notifyFault(l), []byte(time.Now().Format(time.DateTime)+" "+err.Error()), 0o600))
	}
	s.say("Sent.")
	return os.RemoveAll(notifyFault(l))
}
