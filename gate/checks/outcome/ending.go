package outcome

import "strings"

// notFound is a shell's exit code for a program that it cannot find.
const notFound = 127

// A complaint is a line that says that a tool is missing.
type complaint struct {
	// The tool's name stands between before and after. An empty before is the
	// last ": ", and an empty after the end of the line.
	before, after string
	// own is set where no shell is involved, and so no exit code 127. Then the
	// line must start with that, and nothing but wrappers may speak after it.
	own     string
	prefix  string // of the name
	module  bool   // PATH says nothing about it
	example string
}

var complaints = []complaint{
	{after: ": command not found", example: "bash: line 1: frob: command not found"},
	{after: ": not found", example: "/bin/sh: 1: frob: not found"},
	{after: ": No such file or directory", example: "env: ‘frob’: No such file or directory"},
	{after: ": Command not found", example: "make: frob: Command not found"},
	{after: ": executable file not found in $PATH", example: `"frob": executable file not found in $PATH`},
	{before: "command not found: ", example: "zsh:1: command not found: frob"},
	{before: "Command not found: ", own: "Command", example: "Command not found: frob"},
	{before: "Failed to spawn: ", own: "error", example: "error: Failed to spawn: `frob`"},
	{before: `Command "`, after: `" not found.`, own: "error", example: `error Command "frob" not found.`},
	{before: `Command "`, after: `" not found`, own: "\u2009ERR_PNPM", example: "\u2009ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL\u2009 Command \"frob\" not found"},
	{before: "(ModuleNotFoundError: No module named ", after: ")", own: "/", module: true,
		example: "/usr/bin/python3: Error while finding module specification for 'frob.cli' (ModuleNotFoundError: No module named 'frob')"},
	{before: ": No module named ", own: "/", module: true, example: "/usr/bin/python3: No module named frob"},
	{before: "no such command: ", own: "error", prefix: "cargo-", example: "error: no such command: `frob`"},
	{before: "error: '", after: "' is not installed for the toolchain", own: "error", module: true,
		example: "error: 'frob' is not installed for the toolchain 'stable-x86_64-unknown-linux-gnu'."},
	{before: "go: no such tool ", own: "go", module: true, example: `go: no such tool "frob"`},
}

func (c *complaint) tool(text string) (name string, ok bool) {
	if c.own != "" && !strings.HasPrefix(text, c.own) {
		return "", false
	}
	switch {
	case c.before == "":
		if name, ok = strings.CutSuffix(text, c.after); ok {
			name = name[strings.LastIndexByte(name, ':')+1:]
		}
	case c.after == "":
		_, name, ok = strings.Cut(text, c.before)
	default:
		name, ok = between(text, c.before, c.after)
	}
	if !ok {
		return "", false
	}
	name = strings.Trim(name, " `'\"‘’")
	// A dotted module lacks only a part, so it is the project's own.
	return c.prefix + name, name != "" && !strings.Contains(name, " ") && (!c.module || !strings.Contains(name, "."))
}

// relays are the lines in which a wrapper reports its command's exit code, which
// follows the marker.
var relays = []struct{ start, marker, example string }{
	{"make", "] Error ", "make: *** [Makefile:4: test] Error 127"},
	{"gmake", "] Error ", "gmake[1]: *** [Makefile:4: test] Error 127"},
	{"error", " exit code ", "error: Recipe `test` failed on line 2 with exit code 127"},
	{"task: ", " exit status ", `task: Failed to run task "test": exit status 127`},
	{pnpmFailure, " exit code ", pnpmFailure + "\u2009 Command failed with exit code 127."},
}

const pnpmFailure = "\u2009ELIFECYCLE"

// epilogue starts the lines that wrappers print after a failure.
var epilogue = prefixes{"make:", "make[", "gmake", "error", "task: ", "npm ", "info ", "help:", "cause:", "Caused by:", "To install, ", "Did you mean", "View all", "Find a", "\u2009"}

// An ending is what the output says of why the command stopped.
type ending struct {
	complaint *complaint
	tool      string
	spoken    bool // something other than a wrapper has printed since the complaint
	relayed   [256]bool
	withheld  bool // pnpm reported a failure without its code, and nothing else followed
}

func (e *ending) read(l *line) {
	text := l.trimmed
	if strings.Contains(text, "found") || strings.Contains(text, "such ") || text[0] == '/' || strings.HasPrefix(text, "error: ") {
		for i := range complaints {
			if tool, ok := complaints[i].tool(l.text); ok {
				*e = ending{complaint: &complaints[i], tool: tool}
				return
			}
		}
	}
	if !epilogue.start(text) {
		e.spoken, e.withheld = true, false
		return
	}
	e.withheld = e.withheld || strings.HasPrefix(text, pnpmFailure) && !strings.Contains(text, " exit code ")
	for _, r := range relays {
		if at := strings.LastIndex(text, r.marker); at >= 0 && strings.HasPrefix(text, r.start) {
			if code, rest, _ := number(text[at+len(r.marker):]); code < len(e.relayed) && len(rest) <= len(".") {
				e.relayed[code] = true
			}
		}
	}
}

// had reports whether the command, or one behind a wrapper, can have ended with the code.
func (e *ending) had(code, exitCode int) bool {
	return exitCode == code || e.relayed[code] || e.withheld && code != 0 && (code != notFound || !e.spoken)
}

func (e *ending) missing(exitCode int, installed func(string) bool) string {
	switch c := e.complaint; {
	case c == nil || exitCode <= 0:
	case c.own == "" && !e.had(notFound, exitCode), c.own != "" && e.spoken:
	case c.module || !installed(e.tool):
		return printable(e.tool)
	}
	return ""
}
