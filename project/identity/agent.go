package identity

import (
	"slices"
	"strings"
	"unicode"

	"rein/internal/known"
)

// An Agent is a kind of coding agent.
type Agent struct {
	id, name string
	markers  []string // the variables that it sets in the shells that it starts
	session  string   // the one among them that holds its session's id
	editor   known.Editor
	// RecognisedBy names the variable or the process that shows this session to be the agent's.
	RecognisedBy string
}

// SessionVariable holds the session's id in the shell of rein's own agent.
const SessionVariable = known.OwnMarker

// agents returns them in the order in which their markers count. The last stands for any other.
func agents() (all []Agent) {
	byPrecedence := slices.SortedStableFunc(slices.Values(known.Clients), func(a, b known.Client) int { return b.Precedence - a.Precedence })
	for _, c := range byPrecedence {
		all = append(all, Agent{id: c.ID, name: c.Title, markers: c.Markers, session: c.IDVariable, editor: c.Editor})
	}
	return append(all,
		Agent{id: string(Rein), name: "rein's agent", markers: []string{SessionVariable}, session: SessionVariable},
		Agent{id: otherAgent, name: "a coding agent", markers: []string{known.CommonMarker, known.WorkerMarker}})
}

const otherAgent = "other"

// agentOf returns the agent with the first of those ids that is known, or else the one that stands for any other.
func agentOf(recognisedBy string, ids ...string) *Agent {
	all := agents()
	found := all[len(all)-1]
	for _, id := range ids {
		if i := slices.IndexFunc(all, func(a Agent) bool { return a.id == id }); i >= 0 {
			found = all[i]
			break
		}
	}
	found.RecognisedBy = recognisedBy
	return &found
}

// Marker returns a variable that makes a process count as part of a program's session.
func Marker(p Program) string {
	if a := agentOf("", string(p)); a.id != otherAgent && len(a.markers) > 0 {
		return a.markers[0] + "=ship"
	}
	return known.WorkerMarker + "=ship"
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
	if a := agentByMarkers(u.repo.Getenv); a != nil {
		return a
	}
	return agentByParents(u.repo.Getenv)
}

func agentByMarkers(getenv func(string) string) *Agent {
	for _, a := range agents() {
		for _, marker := range a.markers {
			isEditors := marker == a.editor.Marker && getenv(a.editor.Variable) != ""
			if getenv(marker) == "" || isEditors {
				continue
			}
			ids := []string{a.id}
			if marker == known.CommonMarker {
				// Its value names the client, as in "pi" or "claude-code_2-1-0_agent".
				ids = strings.FieldsFunc(strings.ToLower(getenv(marker)), func(r rune) bool { return !unicode.IsLetter(r) })
			}
			return agentOf("the variable "+marker, ids...)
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
func (u *User) ActAs(id string) { u.acting = agentOf("its hook", id) }
