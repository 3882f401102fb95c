package identity

import (
	"strings"
	"testing"
)

func TestAgentByMarkers(t *testing.T) {
	for _, c := range []struct{ variables, id, marker string }{
		{"CLAUDECODE=1", "claude", "CLAUDECODE"},
		{"CLAUDECODE=1 CLAUDE_CODE_SSE_PORT=4 CLAUDE_CODE_SESSION_ID=s", "claude", "CLAUDE_CODE_SESSION_ID"},
		{"CLAUDECODE=1 CODEX_THREAD_ID=t", "codex", "CODEX_THREAD_ID"},
		{"CLAUDECODE=1 AMP_CURRENT_THREAD_ID=T-1 AGENT=amp", "amp", "AMP_CURRENT_THREAD_ID"},
		{"CLINE_ACTIVE=true", "cline", "CLINE_ACTIVE"},
		{"GOOSE_TERMINAL=1", "goose", "GOOSE_TERMINAL"},
		{"COPILOT_AGENT=1 AI_AGENT=github_copilot_vscode_agent", "vscode", "COPILOT_AGENT"},
		{"AI_AGENT=pi", "pi", "AI_AGENT"},
		{"AI_AGENT=claude-code_2-1-358_agent", "claude", "AI_AGENT"},
		{"AI_AGENT=GitHub-Copilot-CLI", "copilot", "AI_AGENT"},
		{"AI_AGENT=pilot@2", "other", "AI_AGENT"},
		{"AI_AGENT=1", "other", "AI_AGENT"},
		{"REIN_AGENT=ship", "other", "REIN_AGENT"},

		// A person's own terminal has these.
		{"CLAUDECODE=1 CLAUDE_CODE_SSE_PORT=4", "", ""},
		{"CURSOR_TRACE_ID=1 TERM_PROGRAM=kiro VSCODE_PID=4", "", ""},
		{"AGENT=1 AGENT_SESSION_ID=s GOOSE_PROVIDER=p COPILOT_MODEL=m CODEX_HOME=/c AIDER_MODEL=m", "", ""},
		{"CLAUDECODE= AI_AGENT=", "", ""},
	} {
		set := map[string]string{}
		for v := range strings.FieldsSeq(c.variables) {
			name, value, _ := strings.Cut(v, "=")
			set[name] = value
		}
		a := agentByMarkers(func(name string) string { return set[name] })
		if a.ID() != c.id || (a != nil && a.RecognisedBy != "the variable "+c.marker) {
			t.Errorf("%s: got %#v, want %q by %s", c.variables, a, c.id, c.marker)
		}
	}
}
