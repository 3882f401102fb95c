package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/internal/disk"
	"rein/internal/document"
	"rein/internal/text"
)

func problem(what, fix string) []client.Problem { return []client.Problem{{Text: what, Fix: fix}} }

func examine(s client.SetUp) []client.Problem {
	if s.HasBOM {
		return problem("Gemini CLI refuses "+settingsFile+" for its byte order mark", "save it as UTF-8 without a BOM")
	}
	if problems := switchedOff(s.Client, s.Top); problems != nil {
		return problems
	}
	// It asks about a folder that it does not know, and will not run there unattended.
	if isDistrusted(s.Client, s.Top) {
		return problem("Gemini CLI was told not to trust this folder, so it skips rein's hooks", "start gemini here, and use /permissions")
	}
	return nil
}

// switchedOff asks the settings in the order in which they override one another.
func switchedOff(c *client.Description, top string) []client.Problem {
	files := []string{
		cmp.Or(os.Getenv(c.SettingsVariable), "/etc/gemini-cli/settings.json"),
		filepath.Join(top, settingsFile),
		filepath.Join(c.HomeDir(), "settings.json"),
	}
	if file := client.SwitchedBy("hooksConfig.enabled", "false", files...); file != "" {
		return problem("hooksConfig.enabled switches its hooks off", "remove that setting from "+text.Shell(file))
	}
	for _, file := range files {
		if slices.ContainsFunc(client.Setting(file, disabledHooks), namesRein) {
			return problem("hooksConfig.disabled switches a hook of rein's off", "remove that entry from "+text.Shell(file))
		}
	}
	return nil
}

const disabledHooks = "hooksConfig.disabled.*"

func namesRein(hook *document.Value) bool { return strings.Contains(hook.Text, "rein hook gemini") }

// isDistrusted follows the rule for the nearest folder.
func isDistrusted(c *client.Description, top string) (distrusted bool) {
	file := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(c.HomeDir(), "trustedFolders.json"))
	longest := 0
	for _, rule := range client.Setting(file, "*") {
		folder := rule.Name
		if rule.Text == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		if disk.Holds(disk.Resolve(folder), top) && len(rule.Name) > longest {
			longest, distrusted = len(rule.Name), rule.Text == "DO_NOT_TRUST"
		}
	}
	return distrusted
}
