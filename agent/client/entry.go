package client

import (
	_ "embed" // for the entry text
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed entry.md
var entryText string

// AgentsFile holds a project's instructions for every client.
const AgentsFile = "AGENTS.md"

// EntryFiles names the files that need the entry text. Claude Code reads
// AGENTS.md only where it has no file of its own, or that file imports it.
func EntryFiles(top string) []string {
	var own []string
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md"} {
		if _, err := os.Stat(filepath.Join(top, name)); err != nil {
			continue
		}
		content, _ := read(filepath.Join(top, name))
		if slices.ContainsFunc(strings.Fields(strings.TrimPrefix(content, bom)), func(word string) bool {
			imported, ok := strings.CutPrefix(word, "@")
			return ok && filepath.Join(filepath.Dir(name), imported) == AgentsFile
		}) {
			return []string{AgentsFile}
		}
		own = append(own, name)
	}
	return append([]string{AgentsFile}, own[:min(len(own), 1)]...)
}

// WriteEntry merges the entry text into a file.
func WriteEntry(top, name string) (changed bool, err error) {
	return Section{"rein", "rein init --entry", entryText}.Write(top, name)
}
