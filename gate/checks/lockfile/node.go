package lockfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// Each manager notes what it has installed in one of these.
const (
	npmRecord         = "node_modules/.package-lock.json"
	pnpmRecord        = "node_modules/.pnpm/lock.yaml"
	classicYarnRecord = "node_modules/.yarn-integrity"
	yarnRecord        = "node_modules/.yarn-state.yml"
	packageMap        = ".pnp.cjs"
)

func compareNpm(dir, from, lock string) []string {
	return compareNode(dir, from, npmPackages(read(dir, npmRecord)), npmPackages(lock))
}

func comparePnpm(dir, from, lock string) []string {
	return compareNode(dir, from, pnpmPackages(read(dir, pnpmRecord)), pnpmPackages(lock))
}

func compareClassicYarn(dir, from, lock string) []string {
	var record struct{ LockfileEntries map[string]string }
	if json.Unmarshal([]byte(read(dir, classicYarnRecord)), &record) != nil {
		return nil
	}
	present := versions{}
	for pattern, address := range record.LockfileEntries {
		addArchive(present, pattern, address)
	}
	return compareNode(dir, from, present, classicYarnPackages(lock))
}

func compareYarn(dir, from, lock string) []string {
	return compareNode(dir, from, yarnPackages(read(dir, yarnRecord)), yarnPackages(lock))
}

// comparePackageMap reads Plug'n'Play's list, in which each name is followed by its versions, indented further.
func comparePackageMap(dir, _, lock string) []string {
	present, name := versions{}, ""
	for line := range strings.SplitSeq(read(dir, packageMap), "\n") {
		if rest, ok := strings.CutPrefix(line, `    ["`); ok {
			name, _, _ = strings.Cut(rest, `"`)
		} else if rest, ok := strings.CutPrefix(line, `      ["`); ok {
			source, _, _ := strings.Cut(rest, `"`)
			addLocator(present, name+"@"+source)
		}
	}
	return present.unlike(yarnPackages(lock))
}

// compareNode does not expect all that is locked, since much of that is for other platforms or other members of a workspace.
func compareNode(dir, from string, present, locked versions) []string {
	differences := present.unlike(locked)
	for _, name := range missingModules(dir, from) {
		if len(locked[name]) > 0 {
			differences = append(differences, absent(name))
		}
	}
	return differences
}

// missingModules lists the packages that the nearest package.json needs, and that Node would not find.
func missingModules(top, dir string) []string {
	for dir != top && !disk.Exists(filepath.Join(dir, "package.json")) {
		dir = filepath.Dir(dir)
	}
	var manifest struct {
		Dependencies, DevDependencies, OptionalDependencies map[string]string
	}
	if json.Unmarshal([]byte(read(dir, "package.json")), &manifest) != nil {
		return nil
	}
	missing := func(wanted map[string]string) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(name string) bool {
			return manifest.OptionalDependencies[name] != "" || hasModule(top, dir, name)
		})
	}
	// Where none of those for development is there, they were left out on purpose.
	if forDevelopment := missing(manifest.DevDependencies); len(forDevelopment) < len(manifest.DevDependencies) {
		return append(missing(manifest.Dependencies), forDevelopment...)
	}
	return missing(manifest.Dependencies)
}

func hasModule(top, dir, name string) bool {
	return disk.Exists(filepath.Join(dir, "node_modules", name)) || (dir != top && hasModule(top, filepath.Dir(dir), name))
}

// npmPackages leaves out links, which are the project's own, and the builds for one platform, which people add by hand.
func npmPackages(text string) versions {
	var file struct {
		Packages map[string]struct {
			Name, Version  string
			Link, InBundle bool
			OS, CPU        json.RawMessage
		}
	}
	if json.Unmarshal([]byte(text), &file) != nil || file.Packages == nil {
		return nil
	}
	found := versions{}
	for place, p := range file.Packages {
		at := strings.LastIndex(place, "node_modules/")
		isOutside := strings.HasPrefix(place, "../")
		if at >= 0 && !isOutside && !p.Link && !p.InBundle && p.OS == nil && p.CPU == nil {
			found.add(cmp.Or(p.Name, place[at+len("node_modules/"):]), p.Version)
		}
	}
	return found
}

// pnpmPackages reads the keys under "packages", such as '@a/b@1.0.0' or, before pnpm 9, /b@1.0.0(c@2.0.0).
func pnpmPackages(text string) versions {
	found, inside := versions{}, false
	for line := range strings.SplitSeq(text, "\n") {
		key, isNested := strings.CutPrefix(line, "  ")
		if line != "" && !isNested && line[0] != '#' {
			inside = line == "packages:"
		}
		if inside && isNested && !strings.HasPrefix(key, " ") {
			key, _, _ = strings.Cut(strings.Trim(key, `/'":{} `), "(")
			found.add(splitName(key))
		}
	}
	return found.orNil()
}

// classicYarnPackages reads entries that start with a line of patterns, such as `b@^1.0.0, "b@>=1":`.
func classicYarnPackages(text string) versions {
	found, patterns := versions{}, ""
	for line := range strings.SplitSeq(text, "\n") {
		if address, ok := strings.CutPrefix(line, "  resolved "); ok {
			for pattern := range strings.SplitSeq(patterns, ", ") {
				addArchive(found, pattern, address)
			}
		} else if line != "" && line[0] != ' ' && line[0] != '#' {
			patterns = line
		}
	}
	return found.orNil()
}

// yarnPackages reads the locators that are a record's keys, or a lock file's resolutions.
func yarnPackages(text string) versions {
	found, isLock := versions{}, strings.Contains(text, "\n  resolution: ")
	for line := range strings.SplitSeq(text, "\n") {
		if locator, ok := strings.CutPrefix(line, "  resolution: "); ok {
			addLocator(found, locator)
		} else if !isLock && strings.HasPrefix(line, `"`) {
			addLocator(found, strings.TrimSuffix(line, ":"))
		}
	}
	return found.orNil()
}

// addArchive takes the version from the name of an archive, whose registry may differ between machines.
func addArchive(v versions, pattern, address string) {
	name, _ := splitName(strings.Trim(pattern, `"`))
	if archive, _, ok := strings.Cut(address, ".tgz"); ok {
		v.add(name, strings.TrimPrefix(path.Base(archive), path.Base(name)+"-"))
	}
}

// addLocator adds a package from the registry, such as "b@npm:1.0.0" or "b@virtual:1f#npm:1.0.0".
func addLocator(v versions, locator string) {
	name, source := splitName(strings.Trim(locator, `"`))
	if strings.HasPrefix(source, "virtual:") {
		_, source, _ = strings.Cut(source, "#")
	}
	if version, ok := strings.CutPrefix(source, "npm:"); ok {
		version, _, _ = strings.Cut(version, "::")
		v.add(name, version)
	}
}

// splitName cuts at the @ that follows a package's name, which may start with one.
func splitName(text string) (name, rest string) {
	if text == "" {
		return "", ""
	}
	name, rest, _ = strings.Cut(text[1:], "@")
	return text[:1] + name, rest
}
