package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/agent/session"
)

const (
	shellTool = "Bash"
	patchTool = "apply_patch"
)

func (e *event) isEdit() bool {
	return slices.Contains([]string{"Edit", "Write", "MultiEdit", "NotebookEdit", patchTool}, e.Tool)
}

func (e *event) before(s session.Session) (refusal string, err error) {
	if e.Tool == "" {
		return "", errors.New("the event has no tool_name")
	}
	if !e.isEdit() && e.Tool != shellTool {
		return "", nil
	}
	var input struct {
		Command  *string `json:"command"`
		File     string  `json:"file_path"`
		Notebook string  `json:"notebook_path"`
	}
	if err := decode(e.Input, &input); err != nil {
		return "", fmt.Errorf("the input of %s is not valid: %w", e.Tool, err)
	}
	var files []string
	switch file := cmp.Or(input.File, input.Notebook); {
	case e.Tool == shellTool && input.Command != nil:
		return s.BeforeShell(*input.Command)
	case e.Tool == patchTool && input.Command != nil:
		files = PatchedFiles(*input.Command)
	case e.Tool != shellTool && e.Tool != patchTool && file != "":
		files = []string{file}
	}
	if len(files) == 0 {
		return "", fmt.Errorf("the input of %s does not say what it acts on", e.Tool)
	}
	return s.BeforeEdit(files)
}

// PatchedFiles lists the files that a Codex patch adds, changes, deletes or moves.
// Codex allows space around a header, so a line of context that looks like one
// counts too: naming a file too many is the safe mistake.
func PatchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		verb, file, _ := strings.Cut(header, ":")
		if file = strings.TrimSpace(file); ok && file != "" && slices.Contains([]string{"Add File", "Update File", "Delete File", "Move to"}, verb) {
			files = append(files, file)
		}
	}
	return files
}
