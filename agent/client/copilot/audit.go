package copilot

import (
	"path/filepath"

	"rein/agent/client"
	"rein/internal/document"
)

// It loads .mcp.json too, which is scanned as Claude Code's.
var servers = client.ServerList{File: ".github/mcp.json", Format: document.JSON, Paths: "mcpServers.*"}

var risks = []client.Risk{{
	Check: client.HooksOff, Paths: "disableAllHooks", Value: "true",
	Effect: "no hook runs, and so no guard", Remedy: "set it to false", Safer: "false",
}, {
	Check: client.NoLimits, Paths: "defaultPermissionMode", Value: "allow-all",
	Effect: "every tool call runs unasked", Remedy: `set it to "manual"`, Safer: `"manual"`,
}}

func audit(c *client.Description, a client.Auditor) {
	top, _, home := a.Folders()
	files := client.FilesIn(filepath.Join(top, filepath.Dir(hooksFile)), ".json")
	files = append(files, filepath.Join(top, settingsFile), filepath.Join(top, localSettingsFile))
	a.Servers(client.WriteVariable, servers.Load(a))
	if home != "" {
		dir := c.HomeDir()
		a.Folder(dir)
		files = append(files, filepath.Join(dir, "settings.json"))
		files = append(files, client.FilesIn(filepath.Join(dir, "hooks"), ".json")...)
		a.Servers(client.WriteVariable, a.Load(filepath.Join(dir, "mcp-config.json"), document.JSON).Find(servers.Paths))
		state := a.Load(filepath.Join(dir, "config.json"), document.JSON5)
		a.Store(state)
		a.WideFolders(state.Find("trustedFolders.*"))
	}
	for _, file := range files {
		auditSettings(a, a.Load(file, document.JSON5))
	}
}

func auditSettings(a client.Auditor, root *document.Value) {
	a.FlagRisks(root, risks)
	a.FlagKeys(client.WriteVariable, root)
	a.WideFolders(root.Find("trustedFolders.*"))
	a.Watch(client.PermissionDrift, client.Grant, root.Find("allowedUrls.*"))
	a.Watch(client.PermissionDrift, client.Limit, root.Find("defaultPermissionMode deniedUrls sandbox"))
	a.Watch(client.HookDrift, client.Limit, root.Find("hooks.*"))
	a.Watch(client.HookDrift, client.Grant, root.Find("enabledPlugins.* statusLine"))
}
