package trail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"rein/internal/state"
	"rein/trail/dod"
)

// These differ from the views' markers, which nobody commits.
const rulesBegin, rulesEnd = "<!-- rein rules: begin -->", "<!-- rein rules: end -->"

func (r remedy) file() string {
	if r.specialist {
		return ".claude/agents/" + r.id() + ".md"
	}
	return "AGENTS.md"
}

// apply writes the remedy into a work tree. Doing so twice changes nothing.
func (r remedy) apply(top string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	file := r.file()
	data, err := root.ReadFile(file)
	exists, old := err == nil, string(data)
	if !exists && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var content string
	switch {
	case strings.Contains(old, r.text):
		return nil
	case r.specialist && exists:
		return dod.Error(file + " exists already; move it away, or decline the proposal")
	case r.specialist:
		content = r.agent()
	case strings.Contains(old, "\x00"):
		return dod.Error(file + " is not UTF-8 text; save it as that, and accept again")
	default:
		content = withRule(old, r.text)
	}
	// AGENTS.md is often a link to CLAUDE.md, and must stay one.
	if target, err := filepath.EvalSymlinks(filepath.Join(top, file)); err == nil {
		return state.Write(target, []byte(content), 0o666)
	}
	if err := root.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	return state.WriteIn(root, file, []byte(content), 0o666)
}

func (r remedy) agent() string {
	return fmt.Sprintf(`---
name: %s
description: Looks over a change for faults of %s. Use it before asking for a review.
tools: Read, Grep, Glob
---

This project's reviews keep finding faults of %[2]s.
%s
Report each fault with its file and line, what you expected and what you found. Change nothing.
`, r.id(), r.code, r.text)
}

func withRule(content, rule string) string {
	newline := "\n"
	if strings.Contains(content, "\r\n") {
		newline = "\r\n"
	}
	item := "- " + rule + newline
	if i := strings.LastIndex(content, rulesEnd); i >= 0 {
		return content[:i] + item + content[i:]
	}
	if content != "" {
		content = strings.TrimSuffix(content, newline) + newline + newline
	}
	return content + rulesBegin + newline + "## Rules from repeated setbacks" + newline + newline + item + rulesEnd + newline
}
