package scan

import (
	"cmp"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/internal/config"
	"rein/project/identity"
)

// folders returns where a client keeps settings: the user's own folder first, if it is in scope.
func (a *audit) folders(id string) (c *client.Description, dirs []string) {
	c = all.Find(id)
	if a.scope.Home != "" {
		a.folder(c.HomeDir())
		dirs = []string{c.HomeDir()}
	}
	return c, append(dirs, filepath.Join(a.scope.Top, filepath.Dir(c.Hooks.File)))
}

func (a *audit) claude() {
	c, dirs := a.folders("claude")
	first := len(a.Findings)
	for _, dir := range dirs {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			root := a.load(filepath.Join(dir, name), parseJSON)
			a.flagRisks(root, claudeRisks)
			a.flagKeys(root)
			a.claudeRules(root.find("permissions.allow.*"))
			a.wideFolders(root.find("permissions.additionalDirectories.*"))
			a.watch(permissionDrift, grant, root.find("permissions.allow.* permissions.additionalDirectories.* enabledMcpjsonServers.* enableAllProjectMcpServers"))
			a.watch(permissionDrift, limit, root.find("permissions.deny permissions.ask permissions.defaultMode permissions.disableBypassPermissionsMode sandbox"))
			a.watch(hookDrift, limit, root.find("hooks.*"))
			a.watch(hookDrift, grant, root.find("enabledPlugins.* statusLine apiKeyHelper"))
		}
	}
	a.examineHooks(c, first)
	a.servers(a.load(filepath.Join(a.scope.Top, ".mcp.json"), parseJSON).find("mcpServers.*"))
	if a.scope.Home == "" {
		return
	}
	a.private(c.HomeDir(), ".credentials.json")
	state := a.load(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), a.scope.Home), ".claude.json"), parseJSON)
	a.store(state.find("primaryApiKey mcpServers projects.*.mcpServers")...)
	a.servers(state.find("mcpServers.*"))
	for _, project := range state.find("projects.*") {
		if project.name == a.scope.Top || project.name == a.scope.MainTop {
			project.name = "(this one)"
			a.servers(project.find("mcpServers.*"))
			a.claudeRules(project.find("allowedTools.*"))
			a.watch(permissionDrift, grant, project.find("allowedTools.* enabledMcpjsonServers.*"))
		}
	}
}

func (a *audit) codex() {
	c, dirs := a.folders("codex")
	first := len(a.Findings)
	for _, dir := range dirs {
		for _, path := range append(filesIn(dir, ".config.toml"), filepath.Join(dir, "config.toml")) {
			root := a.load(path, parseTOML)
			a.flagRisks(root, codexRisks)
			a.flagKeys(slices.DeleteFunc(root.members("*"), func(s *setting) bool { return s.name == "mcp_servers" })...)
			a.servers(root.find("mcp_servers.*"))
			a.wideFolders(root.find("sandbox_workspace_write.writable_roots.*"))
			for _, level := range append(root.find("profiles.*"), root) {
				a.watch(permissionDrift, limit, level.find("sandbox_mode approval_policy default_permissions sandbox_workspace_write permissions"))
			}
			a.watch(hookDrift, limit, slices.DeleteFunc(root.find("hooks.* notify"), func(s *setting) bool { return s.name == "state" }))
		}
		hooks := a.load(filepath.Join(dir, "hooks.json"), parseJSON)
		a.flagKeys(hooks)
		a.watch(hookDrift, limit, hooks.find("hooks.*"))
		for _, path := range filesIn(filepath.Join(dir, "rules"), ".rules") {
			a.codexRules(a.load(path, parseRules))
		}
	}
	a.examineHooks(c, first)
	if a.scope.Home != "" {
		a.private(c.HomeDir(), "auth.json", ".credentials.json")
	}
}

// examineHooks leaves out a cause that the client's findings, from the first on, have placed better.
func (a *audit) examineHooks(c *client.Description, first int) {
	if !slices.Contains(a.scope.Hooked, c) || slices.ContainsFunc(a.Findings[first:], func(f *Finding) bool {
		return f.Check == hooksOff.ID || f.Check == unparseable.ID
	}) {
		return
	}
	for _, p := range c.Examine(a.scope.Top, a.scope.MainTop) {
		a.add(hooksMissing, c.Hooks.File, 1, c.Title+": "+p.Text, p.Fix)
	}
}

