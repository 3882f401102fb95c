package openclaw

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/internal/document"
)

const (
	dmPolicies = "channels.*.dmPolicy channels.*.dm.policy channels.*.accounts.*.dmPolicy channels.*.accounts.*.dm.policy"
	limits     = dmPolicies + " tools agents.defaults.sandbox agents.*.*.tools agents.*.*.sandbox" +
		" gateway.bind gateway.auth.mode gateway.tailscale.mode"
	grants = "channels.*.allowFrom.* channels.*.dm.allowFrom.* channels.*.accounts.*.allowFrom.*"
)

// None has a fix: each could lock the owner out of a gateway on another machine.
var risks = []client.Risk{{
	Check: client.ExposedGateway, Paths: "gateway.bind", Value: "lan",
	Effect: "the gateway listens on every address", Remedy: `set it to "loopback", and reach it by a tunnel`,
}, {
	Check: client.ExposedGateway, Paths: "gateway.tailscale.mode", Value: "funnel",
	Effect: "the gateway is on the public internet", Remedy: `set it to "serve"`,
}, {
	Check: client.NoAuth, Paths: "gateway.auth.mode", Value: "none",
	Effect: "whoever reaches the gateway controls the agent", Remedy: `set it to "token", with a random gateway.auth.token`,
}, {
	Check: client.OpenDMs, Paths: dmPolicies, Value: "open",
	Effect: "anyone can give the agent orders", Remedy: `set it to "pairing", and take "*" out of allowFrom`,
}, {
	Check: client.Broad, Paths: "tools.elevated.allowFrom.*.*", Value: "*",
	Effect: "any sender can run commands outside the sandbox", Remedy: "name the senders",
}, {
	Check: client.Broad, Paths: "tools.exec.security agents.*.*.tools.exec.security", Value: "full",
	Effect: "any command runs on the host", Remedy: `set it to "allowlist"`,
}}

// The shortest token and password that are not easy to guess.
const (
	minToken    = 24
	minPassword = 12
)

func audit(c *client.Description, a client.Auditor) {
	_, _, home := a.Folders()
	if home == "" {
		return
	}
	dir := expand(a, cmp.Or(os.Getenv(c.HomeVariable), filepath.Join(cmp.Or(os.Getenv("OPENCLAW_HOME"), home), c.Home)))
	a.Folder(dir)
	a.Private(dir, "credentials", ".env")
	root := loadWithIncludes(a, expand(a, cmp.Or(os.Getenv(c.SettingsVariable), filepath.Join(dir, "openclaw.json"))))
	// Its own set-up writes the gateway's and the channels' tokens here.
	a.Store(root)
	a.FlagRisks(root, risks)
	a.Servers(client.WriteVariable, root.Find("mcp.servers.*"))
	auditGateway(a, root)
	a.Watch(client.PermissionDrift, client.Limit, root.Find(limits))
	a.Watch(client.PermissionDrift, client.Grant, root.Find(grants))
	a.Watch(client.HookDrift, client.Limit, root.Find("hooks.* plugins.enabled plugins.deny plugins.entries.*.enabled"))
}

func auditGateway(a client.Auditor, root *document.Value) {
	for _, host := range root.Find("gateway.customBindHost") {
		if slices.Contains(root.Texts("gateway.bind"), "custom") && !a.IsLoopback(host.Text) {
			a.Flag(client.ExposedGateway, host, "is not a loopback address", `set gateway.bind to "loopback", and reach it by a tunnel`)
		}
	}
	for _, secret := range root.Find("gateway.auth.token gateway.auth.password hooks.token") {
		shortest := minToken
		if secret.Name == "password" {
			shortest = minPassword
		}
		if secret.Kind == document.String && a.IsGuessable(secret.Text, shortest) {
			a.Flag(client.WeakAuth, secret, "is short, or a placeholder", "replace it with the output of: openssl rand -hex 32")
		}
	}
}

// loadWithIncludes adds an included file's members to the object that names it.
func loadWithIncludes(a client.Auditor, path string) *document.Value {
	root := a.Load(path, document.JSON5)
	var includes []*document.Value
	root.Walk(func(v *document.Value) { includes = append(includes, v.Find("$include $include.*")...) })
	for _, include := range includes {
		if include.Kind != document.String {
			continue
		}
		into, included := include.Parent, expand(a, include.Text)
		if include.Name == "" {
			into = into.Parent
		}
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(path), included)
		}
		if _, err := os.Stat(included); err != nil {
			a.Flag(client.Unparseable, include, "names a file that is missing", "mend the path")
		}
		for _, member := range loadWithIncludes(a, included).Members("*") {
			into.Adopt(member.Name, member)
		}
	}
	return root
}

func expand(a client.Auditor, path string) string {
	if _, _, home := a.Folders(); path == "~" || strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}
