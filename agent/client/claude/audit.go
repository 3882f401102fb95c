package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/internal/document"
)

var servers = client.ServerList{File: ".mcp.json", Format: document.JSON, Paths: "mcpServers.*"}

var risks = []client.Risk{{
	Check: client.NoLimits, Paths: "permissions.defaultMode", Value: "bypassPermissions",
	Effect: "every tool call runs unasked", Remedy: `set it to "default"`, Safer: `"default"`,
}, {
	Check: client.AllServers, Paths: "enableAllProjectMcpServers", Value: "true",
	Effect: "any server in a .mcp.json starts unasked",
	Remedy: "set it to false, and name servers in enabledMcpjsonServers", Safer: "false",
}, {
	Check: client.HooksOff, Paths: "disableAllHooks", Value: "true",
	Effect: "no hook runs, and so no guard", Remedy: "set it to false", Safer: "false",
}}

const (
	grants = "permissions.allow.* permissions.additionalDirectories.* enabledMcpjsonServers.* enableAllProjectMcpServers"
	limits = "permissions.deny permissions.ask permissions.defaultMode permissions.disableBypassPermissionsMode sandbox"
)

func audit(c *client.Description, a client.Auditor) {
	for _, dir := range c.SettingsFolders(a) {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			auditSettings(a, a.Load(filepath.Join(dir, name), document.JSON))
		}
	}
	a.Servers(client.WriteVariable, servers.Load(a))
	if _, _, home := a.Folders(); home != "" {
		a.Private(c.HomeDir(), ".credentials.json")
		auditState(a, a.Load(filepath.Join(cmp.Or(os.Getenv(c.HomeVariable), home), ".claude.json"), document.JSON))
	}
}

func auditSettings(a client.Auditor, root *document.Value) {
	a.FlagRisks(root, risks)
	for _, member := range root.Members("*") {
		how := client.WriteVariable
		if member.Name == "env" { // where it fills in no variable
			how = "remove it here"
		}
		a.FlagKeys(how, member)
	}
	auditRules(a, root.Find("permissions.allow.*"))
	a.WideFolders(root.Find("permissions.additionalDirectories.*"))
	a.Watch(client.PermissionDrift, client.Grant, root.Find(grants))
	a.Watch(client.PermissionDrift, client.Limit, root.Find(limits))
	a.Watch(client.HookDrift, client.Limit, root.Find("hooks.*"))
	a.Watch(client.HookDrift, client.Grant, root.Find("enabledPlugins.* statusLine apiKeyHelper"))
}

// auditState looks at what it keeps for itself, about the user and each of their projects.
func auditState(a client.Auditor, state *document.Value) {
	top, mainTop, _ := a.Folders()
	a.Store(state.Find("primaryApiKey mcpServers projects.*.mcpServers")...)
	a.Servers(client.WriteVariable, state.Find("mcpServers.*"))
	for _, project := range state.Find("projects.*") {
		if project.Name != top && project.Name != mainTop {
			continue
		}
		project.Name = "(this one)"
		a.Servers(client.WriteVariable, project.Find("mcpServers.*"))
		auditRules(a, project.Find("allowedTools.*"))
		a.Watch(client.PermissionDrift, client.Grant, project.Find("allowedTools.* enabledMcpjsonServers.*"))
	}
}

// auditRules looks at rules that allow a tool, such as Bash(git diff:*).
func auditRules(a client.Auditor, rules []*document.Value) {
	for _, rule := range rules {
		tool, pattern := client.SplitRule(rule)
		isShell := strings.EqualFold(tool, "bash") || strings.EqualFold(tool, "powershell")
		isOpenEnded := pattern == "" || strings.HasSuffix(pattern, "*")
		if isShell && isOpenEnded {
			client.FlagShellRule(a, rule, pattern)
		}
		folder, isTree := strings.CutSuffix(strings.TrimSuffix(pattern, "/*"), "/**")
		// One leading slash means the settings' own folder.
		isAbsolute := strings.HasPrefix(pattern, "//") || strings.HasPrefix(pattern, "~/")
		if slices.Contains([]string{"Read", "Edit", "Write"}, tool) && isTree && isAbsolute && a.IsWide(folder) {
			a.Flag(client.Broad, rule, "has "+rule.Text+", which covers all your files", client.Narrow)
		}
	}
}