// The shortest token and password that are not easy to guess.
const (
	minToken    = 24
	minPassword = 12
)

func (a *audit) openClaw() {
	dir := a.expand(cmp.Or(os.Getenv("OPENCLAW_STATE_DIR"), filepath.Join(cmp.Or(os.Getenv("OPENCLAW_HOME"), a.scope.Home), ".openclaw")))
	a.folder(dir)
	a.private(dir, "credentials", ".env")
	root := a.loadWithIncludes(a.expand(cmp.Or(os.Getenv("OPENCLAW_CONFIG_PATH"), filepath.Join(dir, "openclaw.json"))))
	// Its own set-up writes the gateway's and the channels' tokens here.
	a.store(root)
	a.flagRisks(root, openClawRisks)
	a.servers(root.find("mcp.servers.*"))
	for _, host := range root.find("gateway.customBindHost") {
		if slices.Contains(root.texts("gateway.bind"), "custom") && !isLoopback(host.text) {
			a.flag(exposedGateway, host, "is not a loopback address", `set gateway.bind to "loopback", and reach it by a tunnel`)
		}
	}
	for _, s := range root.find("gateway.auth.token gateway.auth.password hooks.token") {
		shortest := minToken
		if s.name == "password" {
			shortest = minPassword
		}
		if s.shape == str && !isReference(s.text) && (len(s.text) < shortest || isPlaceholder(s.text)) {
			a.flag(weakAuth, s, "is short, or a placeholder", "replace it with the output of: openssl rand -hex 32")
		}
	}
	a.watch(permissionDrift, limit, root.find(dmPolicies+" tools agents.defaults.sandbox agents.*.*.tools agents.*.*.sandbox gateway.bind gateway.auth.mode gateway.tailscale.mode"))
	a.watch(permissionDrift, grant, root.find("channels.*.allowFrom.* channels.*.dm.allowFrom.* channels.*.accounts.*.allowFrom.*"))
	a.watch(hookDrift, limit, root.find("hooks.* plugins.enabled plugins.deny plugins.entries.*.enabled"))
}

// loadWithIncludes adds an included file's members to the object that names it.
func (a *audit) loadWithIncludes(path string) *setting {
	root := a.load(path, parseJSON5)
	var includes []*setting
	root.walk(func(s *setting) { includes = append(includes, s.find("$include $include.*")...) })
	for _, s := range includes {
		if s.shape != str {
			continue
		}
		into, path := s.parent, a.expand(s.text)
		if s.name == "" {
			into = into.parent
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(s.file.path), path)
		}
		if _, err := os.Stat(path); err != nil {
			a.flag(unparseable, s, "names a file that is missing", "mend the path")
		}
		for _, member := range a.loadWithIncludes(path).members("*") {
			into.adopt(member.name, member)
		}
	}
	return root
}

func (a *audit) expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return a.scope.Home + path[1:]
	}
	return path
}

func (a *audit) rein() {
	key, err := identity.KeyFile()
	if err != nil {
		return
	}
	dir := filepath.Dir(key)
	a.folder(dir)
	a.private(dir, filepath.Base(key), "credentials.toml")
	a.store(a.load(filepath.Join(dir, "config.toml"), parseTOML))
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.HasSuffix("."+strings.ToLower(host), ".localhost")
}

// ProjectServers names the MCP servers in the settings that a project shares.
func ProjectServers(top string) ([]string, error) {
	a := newAudit(Scope{Top: top})
	var names []string
	for _, s := range append(a.load(filepath.Join(top, ".mcp.json"), parseJSON).find("mcpServers.*"),
		a.load(filepath.Join(top, ".codex/config.toml"), parseTOML).find("mcp_servers.*")...) {
		names = append(names, s.name)
	}
	for _, f := range a.Findings {
		if f.Check == unparseable.ID {
			return nil, &config.Error{File: f.File, Line: f.Line, Message: f.Message}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), a.err
}
