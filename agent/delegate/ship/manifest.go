package ship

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

// checkSettings returns the part of a manifest that configures checks, the same however it
// is laid out. The rest, such as its dependencies, is ordinary work. A manifest that rein
// cannot parse is returned whole, since its own tool may read more of it.
func checkSettings(file string, data []byte) string {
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
		if slices.ContainsFunc(checkKeys[path.Base(file)], matches) {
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
