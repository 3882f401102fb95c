package pluginfile_test

import (
	"path/filepath"
	"testing"

	"rein/agent/client"
	"rein/agent/client/opencode"
	"rein/agent/client/pi"
)

// Whatever a plugin sends is an error, or an event that rein acts on. A call then has a folder to be judged in.
func FuzzRead(f *testing.F) {
	for _, call := range []string{
		`"tool_name":"bash","tool_input":{"command":"ls","workdir":"a"}`,
		`"tool_name":"write","tool_input":{"path":"file:///a%20b","filePath":"a"}`,
		`"tool_name":"a_b_c","mcp_servers":["a.b",""],"tool_input":{}`,
		`"tool_name":"_"`,
	} {
		f.Add(`{"hook_event_name":"PreToolUse",` + call + `}`)
	}
	f.Add(`{"hook_event_name":"SessionEnd"}`)
	f.Fuzz(func(t *testing.T, event string) {
		for _, c := range []*client.Description{&opencode.Description, &pi.Description} {
			e, err := c.Events.Read([]byte(event))
			if err != nil {
				continue
			}
			if e.Kind == client.Other || e.Kind == client.Unknown {
				t.Fatalf("%s passes over %s", c.ID, event)
			}
			if e.Kind == client.BeforeCall && !filepath.IsAbs(e.Call.Dir) {
				t.Fatalf("%s: the call %+v has no folder", c.ID, e.Call)
			}
		}
	})
}
