package adapter

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/enforce"
	"rein/gate/guard"
)

const (
	shellTool = "Bash"
	patchTool = "apply_patch"
)

func (e *event) isEdit() bool {
	return slices.Contains([]string{"Edit", "Write", "MultiEdit", "NotebookEdit", patchTool}, e.Tool)
}

func (e *event) before(s enforce.Session) (enforce.Ruling, error) {
	call, err := e.call()
	if err != nil {
		return enforce.Ruling{}, err
	}
	return s.Before(call)
}

func (e *event) after(s enforce.Session) (string, error) {
	call, err := e.call()
	switch {
	case err == nil:
		s.Answered(call, true)
	case e.isEdit():
		return "", nil
	default:
		call.Command = "an unknown command" // it has run all the same
	}
	return s.After(call)
}

// call says what the tool is about to do.
func (e *event) call() (guard.Call, error) {
	call := guard.Call{Dir: e.Dir}
	if e.Tool == "" {
		return call, errors.New("the event has no tool_name")
	}
	if !e.isEdit() && !slices.Contains([]string{shellTool, "Read", "Grep"}, e.Tool) {
		call.Tool, call.Input = e.Tool, string(e.Input)
		return call, nil
	}
	var input struct {
		Command  *string `json:"command"`
		File     string  `json:"file_path"`
		Notebook string  `json:"notebook_path"`
		Path     string  `json:"path"`
		Glob     string  `json:"glob"`
		Mode     string  `json:"output_mode"`
	}
	if err := decode(e.Input, &input); err != nil {
		return call, fmt.Errorf("the input of %s is not valid: %w", e.Tool, err)
	}
	switch file := cmp.Or(input.File, input.Notebook); {
	case e.Tool == shellTool && input.Command != nil:
		call.Command = *input.Command
		return call, nil
	case e.Tool == "Read":
		call.Reads = []string{file}
		return call, nil
	case e.Tool == "Grep":
		if input.Mode != "count" && input.Mode != "files_with_matches" {
			call.Reads = []string{filepath.Join(cmp.Or(input.Path, "."), input.Glob)}
		}
		return call, nil
	case e.Tool == patchTool && input.Command != nil:
		call.Writes, call.Deletes = PatchedFiles(*input.Command), filesUnder(*input.Command, "Delete File")
		call.Input = digest(e.Input)
	case e.Tool != shellTool && e.Tool != patchTool && file != "":
		call.Writes, call.Input = []string{file}, digest(e.Input)
	}
	if len(call.Writes) == 0 {
		return call, fmt.Errorf("the input of %s does not say what it acts on", e.Tool)
	}
	return call, nil
}

// digest stands for an edit's content, so that an approval fits no other edit.
func digest(input []byte) string { return fmt.Sprintf("%x", sha256.Sum256(input)) }

// PatchedFiles lists the files that a Codex patch adds, changes, deletes or moves.
// Codex allows space around a header, so a line of context that looks like one
// counts too: naming a file too many is the safe mistake.
func PatchedFiles(patch string) []string {
	return filesUnder(patch, "Add File", "Update File", "Delete File", "Move to")
}

func filesUnder(patch string, verbs ...string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		verb, file, _ := strings.Cut(header, ":")
		if file = strings.TrimSpace(file); ok && file != "" && slices.Contains(verbs, verb) {
			files = append(files, file)
		}
	}
	return files
}
