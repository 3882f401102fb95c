package client

import (
	"cmp"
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

// FileInPlaceOfAgents returns the project's file that keeps the client from reading AGENTS.md, or "".
func (c *Description) FileInPlaceOfAgents(top string) (first string) {
	for _, name := range c.OwnInstructions {
		if _, err := os.Stat(filepath.Join(top, name)); err != nil {
			continue
		}
		content, _ := ReadSettings(filepath.Join(top, name))
		importsAgents := func(word string) bool {
			imported, ok := strings.CutPrefix(word, "@")
			return ok && filepath.Join(filepath.Dir(name), imported) == AgentsFile
		}
		if slices.ContainsFunc(strings.Fields(strings.TrimPrefix(content, bom)), importsAgents) {
			return ""
		}
		first = cmp.Or(first, name)
	}
	return first
}

// EntryFiles names the files that need the entry text, for the clients to read it.
func EntryFiles(top string, clients []*Description) []string {
	files := []string{AgentsFile}
	for _, c := range clients {
		if own := c.FileInPlaceOfAgents(top); own != "" {
			files = append(files, own)
		}
	}
	return files
}

// WriteEntry merges the entry text into a file.
func WriteEntry(top, name string) (changed bool, err error) {
	return Section{"rein", "rein init --entry", entryText}.Write(top, name)
}
