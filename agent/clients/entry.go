package clients

import (
	_ "embed" // for the entry text
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

//go:embed entry.md
var entryText string

const (
	agentsFile = "AGENTS.md"
	beginMark  = "<!-- rein:begin (rein init --entry rewrites this section) -->"
	endMark    = "<!-- rein:end -->"
)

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
			return ok && filepath.Join(filepath.Dir(name), imported) == agentsFile
		}) {
			return []string{agentsFile}
		}
		own = append(own, name)
	}
	return append([]string{agentsFile}, own[:min(len(own), 1)]...)
}

// WriteEntry merges the entry text into a file. It follows no link out of the project.
func WriteEntry(top, name string) (changed bool, err error) {
	f, err := os.OpenInRoot(top, name)
	if err == nil {
		err = f.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return rewrite(filepath.Join(top, name), withEntry)
}

func withEntry(old string) (string, error) {
	if !utf8.ValidString(old) && strings.Contains(old, "\x00") {
		return "", errors.New("it is not UTF-8 text")
	}
	newline := newlineOf(old)
	section := strings.ReplaceAll(beginMark+"\n"+entryText+endMark, "\n", newline)
	begins, ends := strings.Count(old, beginMark), strings.Count(old, endMark)
	before, rest, _ := strings.Cut(old, beginMark)
	if _, after, closed := strings.Cut(rest, endMark); closed && begins == 1 && ends == 1 {
		return before + section + after, nil
	}
	if begins+ends > 0 {
		return "", errors.New("it needs one rein:begin mark and then one rein:end mark, or neither")
	}
	for strings.TrimPrefix(old, bom) != "" && !strings.HasSuffix(old, newline+newline) {
		old += newline
	}
	return old + section + newline, nil
}
