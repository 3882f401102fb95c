package enforce

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/guard"
	"rein/gate/guard/ledger"
	"rein/internal/text"
	"rein/project/identity"
	"rein/trail"
)

// A Ruling stops a tool call, or puts it to a person. Its zero value lets the call go on.
type Ruling struct {
	Action gate.Action
	Words  string
	Rule   string // the guard's; "" for a gate's refusal
	// Waits is set where a person should have been asked, and could not be here.
	Waits   bool
	Request string // the id under which a person can let the call through
	// Input, as JSON, replaces the call's input. It holds secrets, and is for the client alone.
	Input string
	// Notice is for the agent, whatever becomes of the call.
	Notice string
}

// rule turns the guard's verdict into a ruling, by way of the ledger.
func (s Session) rule(call guard.Call, v guard.Verdict) Ruling {
	if v.Rule == "" {
		return Ruling{}
	}
	o, canAsk, err := s.settle(ledger.Case{Agent: s.Agent, Session: s.ID, Call: call, Verdict: v})
	if v.Action == gate.Allow || o.Approved {
		return Ruling{}
	}
	if place, policy, _ := s.here(); policy != nil {
		trail.NoteSetback(place.StateDir(), trail.Setback{Time: time.Now(), Code: v.Rule, Occasion: s.ID})
	}
	s.CanAsk = canAsk
	return s.ruling(v, o, err)
}

// Guard returns the guard as the user and the session's project have set it.
func (s Session) Guard() guard.Guard {
	g := guard.Guard{Env: os.Environ(), IsOwn: s.ownFiles(), IsExpendable: expendableFiles(), UnseenInput: s.TypesUnseen}
	user, userErr := identity.ReadSettings()
	place, policy, projectErr := s.here()
	if userErr == nil {
		g.Settings.User = user.Guard
		file, _ := identity.SettingsFile()
		userErr = knownRules(file, user.Guard)
	}
	if policy != nil && projectErr == nil {
		g.Settings.Project, projectErr = policy.Guard, knownRules(gate.PolicyFile, policy.Guard)
		if l, err := Ledger(); err == nil && !policy.Guard.IsZero() {
			g.Settings.Accepted = l.Accepted(place.StateDir(), policy.Guard)
		}
	}
	if err := errors.Join(userErr, projectErr); err != nil {
		g.Settings.Fault = err.Error()
	}
	return g
}

func knownRules(file string, section gate.Guard) error {
	if id := guard.UnknownRule(section); id != "" {
		return fmt.Errorf("%s: guard.actions names %q, which is no rule or pack; see: rein guard rules", file, id)
	}
	return nil
}

func (s Session) ruling(v guard.Verdict, o ledger.Outcome, unfiled error) Ruling {
	asks := v.Action == gate.Ask && s.CanAsk && !o.Refused
	p := gate.Problem{Code: gate.Code(v.Rule), Summary: v.Summary}
	if len(v.Files) > 0 {
		p.Details = append(p.Details, gate.Detail{Label: "files", Text: text.Some(v.Files, 10)})
	}
	for _, step := range v.Steps {
		p.Details = append(p.Details, gate.Detail{Label: "step", Text: step})
	}
	var reasons []string
	for _, r := range v.Reasons {
		reasons = append(reasons, r.Text)
	}
	p.Details = append(p.Details, gate.Detail{Label: "severity",
		Text: fmt.Sprintf("%s; irreversibility %d of 100: %s", v.Severity, v.Irreversibility, strings.Join(reasons, "; "))})
	p.Fixes = []gate.Fix{{Label: "safer", Command: v.Alternative}}
	switch {
	case asks:
		return Ruling{Action: gate.Ask, Words: Describe("confirm this call", p), Rule: v.Rule}
	case o.Refused:
		p.Details = append(p.Details, gate.Detail{Label: "answer", Text: "a person has refused this call; do not work round it"})
	case o.Request != "":
		p.Fixes = append(p.Fixes, gate.Fix{Label: "or ask the user to run this, then repeat the same call", Command: "rein guard approve " + o.Request})
	case unfiled != nil:
		p.Details = append(p.Details, gate.Detail{Label: "no request could be filed", Text: unfiled.Error()})
	}
	return Ruling{Action: gate.Deny, Words: Describe("call blocked", p), Rule: v.Rule, Waits: v.Action == gate.Ask && !o.Refused, Request: o.Request}
}
