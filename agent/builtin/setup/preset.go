package setup

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/config"
	"rein/internal/state"
	"rein/internal/text"
	"rein/project/identity"
)

// Minimal is the built-in preset.
const Minimal = "minimal"

//go:embed minimal.toml
var minimal string

// A Preset is a system prompt and the tools that go with it.
type Preset struct {
	Name         string     `toml:"-" json:"name"`
	File         string     `toml:"-" json:"file,omitempty"`
	Description  string     `toml:"description" json:"description"`
	System       string     `toml:"system" json:"system"`
	Tools        []ToolName `toml:"tools" json:"tools"`
	Instructions bool       `toml:"instructions" json:"instructions"`
	Compact      bool       `toml:"compact" json:"compact"`
}

// A ToolName is one of the agent's tools.
type ToolName string

// The tools.
const (
	Bash   ToolName = "bash"
	Editor ToolName = "str_replace_editor"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *ToolName) UnmarshalText(text []byte) error { return config.OneOf(n, text, Bash, Editor) }

func presetDir() (string, error) {
	dir, err := identity.Dir()
	return filepath.Join(dir, "presets"), err
}

func presetFile(name string) (string, error) {
	if name == "" || name[0] == '.' || strings.ContainsAny(name, "/\x00") {
		return "", Error(fmt.Sprintf("%q is not a preset's name; see: rein agent preset list", name))
	}
	dir, err := presetDir()
	return filepath.Join(dir, name+".toml"), err
}

func presetText(name string) (file string, data []byte, err error) {
	if name == Minimal {
		return "", []byte(minimal), nil
	}
	if file, err = presetFile(name); err == nil {
		data, err = config.ReadFile(file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = Error(fmt.Sprintf("there is no preset %q; see: rein agent preset list", name))
	}
	return file, data, err
}

// LoadPreset returns a preset. What a user's own leaves out is as in the minimal one.
func LoadPreset(name string) (Preset, error) {
	file, data, err := presetText(name)
	p := Preset{Name: name, File: file}
	if err == nil {
		err = config.Decode(Minimal, []byte(minimal), &p)
	}
	if err == nil && name != Minimal {
		p.Description = ""
		err = config.Decode(file, data, &p)
	}
	p.System = text.Decode([]byte(p.System))
	slices.Sort(p.Tools)
	p.Tools = slices.Compact(p.Tools)
	return p, err
}

// Presets returns the built-in preset and the user's own.
func Presets() ([]Preset, error) {
	dir, err := presetDir()
	if err != nil {
		return nil, err
	}
	names := []string{Minimal}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), ".toml"); ok && name != Minimal && e.Name()[0] != '.' {
			names = append(names, name)
		}
	}
	all := make([]Preset, len(names))
	for i, name := range names {
		if all[i], err = LoadPreset(name); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// CopyPreset makes a new preset for the user to edit, and returns its file.
func CopyPreset(from, to string) (string, error) {
	_, data, err := presetText(from)
	if err != nil {
		return "", err
	}
	file, err := presetFile(to)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(file); err == nil || to == Minimal {
		return "", Error(fmt.Sprintf("the preset %q exists already", to))
	}
	return file, state.Write(file, data, 0o600)
}
