package worker

import (
	"cmp"
	"os"
	"os/exec"
	"strings"

	"rein/agent/builtin/setup"
	"rein/agent/client/all"
	"rein/gate"
	"rein/project/identity"
)

// Missing is the reason why no worker can start.
const Missing gate.Code = "worker-missing"

// Choose returns the worker that the user has named or else the first that can run:
// their command, the built-in agent, and the clients in their order.
func Choose(s identity.Settings) (Worker, error) {
	self, err := os.Executable()
	if err != nil {
		return Worker{}, err
	}
	p := &gate.Problem{Code: Missing, Summary: "there is no worker that can run"}
	names := []identity.Program{identity.Command, identity.Rein}
	for _, c := range all.Headless() {
		names = append(names, identity.Program(c.ID))
	}
	for _, name := range names {
		if s.Worker.Use != "" && s.Worker.Use != name {
			continue
		}
		why := unready(name, s)
		if why == "" {
			s.Worker.Use = name
			return Worker{s.Worker, self}, nil
		}
		p.Details = append(p.Details, gate.Detail{Label: string(name), Text: why})
	}
	return Worker{}, p
}

func unready(name identity.Program, s identity.Settings) (why string) {
	var err error
	switch name {
	case identity.Command:
		if file, _ := identity.SettingsFile(); strings.TrimSpace(s.Worker.Command) == "" {
			return `set command = "…" under [worker] in ` + file
		}
	case identity.Rein:
		var c setup.Config
		s.Agent.Model = cmp.Or(s.Worker.Model, s.Agent.Model)
		if c, err = (setup.Layers{User: s.Agent}).Config(); err == nil {
			err = c.Ready()
		}
	default:
		if _, err := exec.LookPath(string(name)); err != nil {
			return "it is not on the PATH"
		}
	}
	if err != nil {
		return err.Error()
	}
	return ""
}
