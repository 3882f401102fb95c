package identity

import (
	"rein/gate"
	"rein/internal/git"
)

// Decision is the reason to give PeopleOnly where there is no more particular one.
const Decision = "that is a person's decision"

// PeopleOnly returns nil for a person, and a *gate.Refusal in a coding agent's session.
// Everything that an agent may not do asks here. The refusal starts with why, says how the session
// was recognised, and offers the command, if there is one, for a person to run.
func (u *User) PeopleOnly(why, command string) error {
	agent := u.Agent()
	if agent == nil {
		return nil
	}
	p := gate.Problem{Code: gate.AgentSession, Summary: why + ", and this is a session of " + agent.String()}
	p.Details = []gate.Detail{{Label: "recognised by", Text: agent.RecognisedBy}}
	if command != "" {
		p.Offer("ask a person to run, in a terminal of their own", command)
	}
	return &gate.Refusal{Outcome: "refused", Problem: p}
}

// Current returns the user of this process, for what needs no repository.
func Current() *User { return Of(git.Settings()) }
