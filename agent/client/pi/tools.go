package pi

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/agent/client/pluginfile"
)

var tools = []hookjson.Tool{
	{Name: "bash", Does: hookjson.Runs, On: "command"},
	{Name: "read", Does: hookjson.Reads, On: "path"},
	{Name: "grep", Does: hookjson.Searches, On: "path", Glob: "glob"},
	{Name: "edit", Does: hookjson.Writes, On: "path"},
	{Name: "write", Does: hookjson.Writes, On: "path"},
}

// expandPath spells out the path that one of its own tools is given. An input that it cannot read is refused later.
func expandPath(m *pluginfile.Message) {
	if !slices.ContainsFunc(tools, func(t hookjson.Tool) bool { return t.Name == m.Tool && t.On == "path" }) {
		return
	}
	var in struct {
		Path string         `json:"path"`
		Rest jsontext.Value `json:",inline"`
	}
	if client.Decode(m.Input, &in) != nil {
		return
	}
	if path := expand(in.Path); path != in.Path {
		in.Path = path
		m.Input, _ = json.Marshal(in, jsontext.AllowInvalidUTF8(true))
	}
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
