package terminal

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"rein/internal/state"
)

const (
	keptPrompts   = 1000
	longestPrompt = 64 << 10
)

// A History is the user's earlier prompts, one JSON string on each line of a file.
type History struct {
	file    string
	hide    func(string) string
	prompts []string
}

// OpenHistory reads the file, if there is one. Each prompt passes through hide
// before it is stored.
func OpenHistory(file string, hide func(string) string) *History {
	h := &History{file: file, hide: hide}
	data, _ := os.ReadFile(file)
	lines := bytes.SplitAfter(data, []byte("\n"))
	if len(lines) > 2*keptPrompts {
		lines = lines[len(lines)-keptPrompts:]
		_ = state.Write(file, bytes.Join(lines, nil), 0o600)
	}
	for _, line := range lines {
		var prompt string
		if json.Unmarshal(line, &prompt) == nil {
			h.prompts = append(h.prompts, prompt)
		}
	}
	return h
}

// Write implements readline.History. A prompt that cannot be stored is still recalled.
func (h *History) Write(prompt string) (int, error) {
	h.prompts = append(h.prompts, prompt)
	if line, err := json.Marshal(h.hide(prompt)); err == nil && len(line) <= longestPrompt && os.MkdirAll(filepath.Dir(h.file), 0o700) == nil {
		_ = state.Append(h.file, append(line, '\n'), 0o600)
	}
	return len(h.prompts), nil
}

// GetLine implements readline.History.
func (h *History) GetLine(i int) (string, error) {
	if i < 0 || i >= len(h.prompts) {
		return "", errors.New("no such prompt")
	}
	return h.prompts[i], nil
}

// Len implements readline.History.
func (h *History) Len() int { return len(h.prompts) }

// Dump implements readline.History.
func (h *History) Dump() any { return h.prompts }
