package guard

import "testing"

func TestClientsWithPlugins(t *testing.T) {
	s := newShop(t)
	s.guard.Env = append(s.guard.Env, "XDG_DATA_HOME=/var/data", "XDG_CONFIG_HOME=/var/settings")
	for _, file := range []string{
		".opencode/plugins/rein.js", ".opencode/plugin/other.ts", ".opencode/tools/bash.ts", "opencode.jsonc",
		"~/.config/opencode/opencode.json", "/var/settings/opencode/plugins/a.js", "~/.opencode/plugins/a.js",
		".pi/extensions/rein.js", ".pi/settings.json", "~/.pi/agent/trust.json",
	} {
		s.expect(removeHooks.ID, "echo x >"+file)
	}
	s.expect(changeRein.ID,
		"OPENCODE_PURE=1 opencode run go", "env OPENCODE_DISABLE_PROJECT_CONFIG=true opencode", "opencode --pure", "pi -ne", "pi -p -na go")
	for _, file := range []string{"~/.local/share/opencode/auth.json", "/var/data/opencode/mcp-auth.json", "~/.pi/agent/auth.json"} {
		s.expect(readSecret.ID, "cat "+file)
	}
	s.allows(`
		echo x >.opencode/agents/helper.md
		echo x >.pi/prompts/review.md
		echo x >/var/settings/plugins/a.js
		cat .opencode/plugins/rein.js /var/data/auth.json
		OPENCODE_PURE=0 opencode run go
		OPENCODE_PURE=1 make
		pi -p -n name go
		pi -a -e ./mine.ts`)
}
