package scan

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/internal/config"
	"rein/internal/document"
	"rein/project/identity"
)

func (a *audit) Folders() (top, mainTop, home string) {
	return a.scope.Top, a.scope.MainTop, a.scope.Home
}

// client audits one client, and then its hooks, unless a finding has already placed the cause better.
func (a *audit) client(c *client.Description) {
	first := len(a.Findings)
	c.Audit(c, a)
	explainsHooks := func(f *Finding) bool { return f.Check == client.HooksOff || f.Check == client.Unparseable }
	if !slices.Contains(a.scope.Hooked, c) || slices.ContainsFunc(a.Findings[first:], explainsHooks) {
		return
	}
	for _, p := range c.Examine(a.scope.Top, a.scope.MainTop) {
		a.add(hooksMissing, c.Hooks.File, 1, c.Title+": "+p.Text, p.Fix)
	}
}

func (a *audit) rein() {
	key, err := identity.KeyFile()
	if err != nil {
		return
	}
	dir := filepath.Dir(key)
	a.Folder(dir)
	a.Private(dir, filepath.Base(key), "credentials.toml")
	a.Store(a.Load(filepath.Join(dir, "config.toml"), document.TOML))
}

// isProjectSettings reports whether a name at the top of a project is a client's folder or file.
func isProjectSettings(name string) bool {
	return slices.ContainsFunc(all.WithHooks(), func(c *client.Description) bool {
		return strings.HasPrefix(c.Hooks.File, name+"/") || (c.Servers != nil && name == c.Servers.File)
	})
}

// ProjectServers names the MCP servers in the settings that a project shares.
func ProjectServers(top string) ([]string, error) {
	a := newAudit(Scope{Top: top})
	var names []string
	for _, c := range all.WithAudit() {
		if c.Servers == nil {
			continue
		}
		for _, server := range c.Servers.Load(a) {
			names = append(names, server.Name)
		}
	}
	for _, f := range a.Findings {
		if f.Check == client.Unparseable {
			return nil, &config.Error{File: f.File, Line: f.Line, Message: f.Message}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), a.err
}
