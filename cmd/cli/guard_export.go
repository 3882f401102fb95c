package cli

import (
	"errors"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/oversight/audit"
	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/gate/guard/queue"
	"rein/project/identity"
)

func (s *session) guardExportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "send the log's waiting entries to your OpenTelemetry collector",
		Description: "The hooks start this by themselves. It exits with 1 while refused entries are kept,\nand with 126 if the collector cannot take what waits.",
		Flags: []cli.Flag{
			switchFlag("retry", "also send the entries that the collector refused"), jsonFlag(),
			&cli.BoolFlag{Name: "background", Hidden: true},
		},
		Action: withLedger(s.guardExport),
	}
}

func usersCollector() (queue.Sender, error) {
	settings, err := identity.ReadSettings()
	if err != nil {
		return nil, err
	}
	file, _ := identity.SettingsFile()
	if settings.Audit.Endpoint == "" {
		return nil, usagef("there is no collector; set endpoint under [audit] in %s", file)
	}
	to, err := audit.NewCollector(settings.Audit, version())
	if err != nil {
		return to, &gate.ConfigError{File: file, Message: err.Error()}
	}
	return to, nil
}

func (s *session) guardExport(ctx *cli.Context, l ledger.Ledger) error {
	q := queue.Of(l)
	if ctx.Bool("background") {
		return q.Drain(usersCollector)
	}
	to, err := usersCollector()
	if err == nil && ctx.Bool("retry") {
		err = q.Requeue()
	}
	if err != nil {
		return err
	}
	sent, failure := q.Flush(to)
	status, err := q.Status()
	if err != nil {
		return errors.Join(failure, err)
	}
	if status.Sent = sent; failure != nil {
		s.warn("cannot tell: " + failure.Error())
		err = errCannotTell
	} else if status.Refused > 0 {
		err = errNo
	}
	if s.json {
		return errors.Join(err, s.printJSON(struct {
			OK bool `json:"ok"`
			queue.Status
		}{err == nil, status}))
	}
	var t table
	t.add("sent", strconv.Itoa(status.Sent))
	t.add("waiting", strconv.Itoa(status.Waiting))
	if status.Dropped > 0 {
		t.add("dropped", strconv.Itoa(status.Dropped))
	}
	if status.LastError != "" {
		t.add("last error", status.LastErrorTime.Local().Format(time.DateTime)+" "+status.LastError)
	}
	if status.Refused > 0 {
		t.add("refused", strconv.Itoa(status.Refused))
		t.add("send those again", "rein guard export --retry")
	}
	t.print(s.stdout, "")
	return err
}
