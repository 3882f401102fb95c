package client

import (
	"path/filepath"
	"strings"

	"rein/internal/document"
)

// A Problem is why a client would not run rein's hooks.
type Problem struct{ Text, Fix string }

// A SetUp is a project whose settings have all of rein's hooks.
type SetUp struct {
	Client       *Description
	Top, MainTop string // of the work tree, and of the repository's main one
	HasBOM       bool
	Keys         []string // at the top of the settings
	Installed    []Installed
}

// Installed is where in the settings one of rein's hooks stands.
type Installed struct {
	Event          string
	Group, Handler int
}

// Examine looks at a client's set-up in a work tree.
func (c *Description) Examine(top, mainTop string) (problems []Problem) {
	s := SetUp{Client: c, Top: top, MainTop: mainTop}
	var inFile *Problem
	if c.Hooks.IsPlugin() {
		inFile = c.Hooks.pluginProblem(top)
	} else {
		inFile = s.readSettings()
	}
	if inFile != nil {
		return []Problem{*inFile}
	}
	if !FindsBinary() {
		problems = append(problems, Problem{"its hooks cannot find the rein binary", "rein init"})
	}
	if c.Hooks.Examine == nil {
		return problems
	}
	return append(problems, c.Hooks.Examine(s)...)
}

// readSettings finds rein's hooks in the project's settings, or returns why it cannot.
func (s *SetUp) readSettings() *Problem {
	c, file := s.Client, s.Client.Hooks.File
	settings, err := ReadSettings(filepath.Join(s.Top, file))
	var whole string
	if err == nil {
		whole, err = c.add(settings, c.requiredHooks())
	}
	switch {
	case err != nil:
		return &Problem{file + ": " + err.Error(), "mend that file, then run: rein init"}
	case whole != settings:
		return &Problem{"rein's hooks are missing from " + file + ", or were changed", "rein init"}
	}
	root, _ := c.Hooks.parse(settings)
	s.HasBOM = strings.HasPrefix(settings, bom)
	for _, member := range root.Items {
		s.Keys = append(s.Keys, member.Name)
	}
	for _, h := range c.requiredHooks() {
		group, handler, _ := h.find(root)
		s.Installed = append(s.Installed, Installed{h.event, group, handler})
	}
	return nil
}

// Setting returns the values at a dotted path in a JSON file, which may have comments. A file that cannot be read has none.
func Setting(file, path string) []*document.Value {
	settings, _ := ReadSettings(file)
	root, err := document.JSON5(settings)
	if err != nil {
		return nil
	}
	return root.Find(path)
}

// SwitchedBy returns the first of the files that has a setting, if it gives that the literal value. Otherwise it returns "".
func SwitchedBy(path, value string, files ...string) string {
	for _, file := range files {
		settings := Setting(file, path)
		if len(settings) == 0 {
			continue
		}
		if settings[0].Kind == document.Literal && settings[0].Text == value {
			return file
		}
		break
	}
	return ""
}
