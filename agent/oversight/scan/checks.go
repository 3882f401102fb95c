package scan

import (
	"slices"
	"strings"

	"rein/agent/client"
	"rein/gate/guard"
	"rein/internal/document"
)

// A Check is one kind of finding. Its ID is stable.
type Check struct {
	ID       client.Check   `json:"id"`
	Severity guard.Severity `json:"severity"`
	Summary  string         `json:"summary"`
}

// The checks that no client names.
const (
	exposedFile  client.Check = "file.readable"
	openFile     client.Check = "file.writable"
	hooksMissing client.Check = "hooks.missing"
	plainKey     client.Check = "secrets.plaintext"
	unpinned     client.Check = "mcp.unpinned"
	plainHTTP    client.Check = "mcp.plain-http"
	serverDrift  client.Check = "drift.server"
)

// Checks lists every check.
func Checks() []Check {
	return []Check{
		{client.Unparseable, guard.High, "a settings file cannot be parsed"},
		{exposedFile, guard.High, "other users have access to a file of keys"},
		{openFile, guard.High, "every user can change a settings file or folder"},

		{client.NoLimits, guard.Critical, "a client's prompts or sandbox are switched off"},
		{client.Broad, guard.High, "a permission covers any command, or the whole home or disk"},
		{client.AllServers, guard.Medium, "any MCP server of a project starts unasked"},

		{client.HooksOff, guard.High, "a client's hooks are switched off"},
		{hooksMissing, guard.High, "a client would not run rein's hooks in this project"},

		{plainKey, guard.High, "a key is written out in a settings file"},

		{unpinned, guard.Medium, "an MCP server is fetched without a version or digest"},
		{plainHTTP, guard.High, "a remote MCP server is reached without TLS"},

		{client.ExposedGateway, guard.Medium, "the gateway can be reached from the network"},
		{client.NoAuth, guard.Critical, "the gateway asks for no authentication"},
		{client.WeakAuth, guard.High, "the gateway's token or password is easy to guess"},
		{client.OpenDMs, guard.Critical, "anyone can give the agent orders by direct message"},

		{serverDrift, guard.High, "an MCP server is not as in the baseline"},
		{client.HookDrift, guard.High, "a hook is not as in the baseline"},
		{client.PermissionDrift, guard.High, "a permission is not as in the baseline"},
	}
}

// describe returns a Check without an ID if there is no such check.
func describe(id client.Check) Check {
	checks := Checks()
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.ID == id }); i >= 0 {
		return checks[i]
	}
	return Check{}
}

func (a *audit) Flag(c client.Check, s *document.Value, predicate, remedy string) {
	a.flag(c, s, predicate, remedy)
}

func (a *audit) FlagRisks(root *document.Value, risks []client.Risk) {
	for _, r := range risks {
		for _, s := range root.Find(r.Paths) {
			if strings.EqualFold(strings.TrimSpace(s.Text), r.Value) {
				a.flag(r.Check, s, "is "+r.Value+": "+r.Effect, r.Remedy).repair = a.replacement(s, r.Safer)
			}
		}
	}
}
