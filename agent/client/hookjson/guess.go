package hookjson

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/gate/guard"
)

// WithGuessedFiles tells from its input what a client's new or renamed tool does to files, so that an edit still meets the gates.
// The guard itself finds a command in any tool's input, and knows which MCP servers work on this machine's files.
func WithGuessedFiles(call guard.Call) guard.Call {
	if call.Tool == "" || strings.HasPrefix(call.Tool, "mcp__") {
		return call
	}
	tool, ok := guessTool([]byte(call.Input))
	if !ok {
		return call
	}
	guessed, err := tool.read(call.Dir, []byte(call.Input))
	if err != nil {
		return call
	}
	guessed.Tool = call.Tool
	if len(guessed.Writes) == 0 {
		guessed.Input = call.Input
	}
	return guessed
}

func guessTool(data jsontext.Value) (tool Tool, ok bool) {
	const (
		files   = "file_path filePath absolute_path target_file notebook_path"
		content = "content contents file_text new_string newString new_str newText new_source edits code_edit"
		patches = "patch patchText input"
	)
	var in object
	if client.Decode(data, &in) != nil {
		in = object{"input": data}
	}
	patch, _ := in.texts(patches)
	switch {
	case len(patch) > 0 && strings.HasPrefix(strings.TrimSpace(patch[0]), "*** Begin Patch"):
		return Tool{Does: Patches, On: patches}, true
	case in.has(files+" path") && in.has(content):
		return Tool{Does: Writes, On: files + " path"}, true
	case in.has(files):
		return Tool{Does: Reads, On: files}, true
	default:
		return Tool{}, false
	}
}
