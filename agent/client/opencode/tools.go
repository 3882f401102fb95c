package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rein/agent/client"
	"rein/agent/client/pluginfile"
	"rein/gate/guard"
)

type input struct {
	Command *string `json:"command"`
	Workdir string  `json:"workdir"`
	File    string  `json:"filePath"`
	Patch   string  `json:"patchText"`
	Path    string  `json:"path"`
	Include string  `json:"include"`
}

// call says what a tool is about to do.
func call(t pluginfile.Tool) (guard.Call, error) {
	c := guard.Call{Dir: t.Dir}
	if !slices.Contains([]string{"bash", "read", "grep", "edit", "write", "apply_patch"}, t.Name) {
		c.Tool, c.Input = guardName(t), string(t.Input)
		return c, nil
	}
	var in input
	if err := pluginfile.Decode(t, &in); err != nil {
		return c, err
	}
	switch {
	case t.Name == "bash" && in.Command != nil:
		c.Command, c.Dir = *in.Command, t.Resolve(in.Workdir)
	case t.Name == "grep":
		c.Reads = []string{filepath.Join(t.Resolve(in.Path), in.Include)}
	case t.Name == "read" && in.File != "":
		c.Reads = []string{t.Resolve(in.File)}
	case (t.Name == "edit" || t.Name == "write") && in.File != "":
		c.Writes, c.Input = []string{t.Resolve(in.File)}, client.Digest(t.Input)
	case t.Name == "apply_patch" && len(client.PatchedFiles(in.Patch)) > 0:
		c.Writes, c.Deletes, c.Input = client.PatchedFiles(in.Patch), client.DeletedFiles(in.Patch), client.Digest(t.Input)
	default:
		return c, t.Unclear()
	}
	return c, nil
}

// ownTools are its other tools with a name like that of a server's.
var ownTools = []string{"plan_enter", "plan_exit", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"}

// guardName turns SERVER_TOOL into the name by which the guard and users' rules know an MCP tool.
// A server that was added during the session is not in the settings, and its name ends at the first underscore.
func guardName(t pluginfile.Tool) string {
	if slices.Contains(ownTools, t.Name) || !strings.Contains(t.Name, "_") {
		return t.Name
	}
	var server string
	for _, name := range t.Servers {
		if name = strings.Map(inToolName, name); strings.HasPrefix(t.Name, name+"_") && len(name) > len(server) {
			server = name
		}
	}
	first, _, _ := strings.Cut(t.Name, "_")
	server = cmp.Or(server, first)
	return "mcp__" + server + "__" + t.Name[len(server)+1:]
}

// inToolName is what opencode makes of a letter of a server's name.
func inToolName(r rune) rune {
	if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
		return r
	}
	return '_'
}
