package openclaw

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"mvdan.cc/sh/v3/syntax"

	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/gate/guard"
	"rein/internal/text"
)

// toolName gives every tool a server, as the other clients do, so that one rule fits all of them.
func (e *event) toolName() string {
	if strings.Contains(e.Tool, "__") {
		return "mcp__" + strings.TrimPrefix(e.Tool, "mcp__")
	}
	return "mcp__openclaw__" + e.Tool
}

// call says what the tool is about to do.
func (e *event) call() (call guard.Call, err error) {
	switch {
	case e.Tool == "":
		return call, errors.New("the event has no tool")
	case e.Kind == "code_mode_exec", e.Tool == "tool_call", e.Tool == "tool_search_code":
		// These only make other calls, and each of those is judged by itself.
		call.Tool = e.Tool
	case e.Tool == "exec":
		call, err = callOf[execInput](e)
	case e.Tool == "process", e.Tool == "terminal":
		call, err = callOf[typingInput](e)
	case e.Tool == "read", e.Tool == "write", e.Tool == "edit":
		call, err = callOf[fileInput](e)
	case e.Tool == "apply_patch":
		call, err = callOf[patchInput](e)
	case e.Tool == "message":
		call, err = callOf[messageInput](e)
	case e.Tool == "browser":
		call, err = callOf[browserInput](e)
	case e.Tool == "plugins":
		call, err = callOf[pluginsInput](e)
	default:
		call = hookjson.WithGuessedFiles(guard.Call{Dir: e.Dir, Tool: e.Tool, Input: string(e.Input)})
		call.Tool = e.toolName()
	}
	if err != nil {
		err = fmt.Errorf("the input of %s is not valid: %w", e.Tool, err)
	}
	call.Dir = e.Dir
	return call, err
}

// A toolInput is the arguments of one of OpenClaw's tools.
type toolInput interface {
	call(*event) (guard.Call, error)
}

func callOf[T toolInput](e *event) (guard.Call, error) {
	var input T
	if err := client.Decode(e.Input, &input); err != nil {
		return guard.Call{}, err
	}
	return input.call(e)
}

var errNoTarget = errors.New("it does not say what it acts on")

type execInput struct {
	Command  string            `json:"command"`
	Dir      string            `json:"workdir"`
	Env      map[string]string `json:"env"`
	Host     string            `json:"host"`
	Node     string            `json:"node"`
	Elevated bool              `json:"elevated"`
}

// call writes the folder and the variables as shell, so that the guard follows
// them, a person sees them, and an approval fits no others.
func (in execInput) call(*event) (guard.Call, error) {
	if in.Command == "" {
		return guard.Call{}, errNoTarget
	}
	var script strings.Builder
	if in.Host != "" || in.Node != "" || in.Elevated {
		fmt.Fprintf(&script, "# host %q, node %q, elevated %t\n", in.Host, in.Node, in.Elevated)
	}
	if dir := strings.TrimSpace(in.Dir); dir != "" {
		if dir[0] != '/' {
			dir = "./" + dir
		}
		script.WriteString("cd " + text.Shell(dir) + "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(in.Env)) {
		if !syntax.ValidName(name) {
			return guard.Call{}, fmt.Errorf("%q is no variable's name", name)
		}
		script.WriteString("export " + name + "=" + text.Shell(in.Env[name]) + "\n")
	}
	return guard.Call{Command: script.String() + in.Command}, nil
}

// typingInput is input for a program that is already running.
type typingInput struct {
	Data    string   `json:"data"`
	Text    string   `json:"text"`
	Literal string   `json:"literal"`
	Hex     []string `json:"hex"`
	Keys    []string `json:"keys"`
}

func (in typingInput) call(e *event) (guard.Call, error) {
	typed := []byte(in.Data + in.Text + in.Literal)
	for _, digits := range in.Hex {
		if b, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(digits)), "0x"), 16, 8); err == nil {
			typed = append(typed, byte(b))
		}
	}
	for _, key := range in.Keys {
		switch strings.ToLower(key) {
		case "enter", "return", "c-m", "c-j":
			key = "\n"
		case "space", "tab":
			key = " "
		}
		typed = append(typed, key...)
	}
	// The guard reads a process's "input" as shell and as SQL, where it is either.
	return e.explained(facts{Typed: strings.ReplaceAll(string(typed), "\r", "\n")})
}

