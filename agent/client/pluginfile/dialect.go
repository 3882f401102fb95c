package pluginfile

import (
	"fmt"
	"path/filepath"

	"rein/agent/client"
	"rein/agent/client/hookjson"
)

// A Dialect is hookjson as a plugin speaks it.
type Dialect struct {
	hookjson.Dialect
	// Translate turns the client's own spellings in a message into those that the guard knows.
	Translate func(*Message)
}

// A Message is what session.js sends.
type Message struct {
	hookjson.Message
	// Servers are the names of the MCP servers in the client's settings.
	Servers []string `json:"mcp_servers"`
	HasUI   bool     `json:"has_ui"`
}

// Read implements client.Dialect.
func (d Dialect) Read(data []byte) (client.Event, error) {
	var sent Message
	if err := client.Decode(data, &sent); err != nil {
		return d.Invalid(sent.Message, err)
	}
	d.Translate(&sent)
	e, err := d.Event(sent.Message, data)
	if e.Kind == client.Other {
		// The plugin sends only what rein asks for, so this one is from another version. The event may be a call.
		e.Kind = client.Unknown
		return e, fmt.Errorf("the event %q is not known. A person must upgrade rein, or run: rein init", e.Name)
	}
	if err != nil {
		return e, err
	}
	e.CannotAsk = !sent.HasUI
	// These clients drop the name before a .. even if that is a link.
	for _, paths := range [][]string{e.Call.Reads, e.Call.Writes, e.Call.Deletes} {
		for i, path := range paths {
			paths[i] = filepath.Clean(path)
		}
	}
	// A command that runs in another folder is still under the rules of the session's project.
	e.Dir, err = filepath.Abs(sent.Dir)
	return e, err
}
