package opencode

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/agent/client/pluginfile"
	"rein/internal/document"
)

var servers = client.ServerList{File: "opencode.json", Format: document.JSON5, Paths: "mcp.*"}

// logins are in its folder of data.
var logins = []string{"auth.json", "mcp-auth.json"}

const writeVariable = "write {env:NAME} here"

func audit(c *client.Description, a client.Auditor) {
	top, _, home := a.Folders()
	dirs := []string{filepath.Join(top, c.Hooks.Folder())}
	if home != "" {
		own := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "opencode")
		for _, dir := range []string{own, filepath.Join(home, ".opencode"), os.Getenv(c.HomeVariable)} {
			if dir != "" && !slices.Contains(dirs, dir) {
				a.Folder(dir)
				dirs = append(dirs, dir)
			}
		}
		auditSettings(a, filepath.Join(own, "config.json"))
		a.Private(filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")), "opencode"), logins...)
	}
	for _, dir := range dirs {
		for _, name := range []string{"plugins", "plugin", "tools", "tool"} {
			pluginfile.Watch(a, filepath.Join(dir, name))
		}
	}
	for _, dir := range append(dirs, top) {
		for _, name := range settingsFiles {
			auditSettings(a, filepath.Join(dir, name))
		}
	}
}

func auditSettings(a client.Auditor, file string) {
	root := a.Load(file, document.JSON5)
	isServers := func(member *document.Value) bool { return member.Name == "mcp" }
	a.FlagKeys(writeVariable, slices.DeleteFunc(root.Members("*"), isServers)...)
	a.Servers(writeVariable, root.Find(servers.Paths))
	for _, permissions := range root.Find("permission agent.*.permission") {
		auditPermissions(a, permissions)
	}
	a.Watch(client.PermissionDrift, client.Limit, root.Find("permission agent.*.permission tools share"))
	a.Watch(client.HookDrift, client.Grant, root.Find("plugin.* shell formatter.*.command lsp.*.command"))
}

// auditPermissions looks at one action for all, or at the actions for each tool and each pattern.
func auditPermissions(a client.Auditor, permissions *document.Value) {
	for _, all := range allowed(permissions) {
		if all.pattern == "*" {
			a.Flag(client.NoLimits, all.setting, "is allow: every tool call runs unasked, also outside the project", `set it to "ask"`)
		}
	}
	for _, r := range allowed(permissions.Member("bash")) {
		if strings.HasSuffix(r.pattern, "*") && a.RunsAnything(strings.Fields(strings.TrimRight(r.pattern, "* "))) {
			a.Flag(client.Broad, r.setting, "is allow, which runs any command unasked", client.Narrow)
		}
	}
	for _, r := range allowed(permissions.Member("external_directory")) {
		if strings.HasSuffix(r.pattern, "*") && a.IsWide(cmp.Or(strings.TrimRight(r.pattern, "*/"), "/")) {
			a.Flag(client.Broad, r.setting, "is allow, which covers all your files", client.Narrow)
		}
	}
}

type rule struct {
	pattern string
	setting *document.Value
}

// allowed returns the patterns that a setting allows. A bare action stands for the pattern *.
func allowed(setting *document.Value) (rules []rule) {
	if setting != nil && setting.Text == "allow" {
		return []rule{{"*", setting}}
	}
	for _, member := range setting.Members("*") {
		if member.Text == "allow" {
			rules = append(rules, rule{member.Name, member})
		}
	}
	return rules
}
