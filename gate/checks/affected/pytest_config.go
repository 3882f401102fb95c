package affected

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/BurntSushi/toml"

	"rein/internal/config"
)

// A pytestConfig is what one of pytest's files says about the tests to collect.
type pytestConfig struct {
	PythonFiles tomlWords `toml:"python_files"`
	Addopts     tomlWords
	Testpaths   tomlWords
	INIOptions  *pytestConfig `toml:"ini_options"`
}

// parsePytestConfig returns nil for a pyproject.toml that does not configure pytest.
func parsePytestConfig(file, source string) (*pytestConfig, error) {
	if path.Ext(file) != ".toml" {
		return &pytestConfig{
			PythonFiles: iniWords(source, "python_files"), Addopts: iniWords(source, "addopts"), Testpaths: iniWords(source, "testpaths"),
		}, nil
	}
	var tables struct {
		Pytest pytestConfig
		Tool   struct{ Pytest *pytestConfig }
	}
	if config.CheckTOML(file, source) != nil || toml.Unmarshal([]byte(source), &tables) != nil {
		return nil, doubtf("%s cannot be read", file)
	}
	if path.Base(file) != "pyproject.toml" {
		return &tables.Pytest, nil
	}
	if own := tables.Tool.Pytest; own != nil {
		return cmp.Or(own.INIOptions, own), nil
	}
	return nil, nil
}

// tomlWords are the words of a string, or of each string in an array.
type tomlWords []string

func (w *tomlWords) UnmarshalTOML(value any) error {
	items, isArray := value.([]any)
	if !isArray {
		items = []any{value}
	}
	for _, item := range items {
		*w = append(*w, settingWords(fmt.Sprint(item))...)
	}
	return nil
}

// iniWords returns the words of a value, which may continue on indented lines.
func iniWords(source, key string) (words []string) {
	inside := false
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "#")
		if inside {
			if strings.TrimSpace(line) != "" && line[0] != ' ' && line[0] != '\t' {
				break
			}
			words = append(words, settingWords(line)...)
			continue
		}
		name, value, ok := strings.Cut(line, "=")
		if !ok {
			name, value, _ = strings.Cut(line, ":")
		}
		if strings.TrimSpace(name) == key {
			inside, words = true, settingWords(value)
		}
	}
	return words
}
