package cursor

import (
	"path/filepath"

	"rein/agent/client"
	"rein/internal/document"
)

var servers = client.ServerList{File: ".cursor/mcp.json", Format: document.JSON5, Paths: "mcpServers.*"}

const writeVariable = "write ${env:NAME} here"

func audit(c *client.Description, a client.Auditor) {
	for _, dir := range c.SettingsFolders(a) {
		load := func(name string) *document.Value { return a.Load(filepath.Join(dir, name), document.JSON5) }
		a.Servers(writeVariable, load("mcp.json").Find(servers.Paths))
		hooks := load("hooks.json")
		a.FlagKeys(client.WriteVariable, hooks)
		a.Watch(client.HookDrift, client.Limit, hooks.Find("hooks.*"))
		// The first is a project's, and the second a user's.
		auditPermissions(a, load("cli.json"))
		auditPermissions(a, load("cli-config.json"))
	}
}

// auditPermissions looks at rules such as Shell(git), which allows every command that starts so.
func auditPermissions(a client.Auditor, root *document.Value) {
	allowed := root.Find("permissions.allow.*")
	for _, rule := range allowed {
		if tool, start := client.SplitRule(rule); tool == "Shell" {
			client.FlagShellRule(a, rule, start)
		}
	}
	a.Watch(client.PermissionDrift, client.Grant, allowed)
	a.Watch(client.PermissionDrift, client.Limit, root.Find("permissions.deny"))
}
