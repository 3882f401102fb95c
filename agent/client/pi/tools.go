package pi

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/agent/client/pluginfile"
	"rein/gate/guard"
)

type input struct {
	Command *string `json:"command"`
	Path    string  `json:"path"`
	Glob    string  `json:"glob"`
}

// call says what a tool is about to do. pi gives an MCP tool the name that the guard knows.
func call(t pluginfile.Tool) (guard.Call, error) {
	c := guard.Call{Dir: t.Dir}
	if !slices.Contains([]string{"bash", "read", "grep", "edit", "write"}, t.Name) {
		c.Tool, c.Input = t.Name, string(t.Input)
		return c, nil
	}
	var in input
	if err := pluginfile.Decode(t, &in); err != nil {
		return c, err
	}
	path := t.Resolve(expand(in.Path))
	switch {
	case t.Name == "bash" && in.Command != nil:
		c.Command = *in.Command
	case t.Name == "grep":
		c.Reads = []string{filepath.Join(path, in.Glob)}
	case t.Name == "bash", in.Path == "":
		return c, t.Unclear()
	case t.Name == "read":
		c.Reads = []string{path}
	default:
		c.Writes, c.Input = []string{path}, client.Digest(t.Input)
	}
	return c, nil
}

// expand reads the two other spellings of a path that pi takes.
func expand(path string) string {
	if address, err := url.Parse(path); err == nil && strings.HasPrefix(path, "file://") {
		return address.Path
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, _ := os.UserHomeDir()
		return home + path[1:]
	}
	return path
}
