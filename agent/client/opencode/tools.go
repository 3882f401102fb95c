package opencode

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rein/agent/client/hookjson"
	"rein/agent/client/pluginfile"
)

var tools = []hookjson.Tool{
	{Name: "bash", Does: hookjson.Runs, On: "command", In: "workdir"},
	{Name: "read", Does: hookjson.Reads, On: "filePath"},
	{Name: "grep", Does: hookjson.Searches, On: "path", Glob: "include"},
	{Name: "edit", Does: hookjson.Writes, On: "filePath"},
	{Name: "write", Does: hookjson.Writes, On: "filePath"},
	{Name: "apply_patch", Does: hookjson.Patches, On: "patchText"},
}

// ownTools are those with a name like that of a server's tool.
var ownTools = []string{"apply_patch", "plan_enter", "plan_exit", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"}

// nameServer turns SERVER_TOOL into the name by which the guard and users' rules know an MCP tool.
// A server that was added during the session is not in the settings, and its name ends at the first underscore.
func nameServer(m *pluginfile.Message) {
	first, _, isQualified := strings.Cut(m.Tool, "_")
	if !isQualified || slices.Contains(ownTools, m.Tool) {
		return
	}
	var server string
	for _, name := range m.Servers {
		name = strings.Map(inToolName, name)
		if strings.HasPrefix(m.Tool, name+"_") && len(name) > len(server) {
			server = name
		}
	}
	server = cmp.Or(server, first)
	m.Tool = hookjson.MCPTool(server, m.Tool[len(server)+1:])
}

// inToolName is what opencode makes of a letter of a server's name.
func inToolName(r rune) rune {
	if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
		return r
	}
	return '_'
}
