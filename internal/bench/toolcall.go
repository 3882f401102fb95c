package main

import "fmt"

const ordinaryCommand = "cd module0 && go test ./... | tail -n 20"

// writeEvent returns a script that saves a tool call in a file. The shell expands input.
func writeEvent(file, tool, input string) string {
	return fmt.Sprintf(`cat >%s <<END
{"session_id":"one","cwd":"$PWD","hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s}
END
`, file, tool, input)
}

func shellInput(command string) string { return fmt.Sprintf(`{"command":%q}`, command) }

var (
	toolCallShape = shape{1000, 99, 1}
	hookCall      = contender{command: "rein hook claude", stdin: "../event"}
	emptyProgram  = contender{name: "an empty Go program", command: "empty"}
)

// toolCallRows put an agent's edit and shell command to the adapter, under a
// definition of done.
func toolCallRows() []row {
	var all []row
	for _, call := range []struct{ tool, input string }{
		{"Edit", `{"file_path":"$PWD/` + editedFile + `","old_string":"a","new_string":"b"}`},
		{"Bash", shellInput(ordinaryCommand)},
	} {
		all = append(all, row{
			name: "tool call, " + call.tool, shape: toolCallShape, rounds: 200, target: 4,
			setUp: "rein dod new Measure --criterion 'It is fast'; " + writeEvent(hookCall.stdin, call.tool, call.input),
			rein:  hookCall, peer: emptyProgram,
		})
	}
	return all
}
