package cli

import (
	"cmp"
	"path/filepath"
	"slices"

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

// An ownRule is a rule or a protected path from the settings.
type ownRule struct {
	ID      string      `json:"id"`
	From    string      `json:"from"` // user or project
	Kind    string      `json:"kind"` // command, path, tool or protected
	Pattern string      `json:"pattern"`
	Action  gate.Action `json:"action"`
	InForce bool        `json:"in_force"`
}

func ownRules(settings guard.Settings, from string, section gate.Guard) []ownRule {
	own := []ownRule{}
	for _, r := range section.Rules {
		kind, pattern := "command", cmp.Or(r.Command, r.Path, r.Tool)
		if r.Path != "" {
			kind = "path"
		} else if r.Tool != "" {
			kind = "tool"
		}
		inForce := from == "user" || r.Action != gate.Allow || settings.Accepted
		own = append(own, ownRule{"own." + cmp.Or(r.ID, pattern), from, kind, pattern, cmp.Or(r.Action, gate.Ask), inForce})
	}
	builtIn := guard.Rules()
	protected := builtIn[slices.IndexFunc(builtIn, func(r guard.Rule) bool { return r.ID == "files.protected" })]
	for _, pattern := range section.Protected {
		own = append(own, ownRule{protected.ID, from, "protected", pattern, settings.Action(protected), true})
	}
	return own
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
	own := append(ownRules(settings, "user", settings.User), ownRules(settings, "project", settings.Project)...)
	unaccepted := !settings.Accepted && len(loosenings(settings)) > 0
	if s.json && fault != nil {
		return fault
	} else if s.json {
		return s.printJSON(struct {
			Rules      []ruleInForce `json:"rules"`
			Own        []ownRule     `json:"own"`
			Unaccepted bool          `json:"unaccepted"`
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

// A loosening is one thing that a project's section allows beyond the user's.
type loosening struct {
	What string      `json:"what"`
	From gate.Action `json:"from,omitempty"`
	To   gate.Action `json:"to"`
}

func loosenings(settings guard.Settings) []loosening {
	with, without := settings, settings
	with.Accepted, without.Accepted = true, false
	all := []loosening{}
	for _, r := range guard.Rules() {
		if from, to := without.Action(r), with.Action(r); from != to {
			all = append(all, loosening{r.ID, from, to})
		}
	}
	for _, r := range ownRules(without, "project", settings.Project) {
		if !r.InForce {
			all = append(all, loosening{What: r.Kind + " " + r.Pattern, To: r.Action})
		}
	}
	return all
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
	loosened := loosenings(settings)
	report := func(line string) error {
		if s.json {
			return s.printJSON(struct {
				OK      bool        `json:"ok"`
				Loosens []loosening `json:"loosens"`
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
