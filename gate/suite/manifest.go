package suite

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rein/internal/config"
	"rein/internal/text"
)

// checkKeys are patterns for the keys of each manifest that configure checks, with a slash between a table and its key.
var checkKeys = map[string][]string{
	"package.json":   {"scripts", "jest", "vitest", "eslintConfig"},
	"pyproject.toml": {"tool/pytest*", "tool/ruff*", "tool/mypy*", "tool/pyright*", "tool/coverage*"},
	"Cargo.toml":     {"lints", "workspace/lints"},
}

// testKeys are those that decide which tests run, and how.
var testKeys = map[string][]string{
	"package.json":   {"scripts", "jest", "vitest", "mocha", "ava", "tap", "config"},
	"composer.json":  {"scripts", "autoload-dev"},
	"pyproject.toml": {"tool/pytest*", "tool/tox", "tool/hatch", "tool/poe", "tool/pdm"},
	"Cargo.toml":     {"lib", "test", "bin", "features", "profile", "package/autotests", "workspace/*members", "workspace/exclude"},
}

// IsManifest reports a file of which only a part configures checks.
func IsManifest(file string) bool { return checkKeys[path.Base(file)] != nil }

// CheckSettings returns the part of a manifest that configures checks.
func CheckSettings(file string, data []byte) string {
	return settingsIn(file, data, checkKeys[path.Base(file)])
}

// ChangesHowTestsRun reports whether an edit of a file that supports tests can be one to them.
func ChangesHowTestsRun(file, before, after string) bool {
	if path.Base(file) == "go.mod" {
		return before == "" // a new module takes its folder out of ./...
	}
	keys := testKeys[path.Base(file)]
	return keys == nil || settingsIn(file, []byte(before), keys) != settingsIn(file, []byte(after), keys)
}

// settingsIn returns some keys of a manifest, the same however it is laid out. The rest,
// such as its dependencies, is ordinary work. A manifest that rein cannot parse is
// returned whole, since its own tool may read more of it.
func settingsIn(file string, data []byte, keys []string) string {
	source := text.Decode(data)
	manifest, ok := parseManifest(file, source)
	if !ok {
		return source
	}
	kept := map[string]any{}
	keep := func(key string, value any) {
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, key)
			return matched
		}
		if slices.ContainsFunc(keys, matches) {
			kept[key] = value
		}
	}
	for name, value := range manifest {
		keep(name, value)
		table, _ := value.(map[string]any)
		for key, inner := range table {
			keep(name+"/"+key, inner)
		}
	}
	canonical, err := json.Marshal(kept)
	if err != nil { // TOML has numbers that JSON lacks
		return source
	}
	return string(canonical)
}

// parseManifest fills a map, since a struct's field would also take a key in another letter case.
func parseManifest(file, source string) (manifest map[string]any, ok bool) {
	switch {
	case strings.TrimSpace(source) == "":
		return nil, true
	case path.Ext(file) == ".json":
		ok = json.Unmarshal([]byte(source), &manifest) == nil
	case config.CheckTOML(file, source) == nil:
		ok = toml.Unmarshal([]byte(source), &manifest) == nil
	}
	return manifest, ok
}
