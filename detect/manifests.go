package detect

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Manifests is what a project's folder says of itself and of what it uses.
type Manifests struct {
	Dir   string
	Names []string // under which others depend on it
	Text  string   // of all its manifests
}

// manifestFiles are the files in which a project names its dependencies, each with the start of the line that names the project.
var manifestFiles = [][2]string{
	{"package.json", `"name"`}, {"composer.json", `"name"`}, {"go.mod", "module"}, {"Cargo.toml", "name"}, {"pyproject.toml", "name"},
	{"pom.xml", ""}, {"build.gradle", ""}, {"build.gradle.kts", ""}, {"requirements.txt", ""}, {"tsconfig.json", ""}, {"deno.json", ""},
	{"Gemfile", ""}, {"mix.exs", ""}, {"Package.swift", ""}, {"CMakeLists.txt", ""}, {"Makefile", ""}, {"justfile", ""},
}

// ReadManifests takes a function that returns nothing for a file that is missing.
func ReadManifests(dir string, read func(file string) ([]byte, error)) (Manifests, error) {
	// Gradle and Maven go by the folder's name.
	m := Manifests{Dir: dir}
	for _, manifest := range manifestFiles {
		data, err := read(path.Join(dir, manifest[0]))
		if err != nil {
			return m, err
		}
		m.Text += string(data) + "\n"
		if _, rest, found := strings.Cut(string(data), manifest[1]); found && manifest[1] != "" {
			m.Names = append(m.Names, namesIn(rest)[:min(1, len(namesIn(rest)))]...)
		} else if len(data) > 0 && (manifest[0] == "pom.xml" || strings.HasPrefix(manifest[0], "build.gradle")) {
			m.Names = append(m.Names, path.Base(dir))
		}
	}
	return m, nil
}

// Use reports whether these manifests name another project, or a path into its folder.
func (m Manifests) Use(other Manifests) bool {
	way, _ := filepath.Rel(m.Dir, other.Dir)
	return slices.ContainsFunc(namesIn(m.Text), func(name string) bool {
		isOwnName := slices.Contains(m.Names, name)
		return strings.HasPrefix(path.Clean(name)+"/", way+"/") || (slices.Contains(other.Names, name) && !isOwnName)
	})
}

func namesIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"':=<>,()[]{};~^`, r) })
}
