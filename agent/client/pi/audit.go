package pi

import (
	"path/filepath"

	"rein/agent/client"
	"rein/agent/client/pluginfile"
	"rein/internal/document"
)

var servers = client.ServerList{File: ".pi/mcp.json", Format: document.JSON, Paths: "mcpServers.*"}

var risks = []client.Risk{{
	Check: client.AllServers, Paths: "defaultProjectTrust", Value: "always",
	Effect: "any project's extensions and MCP servers start unasked", Remedy: `set it to "ask"`, Safer: `"ask"`,
}}

func audit(c *client.Description, a client.Auditor) {
	top, _, home := a.Folders()
	for _, dir := range c.SettingsFolders(a) {
		settings := a.Load(filepath.Join(dir, "settings.json"), document.JSON)
		if dir == c.HomeDir() {
			a.FlagRisks(settings, risks)
		} else if entry := excludingEntry(settings, top); entry != nil {
			a.Flag(client.HooksOff, entry, "has "+entry.Text+": rein's extension does not load, and so no guard", "remove that entry")
		}
		a.FlagKeys(client.WriteVariable, settings)
		a.Watch(client.HookDrift, client.Grant, settings.Find("extensions.* packages.* shellPath shellCommandPrefix"))
		a.Watch(client.PermissionDrift, client.Limit, settings.Find("defaultProjectTrust defaultTools"))
		a.Servers(client.WriteVariable, a.Load(filepath.Join(dir, "mcp.json"), document.JSON).Find(servers.Paths))
		pluginfile.Watch(a, filepath.Join(dir, "extensions"))
	}
	if home != "" {
		a.Private(c.HomeDir(), logins...)
		a.Store(a.Load(filepath.Join(c.HomeDir(), "models.json"), document.JSON))
	}
}
