package identity

// An Agent is a kind of coding agent.
type Agent struct {
	id, name string
	markers  []string // the variables that it sets in the shells that it starts
}

// SessionVariable holds the session's id in the shell of rein's own agent.
const SessionVariable = "REIN_SESSION_ID"

// Codex comes first: started from Claude Code it keeps that one's variables, and
// the other way round is rare.
var agents = []Agent{
	{"codex", "Codex", []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"}},
	{"claude", "Claude Code", []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID"}},
	{string(Rein), "rein's agent", []string{SessionVariable}},
	{"cursor", "Cursor", []string{"CURSOR_AGENT"}},
	{"gemini", "Gemini CLI", []string{"GEMINI_CLI"}},
	{"openclaw", "OpenClaw", []string{"OPENCLAW_SHELL"}},
	{"other", "a coding agent", []string{"AI_AGENT", "REIN_AGENT"}},
}

// Marker returns a variable that makes a process count as part of a program's session.
func Marker(p Program) string {
	for _, a := range agents {
		if a.id == string(p) {
			return a.markers[0] + "=ship"
		}
	}
	return "REIN_AGENT=ship"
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
	for i, a := range agents {
		for _, variable := range a.markers {
			if u.repo.Getenv(variable) != "" {
				return &agents[i]
			}
		}
	}
	return nil
}

// ActAs says whose session this is, for a hook that its client gives no variable.
func (u *User) ActAs(id string) {
	u.acting = &agents[len(agents)-1]
	for i, a := range agents {
		if a.id == id {
			u.acting = &agents[i]
		}
	}
}
