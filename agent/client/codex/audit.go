package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/internal/document"
)

var servers = client.ServerList{File: ".codex/config.toml", Format: document.TOML, Paths: "mcp_servers.*"}

var risks = []client.Risk{{
	Check: client.NoLimits, Paths: "sandbox_mode profiles.*.sandbox_mode", Value: "danger-full-access",
	Effect: "commands run with no sandbox", Remedy: `set it to "workspace-write"`, Safer: `"workspace-write"`,
}, {
	Check: client.NoLimits, Paths: "default_permissions profiles.*.default_permissions", Value: ":danger-full-access",
	Effect: "commands run with no sandbox", Remedy: `set it to ":workspace"`, Safer: `":workspace"`,
}, {
	Check: client.HooksOff, Paths: "features.hooks profiles.*.features.hooks", Value: "false",
	Effect: "no hook runs, and so no guard", Remedy: "set it to true", Safer: "true",
}}

const limits = "sandbox_mode approval_policy default_permissions sandbox_workspace_write permissions"

// It fills in no variable in its TOML.
const nameVariable = "name that in env_vars, env_http_headers, bearer_token_env_var or env_key"

func audit(c *client.Description, a client.Auditor) {
	for _, dir := range c.SettingsFolders(a) {
		for _, path := range append(client.FilesIn(dir, ".config.toml"), filepath.Join(dir, "config.toml")) {
			auditSettings(a, a.Load(path, document.TOML))
		}
		hooks := a.Load(filepath.Join(dir, "hooks.json"), document.JSON)
		a.FlagKeys(client.WriteVariable, hooks)
		a.Watch(client.HookDrift, client.Limit, hooks.Find("hooks.*"))
		for _, path := range client.FilesIn(filepath.Join(dir, "rules"), ".rules") {
			auditRules(a, a.Load(path, document.Calls))
		}
	}
	if _, _, home := a.Folders(); home != "" {
		a.Private(c.HomeDir(), "auth.json", ".credentials.json")
	}
}

func auditSettings(a client.Auditor, root *document.Value) {
	a.FlagRisks(root, risks)
	a.FlagKeys(nameVariable, except("mcp_servers", root.Members("*"))...)
	a.Servers(nameVariable, root.Find(servers.Paths))
	a.WideFolders(root.Find("sandbox_workspace_write.writable_roots.*"))
	for _, level := range append(root.Find("profiles.*"), root) {
		a.Watch(client.PermissionDrift, client.Limit, level.Find(limits))
	}
	a.Watch(client.HookDrift, client.Limit, except("state", root.Find("hooks.* notify")))
}

func except(name string, values []*document.Value) []*document.Value {
	return slices.DeleteFunc(values, func(v *document.Value) bool { return v.Name == name })
}

// auditRules looks at the rules that let a command run outside the sandbox.
func auditRules(a client.Auditor, root *document.Value) {
	a.FlagKeys(client.WriteVariable, root)
	for _, rule := range root.Members("*") {
		if slices.ContainsFunc(rule.Texts("decision"), func(d string) bool { return d != "allow" }) {
			a.Watch(client.PermissionDrift, client.Limit, []*document.Value{rule})
			continue
		}
		a.Watch(client.PermissionDrift, client.Grant, []*document.Value{rule})
		words := rule.Find("pattern.*")
		if len(words) == 0 || len(words) > 2 {
			continue
		}
		var prefix []string
		for _, word := range words {
			// A word may be a list of choices, of which the widest counts.
			choices := append(word.Texts("*"), word.Text)
			i := slices.IndexFunc(choices, func(choice string) bool { return a.RunsAnything(append(slices.Clip(prefix), choice)) })
			prefix = append(prefix, choices[max(i, 0)])
		}
		if a.RunsAnything(prefix) {
			a.Flag(client.Broad, rule, "allows "+strings.Join(prefix, " ")+", which runs any command outside the sandbox", client.Narrow)
		}
	}
}
