package pluginfile

import (
	"fmt"
	"path/filepath"

	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/gate/guard"
)

// A Dialect is hookjson as a plugin speaks it, with the client's own tools.
type Dialect struct {
	hookjson.Dialect
	// Call says what a tool does.
	Call func(Tool) (guard.Call, error)
}

// A Tool is one use of a tool, as the plugin passed it on.
type Tool struct {
	Name  string
	Input []byte // as JSON
	Dir   string // the session's, and absolute
	// Servers are the names of the MCP servers in the client's settings.
	Servers []string
}

// Read implements client.Dialect.
func (d Dialect) Read(data []byte) (client.Event, error) {
	e, err := d.Dialect.Read(data)
	if e.Kind == client.Other {
		// The plugin sends only what rein asks for, so this one is of another version. The event may be a call.
		e.Kind = client.Unknown
		return e, fmt.Errorf("the event %q is not known. A person must upgrade rein, or run: rein init", e.Name)
	}
	if err != nil || (e.Kind != client.BeforeCall && e.Kind != client.AfterCall) {
		return e, err
	}
	var added struct {
		Servers []string `json:"mcp_servers"`
		HasUI   bool     `json:"has_ui"`
	}
	if err := client.Decode(data, &added); err != nil {
		return e, fmt.Errorf("the event is not valid: %w", err)
	}
	e.CannotAsk = !added.HasUI
	e.Call, err = d.Call(Tool{Name: e.Call.Tool, Input: []byte(e.Call.Input), Dir: e.Dir, Servers: added.Servers})
	e.Call = hookjson.WithGuessedFiles(e.Call)
	if err != nil && e.Kind == client.AfterCall {
		e.Call, err = client.UnknownCall(e.Dir), nil
	}
	if e.Call.Tool != "" && e.Tool != "" {
		e.Tool = e.Call.Tool
	}
	return e, err
}

// Decode reads a tool's input.
func Decode[T any](t Tool, into *T) error {
	if err := client.Decode(t.Input, into); err != nil {
		return fmt.Errorf("the input of %s is not valid: %w", t.Name, err)
	}
	return nil
}

// Unclear is the error for an input that lacks its command or file.
func (t Tool) Unclear() error {
	return fmt.Errorf("the input of %s does not say what it acts on", t.Name)
}

// Resolve makes a path absolute as Node does, which drops a name before .. even if that is a link.
func (t Tool) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(t.Dir, path)
}
