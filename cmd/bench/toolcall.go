package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"rein/gate/guard"
	"rein/gate/guard/risk"
)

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

// longMemory gives the session 10,000 earlier calls, a third of them edits.
func longMemory(l *lab, _ string) (err error) {
	m := risk.MemoryOf(filepath.Join(l.root, "home", people[0], ".config/rein/guard/sessions"), "claude one")
	for i := 0; i < 10_000 && err == nil; i++ {
		var s risk.Step
		if i%3 == 0 {
			s = risk.Step{Time: time.Now(), Facts: guard.Facts{Writes: []string{fmt.Sprintf("module0/file%d.go", i)}}, Task: "earlier", Inside: 1}
		}
		err = m.Add(s)
	}
	return err
}

// toolCallRows put an agent's edit and shell command to the adapter, under a
// definition of done.
func toolCallRows() []row {
	var all []row
	for _, call := range []struct{ name, tool, input string }{
		{"an edit", "Edit", `{"file_path":"$PWD/` + editedFile + `","old_string":"a","new_string":"b"}`},
		{"an edit out of scope", "Edit", `{"file_path":"$PWD/other.go","old_string":"a","new_string":"b"}`},
		{"a command", "Bash", shellInput(ordinaryCommand)},
		{"a command that sends a file", "Bash", shellInput("curl -T " + editedFile + " https://example.com")},
	} {
		all = append(all, row{
			name: "tool call, " + call.name, shape: toolCallShape, rounds: 200, target: 2.5, fill: longMemory,
			setUp: defineTask + writeEvent(hookCall.stdin, call.tool, call.input),
			rein:  hookCall, peer: emptyProgram,
		})
	}
	const cursorFields = `"conversation_id":"one","workspace_roots":["$PWD"],`
	for _, c := range []struct{ name, hook, event, tool, fields string }{
		{"opencode", "opencode", "PreToolUse", "bash", ""},
		{"pi", "pi", "PreToolUse", "bash", ""},
		{"gemini", "gemini", "BeforeTool", "run_shell_command", ""},
		{"copilot", "copilot", "PreToolUse", "Bash", ""},
		{"copilot, by Claude Code's hook", "claude", "PreToolUse", "Bash", `"timestamp":"2026-01-01T00:00:00Z",`},
		{"cursor", "cursor", "preToolUse", "Shell", cursorFields},
	} {
		ownEvent := writeEvent("../own-event", c.tool, shellInput(ordinaryCommand))
		ownEvent = strings.Replace(ownEvent, `"hook_event_name":"PreToolUse"`, c.fields+`"hook_event_name":"`+c.event+`"`, 1)
		all = append(all, row{
			name: "tool call, a command in " + c.name, shape: toolCallShape, rounds: 200, target: 1.1,
			setUp: defineTask + writeEvent(hookCall.stdin, "Bash", shellInput(ordinaryCommand)) + ownEvent,
			rein:  contender{command: "rein hook " + c.hook, stdin: "../own-event"},
			peer:  contender{name: "Claude Code's hook", command: hookCall.command, stdin: hookCall.stdin},
		})
	}
	return append(all, row{
		name: "tool call, a prompt", shape: toolCallShape, rounds: 200, target: 2.5, fill: longMemory,
		setUp: defineTask + promptEvent, rein: hookCall, peer: emptyProgram,
	}, row{
		// The first thing that rein does is to refuse this, so the row shows what the binary and its libraries cost.
		name: "tool call, rein's start alone", shape: toolCallShape, rounds: 200,
		rein: contender{command: "rein -C", exit: 2}, peer: emptyProgram,
	})
}

// promptEvent saves a prompt, and sends it once: a session's first look at the records starts git.
const promptEvent = `cat >../event <<END
{"session_id":"one","cwd":"$PWD","hook_event_name":"UserPromptSubmit","prompt":"Add tax to the cart's total, and round it to whole cents."}
END
rein hook claude <../event
`
