package githooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"rein/internal/disk"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/jsonc"
	"go.yaml.in/yaml/v3"

	"rein/internal/config"
)

// lefthook's config is edited as text, so that it can be restored byte for byte,
// and parsed to prove that the edit means what it should.

const (
	mainConfig  = "lefthook"
	localConfig = "lefthook-local"

	newLocalName   = localConfig + ".yml"
	yamlRC         = "rc: '" + rcWord + "' " + mark + "\n"
	newLocalConfig = yamlRC + "# Put other settings below. " + mark + "\n"
	tomlRC         = "rc = '" + rcWord + "' " + mark + "\n"
	// displaced comments out the user's own rc, which rein's rc file sources.
	displaced = "# sourced through rein: "
	bom       = "\uFEFF"
)

// lefthookConfigs lists the names of one kind of config, in lefthook's order of preference.
func lefthookConfigs(kind string) (names []string) {
	for _, ext := range []string{".yml", ".yaml", ".json", ".jsonc", ".toml"} {
		names = append(names, kind+ext, "."+kind+ext, ".config/"+kind+ext)
	}
	return names
}

func findLefthookConfig(dir, kind string) string {
	for _, name := range lefthookConfigs(kind) {
		if file := filepath.Join(dir, name); dir != "" && disk.Exists(file) {
			return file
		}
	}
	return ""
}

// readRC returns the user's own rc setting in a config file.
func readRC(file string) (string, error) {
	rc, err := parseRC(filepath.Ext(file), withoutRC(contents(file)))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", file, err)
	}
	return rc, nil
}

func parseRC(ext, text string) (string, error) {
	var settings struct {
		RC string `json:"rc" toml:"rc" yaml:"rc"`
	}
	var err error
	switch ext {
	case ".toml":
		if past := config.CheckTOML("", text); past != nil {
			return "", errors.New(past.Message)
		}
		_, err = toml.Decode(text, &settings)
	case ".json", ".jsonc":
		err = json.Unmarshal(jsonc.ToJSON([]byte(strings.TrimPrefix(text, bom))), &settings)
	default:
		if past := config.CheckYAML("", text); past != nil {
			return "", errors.New(past.Message)
		}
		err = yaml.Unmarshal([]byte(text), &settings)
	}
	return settings.RC, err
}

func jsonRC() string { return `"rc": ` + strconv.Quote(rcWord) }

// withRC makes rein's file the config's rc.
func withRC(ext, config string) (string, error) {
	rest, hasBOM := strings.CutPrefix(withoutRC(config), bom)
	own := regexp.MustCompile(`(?m)^["']?rc["']?[ \t]*[:=]`)
	switch ext {
	case ".toml":
		rest = tomlRC + own.ReplaceAllString(rest, displaced+"$0")
	case ".json", ".jsonc":
		// Of two keys with one name, the last counts.
		end := max(strings.LastIndex(rest, "}"), 0)
		member := "," + jsonRC()
		if _, err := parseRC(ext, rest[:end]+member+rest[end:]); err != nil {
			member = " " + jsonRC()
		}
		rest = rest[:end] + member + rest[end:]
	default:
		rest = own.ReplaceAllString(rest, displaced+"$0")
		start := len(regexp.MustCompile(`^([ \t]*(#.*)?\r?\n)*---[ \t]*\r?\n`).FindString(rest))
		rest = rest[:start] + yamlRC + rest[start:]
	}
	if hasBOM {
		rest = bom + rest
	}
	if rc, err := parseRC(ext, rest); err != nil || rc != rcWord || withoutRC(rest) != withoutRC(config) {
		return "", errors.New("write its top-level keys unindented, and any rc on one line, then run: rein init")
	}
	return rest, nil
}

func withoutRC(config string) string {
	rest, hasBOM := strings.CutPrefix(config, bom)
	rest = strings.NewReplacer(displaced, "", ","+jsonRC(), "", " "+jsonRC(), "").Replace(without(rest, newLocalConfig+tomlRC))
	if hasBOM {
		return bom + rest
	}
	return rest
}

// register puts rein in a work tree's local config, and returns that file if it changed.
func register(dir string) (string, error) {
	file := findLefthookConfig(dir, localConfig)
	if file == "" && findLefthookConfig(dir, mainConfig) == "" {
		return "", nil
	}
	config := newLocalConfig
	if file == "" {
		file = filepath.Join(dir, newLocalName)
	} else if rc, _ := parseRC(filepath.Ext(file), contents(file)); rc == rcWord {
		return "", nil
	} else {
		var err error
		if config, err = withRC(filepath.Ext(file), contents(file)); err != nil {
			return "", fmt.Errorf("cannot add rein to %s; %w", file, err)
		}
	}
	_, err := rewrite(file, func(string) string { return config })
	return file, err
}

func unregister(dir string) (edited string, err error) {
	for _, name := range lefthookConfigs(localConfig) {
		file, changed := filepath.Join(dir, name), true
		switch {
		case !disk.Exists(file):
			continue
		case contents(file) == newLocalConfig:
			err = os.Remove(file)
		default:
			changed, err = rewrite(file, withoutRC)
		}
		if err != nil {
			return "", err
		}
		if changed {
			edited = file
		}
	}
	return edited, nil
}
