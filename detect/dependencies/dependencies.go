// Package dependencies reads the names of the packages that a manifest asks for. It is for pointing a
// reviewer to new ones: what it cannot read has none.
package dependencies

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"rein/internal/text"

	"github.com/BurntSushi/toml"
)

// A manifest is some file names, and how to read them: by a function, or by a pattern whose first group is the name.
type manifest struct {
	names   string
	read    func(content string) []string
	pattern string
}

var manifests = []manifest{
	{names: "package.json composer.json", read: inJSON},
	{names: "cargo.toml pyproject.toml", read: inTOML},
	{names: "go.mod", pattern: `(?m)^\s*(?:require\s+|.*=>\s*)?([\w.~-]+\.[\w./~-]+)\s+v\S+[ \t]*(?:$|// ?(?:[^i ]|i[^n]))`},
	{names: "requirements*.txt requirements*.in", pattern: `(?m)^\s*([A-Za-z0-9][\w.-]*)`},
	{names: "gemfile *.gemspec", pattern: `(?m)^\s*(?:gem|\w+\.add_\w*dependency)[\s(]+["']([^"']+)`},
	{names: "pom.xml", pattern: `(?s)<(?:dependency|plugin)>.*?<artifactId>\s*([^<\s]+)`},
	{names: "*.gradle *.gradle.kts *.versions.toml", pattern: `["']([\w-]+(?:\.[\w-]+)*:[A-Za-z][\w.-]*)[:"']`},
	{names: "*.csproj *.fsproj directory.packages.props", pattern: `<Package(?:Reference|Version)\s[^>]*Include="([^"]+)`},
	{names: "mix.exs", pattern: `\{:(\w+),\s*(?:"|git|path)`},
	{names: "package.swift", pattern: `\.package\([^)]*url:\s*"([^"]+)`},
	{names: "module.bazel", pattern: `bazel_dep\(\s*name\s*=\s*"([^"]+)`},
}

func manifestOf(file string) *manifest {
	name := strings.ToLower(path.Base(file))
	for i, m := range manifests {
		if text.Matches(m.names, name) {
			return &manifests[i]
		}
	}
	return nil
}

// IsManifest goes by a file's name.
func IsManifest(file string) bool { return manifestOf(file) != nil }

// In returns the sorted names in a manifest. It leaves out those that Go marks as indirect.
func In(file, content string) (names []string) {
	switch m := manifestOf(file); {
	case m == nil:
	case m.read != nil:
		names = m.read(content)
	default:
		for _, match := range regexp.MustCompile(m.pattern).FindAllStringSubmatch(content, -1) {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func inJSON(content string) (names []string) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(content), &fields)
	for key, value := range fields {
		var packages map[string]json.RawMessage
		isList := strings.HasSuffix(strings.ToLower(key), "dependencies") || strings.HasPrefix(key, "require")
		if isList && json.Unmarshal(value, &packages) == nil {
			names = slices.AppendSeq(names, maps.Keys(packages))
		}
	}
	return names
}

// inTOML takes the keys of a table of dependencies, as Cargo and Poetry write them, and the items of a list, as Python does.
func inTOML(content string) (names []string) {
	var top map[string]toml.Primitive
	meta, err := toml.Decode(content, &top)
	if err != nil {
		return nil
	}
	var walk func(table map[string]toml.Primitive, areDependencies bool)
	walk = func(table map[string]toml.Primitive, areDependencies bool) {
		for key, value := range table {
			isSection := strings.HasSuffix(key, "dependencies") || slices.Contains([]string{"dependency-groups", "requires"}, key)
			var list []string
			var inner map[string]toml.Primitive
			switch {
			case (isSection || areDependencies) && meta.PrimitiveDecode(value, &list) == nil:
				for _, requirement := range list {
					names = append(names, requirement[:strings.IndexAny(requirement+" ", " <>=!~[;@(")])
				}
			case areDependencies:
				names = append(names, key)
			case meta.PrimitiveDecode(value, &inner) == nil:
				walk(inner, isSection)
			}
		}
	}
	walk(top, false)
	return names
}
