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
	root, _ := document.JSON(settings)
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

// Switch reads a top-level setting from a JSON file. In a file that cannot be read, none is set.
func Switch(file, name string) (isTrue, isSet bool) {
	settings, _ := ReadSettings(file)
	root, _ := document.JSON(settings)
	setting := root.Member(name)
	return setting != nil && setting.Kind == document.Literal && setting.Text == "true", setting != nil
}
