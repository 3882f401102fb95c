package scan

import (
	"strings"

	"rein/gate/guard"
)

// A Check is one kind of finding. Its ID is stable.
type Check struct {
	ID       string         `json:"id"`
	Severity guard.Severity `json:"severity"`
	Summary  string         `json:"summary"`
}

var (
	unparseable = Check{"file.unparseable", guard.High, "a settings file cannot be parsed"}
	exposedFile = Check{"file.readable", guard.High, "other users have access to a file of keys"}
	openFile    = Check{"file.writable", guard.High, "every user can change a settings file or folder"}

	noLimits   = Check{"permissions.bypass", guard.Critical, "a client's prompts or sandbox are switched off"}
	broad      = Check{"permissions.broad", guard.High, "a permission covers any command, or the whole home or disk"}
	allServers = Check{"permissions.all-servers", guard.Medium, "any MCP server of a project starts unasked"}

	hooksOff     = Check{"hooks.off", guard.High, "a client's hooks are switched off"}
	hooksMissing = Check{"hooks.missing", guard.High, "a client would not run rein's hooks in this project"}

	plainKey = Check{"secrets.plaintext", guard.High, "a key is written out in a settings file"}

	unpinned  = Check{"mcp.unpinned", guard.Medium, "an MCP server is fetched without a version or digest"}
	plainHTTP = Check{"mcp.plain-http", guard.High, "a remote MCP server is reached without TLS"}

	exposedGateway = Check{"gateway.exposed", guard.Medium, "the gateway can be reached from the network"}
	noAuth         = Check{"gateway.no-auth", guard.Critical, "the gateway asks for no authentication"}
	weakAuth       = Check{"gateway.weak-auth", guard.High, "the gateway's token or password is easy to guess"}
	openDMs        = Check{"gateway.open-dm", guard.Critical, "anyone can give the agent orders by direct message"}

	serverDrift     = Check{"drift.server", guard.High, "an MCP server is not as in the baseline"}
	hookDrift       = Check{"drift.hook", guard.High, "a hook is not as in the baseline"}
	permissionDrift = Check{"drift.permission", guard.High, "a permission is not as in the baseline"}
)

// Checks lists every check.
func Checks() []Check {
	return []Check{
		unparseable, exposedFile, openFile, noLimits, broad, allServers, hooksOff, hooksMissing, plainKey, unpinned, plainHTTP,
		exposedGateway, noAuth, weakAuth, openDMs, serverDrift, hookDrift, permissionDrift,
	}
}

// A risk is one value of a setting that is a finding wherever it stands.
type risk struct {
	check  *Check
	paths  string // as for find
	value  string
	effect string
	remedy string
	safer  string // the literal that Fix writes; "" leaves the choice to a person
}

var claudeRisks = []risk{
	{&noLimits, "permissions.defaultMode", "bypassPermissions", "every tool call runs unasked", `set it to "default"`, `"default"`},
	{&allServers, "enableAllProjectMcpServers", "true", "any server in a .mcp.json starts unasked", "set it to false, and name servers in enabledMcpjsonServers", "false"},
	{&hooksOff, "disableAllHooks", "true", "no hook runs, and so no guard", "set it to false", "false"},
}

var codexRisks = []risk{
	{&noLimits, "sandbox_mode profiles.*.sandbox_mode", "danger-full-access", "commands run with no sandbox", `set it to "workspace-write"`, `"workspace-write"`},
	{&noLimits, "default_permissions profiles.*.default_permissions", ":danger-full-access", "commands run with no sandbox", `set it to ":workspace"`, `":workspace"`},
	{&hooksOff, "features.hooks profiles.*.features.hooks", "false", "no hook runs, and so no guard", "set it to true", "true"},
}

const dmPolicies = "channels.*.dmPolicy channels.*.dm.policy channels.*.accounts.*.dmPolicy channels.*.accounts.*.dm.policy"

// None has a fix: each could lock the owner out of a gateway on another machine.
var openClawRisks = []risk{
	{&exposedGateway, "gateway.bind", "lan", "the gateway listens on every address", `set it to "loopback", and reach it by a tunnel`, ""},
	{&exposedGateway, "gateway.tailscale.mode", "funnel", "the gateway is on the public internet", `set it to "serve"`, ""},
	{&noAuth, "gateway.auth.mode", "none", "whoever reaches the gateway controls the agent", `set it to "token", with a random gateway.auth.token`, ""},
	{&openDMs, dmPolicies, "open", "anyone can give the agent orders", `set it to "pairing", and take "*" out of allowFrom`, ""},
	{&broad, "tools.elevated.allowFrom.*.*", "*", "any sender can run commands outside the sandbox", "name the senders", ""},
	{&broad, "tools.exec.security agents.*.*.tools.exec.security", "full", "any command runs on the host", `set it to "allowlist"`, ""},
}

func (a *audit) flagRisks(root *setting, risks []risk) {
	for _, r := range risks {
		for _, s := range root.find(r.paths) {
			if strings.EqualFold(strings.TrimSpace(s.text), r.value) {
				a.flag(*r.check, s, "is "+r.value+": "+r.effect, r.remedy).repair = s.replacement(r.safer)
			}
		}
	}
}
