package main

import "fmt"

// toolCallRows put an agent's edit and shell command to the adapter, under a
// definition of done.
func toolCallRows() []row {
	var all []row
	for _, call := range []struct{ tool, input string }{
		{"Edit", `{"file_path":"'"$PWD"'/` + editedFile + `","old_string":"a","new_string":"b"}`},
		{"Bash", `{"command":"cd module0 && go test ./... | tail -n 20"}`},
	} {
		event := fmt.Sprintf(`{"session_id":"one","cwd":"'"$PWD"'","hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s}`, call.tool, call.input)
		all = append(all, row{
			name: "tool call, " + call.tool, shape: shape{1000, 99, 1}, rounds: 200, target: 4,
			setUp: "rein dod new Measure --criterion 'It is fast'; echo '" + event + "' >../event",
			rein:  contender{command: "rein hook claude", stdin: "../event"},
			peer:  contender{name: "an empty Go program", command: "empty"},
		})
	}
	return all
}
