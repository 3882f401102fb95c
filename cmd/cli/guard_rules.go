package cli

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/guard"
	"rein/gate/guard/ledger"
	"rein/project"
)

type ruleInForce struct {
	guard.Rule
	Action gate.Action `json:"action"`
}

// guardSettings is guardHere for a command that has no answer while they are broken.
func guardSettings() (guard.Settings, string, error) {
	g, dir, err := guardHere()
	if err == nil && g.Settings.Fault != "" {
		err = usageError(g.Settings.Fault)
	}
	return g.Settings, dir, err
}

func (s *session) guardRules(*cli.Context) error {
	// The list is printed despite a fault, which may be a misspelt rule.
	settings, _, fault := guardSettings()
	var rules []ruleInForce
	for _, r := range guard.Rules() {
		rules = append(rules, ruleInForce{r, settings.Action(r)})
	}
	own := settings.OwnRules()
	unaccepted := !settings.Accepted && len(settings.Loosenings()) > 0
	if s.json && fault != nil {
		return fault
	} else if s.json {
		return s.printJSON(struct {
			Rules      []ruleInForce   `json:"rules"`
			Own        []guard.OwnRule `json:"own"`
			Unaccepted bool            `json:"unaccepted"`
		}{rules, own, unaccepted})
	}
	var t table
	for _, r := range rules {
		t = append(t, []string{r.ID, string(r.Action), string(r.Severity), r.Summary})
	}
	for _, r := range own {
		what := r.Kind + " " + r.Pattern
		if !r.InForce {
			what += " (not accepted)"
		}
		t = append(t, []string{r.ID, string(r.Action), r.From, what})
	}
	t.print(s.stdout, "")
	if unaccepted {
		s.warn("this project loosens the guard, which has no effect until a person runs: rein guard accept")
	}
	return fault
}

func (s *session) guardAccept(ctx *cli.Context, l ledger.Ledger) error {
	settings, dir, err := guardSettings()
	if err != nil {
		return err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	place, _ := project.Find(dir)
	loosened := settings.Loosenings()
	report := func(line string) error {
		if s.json {
			return s.printJSON(struct {
				OK      bool              `json:"ok"`
				Loosens []guard.Loosening `json:"loosens"`
			}{true, loosened})
		}
		s.say(line)
		return nil
	}
	if len(loosened) == 0 {
		return report("Nothing to accept: no project loosens the guard here.")
	}
	t := table{}
	for _, c := range loosened {
		change := string(c.To)
		if c.From != "" {
			change = string(c.From) + " becomes " + change
		}
		t = append(t, []string{c.What, change})
	}
	s.present(filepath.Join(place.Top, gate.PolicyFile)+" loosens the guard:", t)
	if err := s.askYes(ctx, "Accept that?"); err != nil {
		return err
	}
	if err := l.Accept(place.StateDir(), settings.Project); err != nil {
		return err
	}
	return report("Accepted, until the [guard] section changes.")
}
