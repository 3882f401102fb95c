package hookjson

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/gate/guard"
)

// A Tool is one whose input rein understands. The guard judges any other by its name and arguments.
type Tool struct {
	Name string
	Does Use
	// On names the field of its input that holds the command, the patch or the files.
	// Here and below, there may be several names with spaces between.
	On string
	// In names the field that may hold the folder in which it runs.
	In string
	// Glob names the field that may narrow a search.
	Glob string
}

// A Use is what a tool does.
type Use int

// The uses.
const (
	Runs Use = iota + 1
	Reads
	Searches // for its "pattern", and in the whole folder unless On says otherwise
	Writes
	Deletes
	Patches // by an apply_patch
	// StaysInSession is for a tool whose input looks dangerous, though it touches only the client's own notes.
	StaysInSession
)

// ClaudeTools are Claude Code's tools, and Codex's, which borrows their names.
var ClaudeTools = []Tool{
	{Name: "Bash", Does: Runs, On: "command"},
	{Name: "Read", Does: Reads, On: "file_path"},
	{Name: "Grep", Does: Searches, On: "path", Glob: "glob"},
	{Name: "Edit", Does: Writes, On: "file_path"},
	{Name: "Write", Does: Writes, On: "file_path"},
	{Name: "MultiEdit", Does: Writes, On: "file_path"},
	{Name: "NotebookEdit", Does: Writes, On: "notebook_path"},
	{Name: "apply_patch", Does: Patches, On: "command input"},
}

// MCPTool names a server's tool as Claude Code does, which is the form that the guard knows.
func MCPTool(server, tool string) string { return "mcp__" + server + "__" + tool }

// An object is JSON whose fields are known only by a table.
type object map[string]jsontext.Value

// texts returns the strings in the named fields, each of which holds one or a list.
func (o object) texts(names string) (all []string, err error) {
	for name := range strings.FieldsSeq(names) {
		value, texts := o[name], []string{""}
		switch value.Kind() {
		case 0, 'n':
			continue
		case '[':
			err = client.Decode(value, &texts)
		default:
			err = client.Decode(value, &texts[0])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, texts...)
	}
	return all, nil
}

func (o object) has(names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return o[name] != nil })
}

// call says what a tool is about to do.
func (d Dialect) call(dir, name string, data jsontext.Value) (guard.Call, error) {
	if name == "" {
		return guard.Call{Dir: dir}, errors.New("the event has no tool_name")
	}
	if tool, ok := d.tool(name); ok {
		return tool.call(dir, data)
	}
	return WithGuessedFiles(guard.Call{Dir: dir, Tool: name, Input: string(data)}), nil
}

func (d Dialect) tool(name string) (Tool, bool) {
	if i := slices.IndexFunc(d.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return d.Tools[i], true
	}
	return Tool{}, false
}

func (t Tool) call(dir string, data jsontext.Value) (guard.Call, error) {
	if t.Does == StaysInSession {
		return guard.Call{Dir: dir, Tool: t.Name}, nil
	}
	call, err := t.read(dir, data)
	if err != nil {
		return guard.Call{Dir: dir}, fmt.Errorf("the input of %s %w", t.Name, err)
	}
	return call, nil
}

var errUnclear = errors.New("does not say what it acts on")

func (t Tool) read(dir string, data jsontext.Value) (guard.Call, error) {
	var in object
	if data.Kind() == '"' && (t.Does == Writes || t.Does == Patches) {
		// A tool that takes plain text takes a patch.
		t, in = Tool{Does: Patches, On: "input"}, object{"input": data}
	} else if err := client.Decode(data, &in); err != nil {
		return guard.Call{}, fmt.Errorf("is not valid: %w", err)
	}
	subjects, errOn := in.texts(t.On)
	folders, errIn := in.texts(t.In)
	globs, errGlob := in.texts(t.Glob)
	if err := errors.Join(errOn, errIn, errGlob); err != nil {
		return guard.Call{}, fmt.Errorf("is not valid: %w", err)
	}
	call := guard.Call{Dir: folderOf(dir, folders)}
	switch t.Does {
	case Runs:
		// A list of words is no command line.
		if len(subjects) != 1 || in[t.On].Kind() != '"' {
			return call, errUnclear
		}
		call.Command = subjects[0]
		return call, nil
	case Searches:
		if !in.showsLines() {
			return call, nil
		}
		if !in.has("pattern") {
			return call, errUnclear
		}
		call.Reads = searched(subjects, globs)
	case Reads:
		call.Reads = named(subjects)
	case Patches:
		patch := strings.Join(subjects, "\n")
		call.Writes, call.Deletes = client.PatchedFiles(patch), client.DeletedFiles(patch)
	case Deletes:
		call.Writes, call.Deletes = named(subjects), named(subjects)
	default:
		call.Writes = named(subjects)
	}
	if len(call.Reads)+len(call.Writes) == 0 {
		return call, errUnclear
	}
	if len(call.Writes) > 0 {
		call.Input = client.Digest(data)
	}
	return call, nil
}

// named leaves out the fields that are there, but empty.
func named(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "" })
}

func folderOf(sessionDir string, folders []string) string {
	switch folders = named(folders); {
	case len(folders) == 0:
		return sessionDir
	case filepath.IsAbs(folders[0]):
		return filepath.Clean(folders[0])
	default:
		return filepath.Join(sessionDir, folders[0])
	}
}

// showsLines is false for a search that only names or counts files.
func (o object) showsLines() bool {
	mode := string(o["output_mode"])
	return mode != `"count"` && mode != `"files_with_matches"` && string(o["names_only"]) != "true"
}

func searched(paths, globs []string) (files []string) {
	if paths = named(paths); len(paths) == 0 {
		paths = []string{"."}
	}
	if len(globs) == 0 {
		globs = []string{""}
	}
	for _, path := range paths {
		files = append(files, filepath.Join(path, globs[0]))
	}
	return files
}

// pastCall is call for one that has run.
func (d Dialect) pastCall(dir, name string, data jsontext.Value) guard.Call {
	call, err := d.call(dir, name, data)
	if tool, _ := d.tool(name); err != nil && (name == "" || tool.Does == Runs) {
		return client.UnknownCall(dir)
	}
	return call
}
