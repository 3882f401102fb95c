package hookjson

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"rein/agent/client"
	"rein/gate/guard"
)

// A Tool is one whose input rein understands. The guard judges any other by its name and arguments.
type Tool struct {
	Name string
	Does Use
}

// A Use is what a tool does, and with that the fields of its input.
type Use int

// The uses.
const (
	otherUse Use = iota
	Runs         // command
	Reads        // file_path
	Searches     // path, glob, output_mode
	Writes       // file_path or notebook_path
	Patches      // command, which is an apply_patch
)

func (d Dialect) useOf(tool string) Use {
	if i := slices.IndexFunc(d.Tools, func(t Tool) bool { return t.Name == tool }); i >= 0 {
		return d.Tools[i].Does
	}
	return otherUse
}

type input struct {
	Command  *string `json:"command"`
	File     string  `json:"file_path"`
	Notebook string  `json:"notebook_path"`
	Path     string  `json:"path"`
	Glob     string  `json:"glob"`
	Mode     string  `json:"output_mode"`
}

// call says what a tool is about to do.
func (d Dialect) call(dir, tool string, data []byte) (guard.Call, error) {
	call, use := guard.Call{Dir: dir}, d.useOf(tool)
	if tool == "" {
		return call, errors.New("the event has no tool_name")
	}
	if use == otherUse {
		call.Tool, call.Input = tool, string(data)
		return call, nil
	}
	var in input
	if err := client.Decode(data, &in); err != nil {
		return call, fmt.Errorf("the input of %s is not valid: %w", tool, err)
	}
	switch file := cmp.Or(in.File, in.Notebook); {
	case use == Runs && in.Command != nil:
		call.Command = *in.Command
		return call, nil
	case use == Reads:
		call.Reads = []string{file}
		return call, nil
	case use == Searches:
		if in.Mode != "count" && in.Mode != "files_with_matches" {
			call.Reads = []string{filepath.Join(cmp.Or(in.Path, "."), in.Glob)}
		}
		return call, nil
	case use == Patches && in.Command != nil:
		call.Writes, call.Deletes = client.PatchedFiles(*in.Command), client.DeletedFiles(*in.Command)
	case use == Writes && file != "":
		call.Writes = []string{file}
	}
	if len(call.Writes) == 0 {
		return call, fmt.Errorf("the input of %s does not say what it acts on", tool)
	}
	call.Input = client.Digest(data)
	return call, nil
}

// pastCall is call for one that has run.
func (d Dialect) pastCall(dir, tool string, data []byte) guard.Call {
	call, err := d.call(dir, tool, data)
	if use := d.useOf(tool); err != nil && use != Writes && use != Patches {
		return client.UnknownCall(dir)
	}
	return call
}
