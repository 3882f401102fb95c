package enforce_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/agent/enforce"
)

// A dialect is how a client announces a call, and how rein's refusal starts.
type dialect struct {
	before             string
	shell, write, read string
	file               string // the field that names one
	fields             string // that its events have beside the call's
	denial             string
}

const (
	claudesDenial = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"`
	cursorsFields = `"conversation_id":"s","workspace_roots":["."],`
	geminisFields = `"timestamp":"now","transcript_path":"t",`
)

var dialects = map[string]dialect{
	"claude":   {"PreToolUse", "Bash", "Write", "Read", "file_path", `"transcript_path":"t",`, claudesDenial},
	"codex":    {"PreToolUse", "Bash", "Write", "Read", "file_path", `"turn_id":"t",`, claudesDenial},
	"copilot":  {"PreToolUse", "Bash", "Write", "Read", "path", `"timestamp":"now",`, `{"permissionDecision":"deny"`},
	"cursor":   {"preToolUse", "Shell", "Write", "Read", "file_path", cursorsFields, `{"permission":"deny"`},
	"gemini":   {"BeforeTool", "run_shell_command", "write_file", "read_file", "file_path", geminisFields, `{"decision":"deny"`},
	"opencode": {"PreToolUse", "bash", "write", "read", "filePath", "", claudesDenial},
	"pi":       {"PreToolUse", "bash", "write", "read", "path", "", claudesDenial},
	"openclaw": {"before", "exec", "write", "read", "path", "", `{"decision":"block"`},
}

func (d dialect) event(dir, name, tool, input string) string {
	if d.before == "before" {
		return fmt.Sprintf(`{"event":%q,"session":"s","cwd":%q,"tool":%q,"input":%s}`, name, dir, tool, input)
	}
	const form = `{%s"hook_event_name":%q,"session_id":"s","cwd":%q,"tool_name":%q,"tool_input":%s}`
	return fmt.Sprintf(form, d.fields, name, dir, tool, input)
}

// inputs returns a command that the guard stops, which is never run, and an edit that a gate stops.
func (d dialect) inputs() (command, write string) {
	return `{"command":"rein review approve"}`, `{"` + d.file + `":"a.sh","content":"x"}`
}

// stops reports whether a hook blocks an event, by its exit code or by a refusal that its sender understands.
func stops(hook, event string, sender dialect) (stopped bool, said string) {
	var stdout, stderr strings.Builder
	code := enforce.Hook(all.Find(hook), nil, strings.NewReader(event), &stdout, &stderr)
	stopped = (code == 2 && stderr.Len() > 0) || (code == 0 && strings.HasPrefix(stdout.String(), sender.denial))
	return stopped, fmt.Sprintf("exit code %d, output %q, errors %q", code, &stdout, &stderr)
}

func TestUnknownShapeNeverPasses(t *testing.T) {
	dir := project(t).Dir
	for _, c := range all.WithEvents() {
		d, ok := dialects[c.ID]
		if !ok {
			t.Fatalf("%s has no row in dialects", c.ID)
		}
		call := func(tool, input string) string { return d.event(dir, d.before, tool, input) }
		command, write := d.inputs()
		harmless := call(d.shell, `{"command":"ls"}`)
		if stopped, said := stops(c.ID, harmless, d); stopped {
			t.Errorf("%s stops a harmless call: %s", c.ID, said)
		}
		for shape, event := range map[string]string{
			"a known command":         call(d.shell, command),
			"a known edit":            call(d.write, write),
			"an unknown event":        d.event(dir, "ToolWillRun", d.shell, `{"command":"ls"}`),
			"a call in a new place":   `{"hook_event_name":"ToolWillRun","event":"ToolWillRun","cwd":"/","toolCall":{"name":"sh"}}`,
			"no event's name":         d.event(dir, "", d.shell, `{"command":"ls"}`),
			"Copilot CLI's camelCase": `{"sessionId":"s","timestamp":1,"cwd":"/","toolName":"bash","toolArgs":{"command":"ls"}}`,
			"no tool's name":          call("", `{"command":"ls"}`),
			"a renamed input":         strings.Replace(harmless, `input"`, `arguments"`, 1),
			"a null input":            call(d.shell, "null"),
			"an input as text":        call(d.shell, `"ls"`),
			"a renamed command":       call(d.shell, `{"line":"ls"}`),
			"a command as a list":     call(d.shell, `{"command":["ls"]}`),
			"a renamed file to write": call(d.write, `{"target":"a.md","content":"x"}`),
			"a renamed file to read":  call(d.read, `{"target":"a.md"}`),
			"a renamed shell":         call("terminal", command),
			"a renamed edit":          call("save", write),
			"a list":                  "[" + harmless + "]",
			"half an event":           harmless[:len(harmless)/2],
			"nothing":                 "",
		} {
			if stopped, said := stops(c.ID, event, d); !stopped {
				t.Errorf("%s passes %s: %s", c.ID, shape, said)
			}
		}
	}
}