// facts stand beside a tool's arguments, under the names that the guard knows.
type facts struct {
	Typed     string         `json:"input,omitempty"`
	Sent      []string       `json:"paths,omitempty"`
	Arguments jsontext.Value `json:"arguments"`
}

func (e *event) explained(f facts) (guard.Call, error) {
	f.Arguments = e.Input
	input, err := json.Marshal(f)
	return guard.Call{Tool: e.toolName(), Input: string(input), Reads: f.Sent}, err
}

type fileInput struct {
	Path  string `json:"path"`
	Snake string `json:"file_path"`
	Camel string `json:"filePath"`
}

func (in fileInput) call(e *event) (guard.Call, error) {
	files := pathsOf(in.Path, in.Snake, in.Camel)
	switch {
	case len(files) == 0:
		return guard.Call{}, errNoTarget
	case e.Tool == "read":
		return guard.Call{Reads: files}, nil
	default:
		return guard.Call{Writes: files, Input: client.Digest(e.Input)}, nil
	}
}

type patchInput struct {
	Patch   string `json:"input"`
	Command string `json:"command"` // where OpenClaw relays Codex's tool
}

func (in patchInput) call(e *event) (guard.Call, error) {
	patch := cmp.Or(in.Patch, in.Command)
	call := guard.Call{Writes: pathsOf(client.PatchedFiles(patch)...), Deletes: pathsOf(client.DeletedFiles(patch)...), Input: client.Digest(e.Input)}
	if len(call.Writes) == 0 {
		return call, errNoTarget
	}
	return call, nil
}

type attachment struct {
	Media string `json:"media"`
	URL   string `json:"mediaUrl"`
	Path  string `json:"path"`
	File  string `json:"filePath"`
}

type messageInput struct {
	attachment
	URLs        []string     `json:"mediaUrls"`
	Attachments []attachment `json:"attachments"`
}

func (in messageInput) call(e *event) (guard.Call, error) {
	files := in.URLs
	for _, a := range append(in.Attachments, in.attachment) {
		files = append(files, a.Media, a.URL, a.Path, a.File)
	}
	return e.explained(facts{Sent: pathsOf(slices.DeleteFunc(files, isRemote)...)})
}

func isRemote(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "data:")
}

type browserInput struct {
	Uploads []string `json:"paths"`
}

func (in browserInput) call(e *event) (guard.Call, error) {
	return guard.Call{Tool: e.toolName(), Input: string(e.Input), Reads: pathsOf(in.Uploads...)}, nil
}

type pluginsInput struct {
	Action string `json:"action"`
	ID     string `json:"pluginId"`
}

// call returns the command that does the same.
func (in pluginsInput) call(e *event) (guard.Call, error) {
	command := "openclaw plugins " + text.Shell(strings.TrimSpace(in.Action)) + " " + text.Shell(strings.TrimSpace(in.ID))
	return guard.Call{Command: command, Tool: e.toolName(), Input: string(e.Input)}, nil
}

// pathsOf returns the files that OpenClaw may take the names for. It reads a
// file: address, and drops a leading @ unless a file has that name.
func pathsOf(names ...string) (paths []string) {
	for _, name := range names {
		path, marked := strings.CutPrefix(name, "@")
		if address, err := url.Parse(path); err == nil && address.Scheme == "file" && address.Path != "" {
			path = address.Path
		}
		if path != "" {
			paths = append(paths, withHome(path))
		}
		if marked {
			paths = append(paths, name)
		}
	}
	return paths
}
