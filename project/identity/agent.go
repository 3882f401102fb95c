package identity

import (
	"slices"

	"rein/internal/known"
)

// An Agent is a kind of coding agent.
type Agent struct {
	id, name string
	markers  []string // the variables that it sets in the shells that it starts
	session  string   // the one among them that holds its session's id
}

// SessionVariable holds the session's id in the shell of rein's own agent.
const SessionVariable = known.OwnMarker

// agents returns them in the order in which their markers count. The last stands for any other.
func agents() (all []Agent) {
	byPrecedence := slices.SortedStableFunc(slices.Values(known.Clients), func(a, b known.Client) int { return b.Precedence - a.Precedence })
	for _, c := range byPrecedence {
		all = append(all, Agent{c.ID, c.Title, c.Markers, c.IDVariable})
	}
	return append(all,
		Agent{string(Rein), "rein's agent", []string{SessionVariable}, SessionVariable},
		Agent{"other", "a coding agent", []string{known.CommonMarker, agentVariable}, ""})
}

const agentVariable = known.WorkerMarker

// Marker returns a variable that makes a process count as part of a program's session.
func Marker(p Program) string {
	for _, a := range agents() {
		if a.id == string(p) {
			return a.markers[0] + "=ship"
		}
	}
	return agentVariable + "=ship"
}

// ID is the agent's name in records and trailers. A person's is "".
func (a *Agent) ID() string {
	if a == nil {
		return ""
	}
	return a.id
}

func (a *Agent) String() string { return a.name }

// Agent returns the coding agent whose session this is, or nil for a person.
func (u *User) Agent() *Agent {
	if u.acting != nil {
		return u.acting
	}
	for _, a := range agents() {
		if slices.ContainsFunc(a.markers, func(variable string) bool { return u.repo.Getenv(variable) != "" }) {
			return &a
		}
	}
	return nil
}

// Session returns the id of the agent's session that this is, or "" where that is not known.
func (u *User) Session() string {
	if a := u.Agent(); a != nil && a.session != "" {
		return u.repo.Getenv(a.session)
	}
	return ""
}

// ActAs says whose session this is, for a hook that its client gives no variable.
func (u *User) ActAs(id string) {
	all := agents()
	u.acting = &all[len(all)-1]
	if i := slices.IndexFunc(all, func(a Agent) bool { return a.id == id }); i >= 0 {
		u.acting = &all[i]
	}
}