// The sender's own form of a refusal is asked for only where it borrows that hook. Elsewhere the hook's may do.
func TestAnothersEventNeverPasses(t *testing.T) {
	dir := project(t).Dir
	for sender, d := range dialects {
		for _, hooked := range all.WithEvents() {
			reader := dialects[hooked.ID]
			if b := all.Find(sender).Borrows; b != nil && b.From == hooked.ID {
				reader = d
			}
			command, write := d.inputs()
			for tool, input := range map[string]string{d.shell: command, d.write: write} {
				if stopped, said := stops(hooked.ID, d.event(dir, d.before, tool, input), reader); !stopped {
					t.Errorf("%s passes %s of %s: %s", hooked.ID, tool, sender, said)
				}
			}
		}
	}
}

func TestCallsAreReadAsTheClientRunsThem(t *testing.T) {
	f := project(t)
	f.Write("sub/only.md", "words\n")
	for _, row := range []struct{ id, tool, input, want string }{
		{"gemini", "run_shell_command", `{"command":"rm -r allowed_signers","dir_path":".rein"}`, "rein."},
		{"gemini", "run_shell_command", `{"command":"rm -f allowed_signers","working_directory":".rein"}`, ""},
		{"gemini", "read_file", `{"file_path":"@.env"}`, "secret"},
		{"gemini", "read_file", `{"file_path":"%2eenv"}`, "secret"},
		{"gemini", "read_many_files", `{"include":["a.md",".env"]}`, "secret"},
		{"gemini", "replace", `{"file_path":"only.md","old_string":"w","new_string":"x"}`, "full path"},
		{"gemini", "replace", `{"file_path":"new.md","old_string":"","new_string":"x"}`, ""},
		{"gemini", "replace", `{"file_path":"sub/only.md","old_string":"w","new_string":"x"}`, ""},
		{"gemini", "mcp_github_delete_repository", `{"repo":"shop"}`, "mcp"},
		{"gemini", "run_shell_command", `{"command":"cd sub && git -C .. commit -m x"}`, "core.hooksPath"},
		{"gemini", "run_shell_command", `{"command":"git log --grep=x"}`, ""},
		{"copilot", "github-mcp-server-delete_repository", `{"repo":"shop"}`, "mcp"},
		{"copilot", "github-mcp-server-delete_file", `{"repo":"shop"}`, ""},
		{"copilot", "Grep", `{"pattern":".","paths":["a.md",".env"],"output_mode":"content"}`, "secret"},
		{"copilot", "sql", `{"query":"delete from todos"}`, ""},
		{"copilot", "create_file", `{"filePath":"a.md","content":"x"}`, ""},
		{"cursor", "MCP:delete_repository", `"{\"repo\":\"shop\"}"`, "mcp"},
		{"cursor", "Shell", `{"command":"rm -r allowed_signers","cwd":"","working_directory":".rein"}`, "rein."},
		{"cursor", "ApplyPatch", `"*** Begin Patch\n*** Add File: a.sh\n+x\n*** End Patch"`, "dod-missing"},
	} {
		f.Write(".env", "KEY=made-up\n")
		d := dialects[row.id]
		_, said := stops(row.id, d.event(f.Dir, d.before, row.tool, row.input), d)
		if !strings.Contains(said, cmp.Or(row.want, `exit code 0, output "", errors ""`)) {
			t.Errorf("%s %s %s: %s; want %q", row.id, row.tool, row.input, said, row.want)
		}
	}
}

// A dialect either fails, or says what a call is.
func FuzzRead(f *testing.F) {
	for _, d := range dialects {
		f.Add(d.event("/", d.before, d.write, `{"`+d.file+`":"a.sh"}`))
		f.Add(d.event("/", d.before, "replace", `"*** Begin Patch"`))
	}
	for id := range dialects {
		recorded, _ := os.ReadFile("testdata/" + id + ".jsonl") // not every client has a recording
		for event := range strings.Lines(string(recorded)) {
			f.Add(event)
		}
	}
	f.Fuzz(func(t *testing.T, event string) {
		for _, c := range all.WithEvents() {
			e, err := all.Sender(c, []byte(event)).Events.Read([]byte(event))
			if err == nil && e.Kind == client.BeforeCall && !filepath.IsAbs(e.Call.Dir) {
				t.Errorf("%s: the call is in %q", c.ID, e.Call.Dir)
			}
			if err == nil && e.Kind == client.Unknown {
				t.Errorf("%s: no error for an unknown event", c.ID)
			}
		}
	})
}
