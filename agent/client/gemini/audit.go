package gemini

import (
	"path/filepath"

	"rein/agent/client"
	"rein/internal/document"
)

var servers = client.ServerList{File: settingsFile, Format: document.JSON5, Paths: "mcpServers.*"}

var risks = []client.Risk{{
	Check: client.HooksOff, Paths: "hooksConfig.enabled", Value: "false",
	Effect: "no hook runs, and so no guard", Remedy: "set it to true", Safer: "true",
}, {
	Check: client.AllServers, Paths: "security.folderTrust.enabled", Value: "false",
	Effect: "any project's servers and hooks start unasked", Remedy: "set it to true", Safer: "true",
}}

const (
	grants   = "tools.allowed.* context.includeDirectories.*"
	limits   = "general.defaultApprovalMode tools.sandbox tools.core tools.exclude security.disableYoloMode security.folderTrust"
	commands = "tools.discoveryCommand tools.callCommand mcp.serverCommand"
)

func audit(c *client.Description, a client.Auditor) {
	for _, dir := range c.SettingsFolders(a) {
		auditSettings(a, a.Load(filepath.Join(dir, "settings.json"), document.JSON5))
	}
	if _, _, home := a.Folders(); home != "" {
		a.Private(c.HomeDir(), homeSecrets...)
	}
}

func auditSettings(a client.Auditor, root *document.Value) {
	a.FlagRisks(root, risks)
	for _, member := range root.Members("*") {
		if member.Name != "mcpServers" {
			a.FlagKeys(client.WriteVariable, member)
		}
	}
	a.Servers(client.WriteVariable, root.Find(servers.Paths))
	for _, hook := range root.Find(disabledHooks) {
		if namesRein(hook) {
			a.Flag(client.HooksOff, hook, "switches a hook of rein's off", "remove that entry")
		}
	}
	// A rule such as run_shell_command(git) allows every command that starts so.
	for _, rule := range root.Find("tools.allowed.*") {
		if tool, start := client.SplitRule(rule); tool == "run_shell_command" || tool == "ShellTool" {
			client.FlagShellRule(a, rule, start)
		}
	}
	a.WideFolders(root.Find("context.includeDirectories.*"))
	a.Watch(client.PermissionDrift, client.Grant, root.Find(grants))
	a.Watch(client.PermissionDrift, client.Limit, root.Find(limits))
	a.Watch(client.HookDrift, client.Limit, root.Find("hooks.*"))
	a.Watch(client.HookDrift, client.Grant, root.Find(commands+" "+disabledHooks))
}
