package detect

import (
	"path"
	"slices"
	"strings"

	"rein/internal/disk"
)

type cargoManifest struct {
	Workspace *struct{ Members, Exclude []string }
}

func findRust(t *tree, dir string, marked []string) finding {
	f := finding{covered: marked}
	workspaces := map[string]cargoManifest{}
	for _, crate := range marked {
		above, member := cargoWorkspace(crate, workspaces)
		listed := member && selects(workspaces[above].Workspace.Members, relative(above, crate))
		// Fuzz targets need a nightly compiler, and crates below tests/ are fixtures.
		if listed || passes(dir, crate, func(name string) bool { return isAside(name) || name == "fuzz" || name == "tests" }) {
			continue
		}
		source := path.Join(crate, "Cargo.toml")
		manifest, _ := decodeTOML[cargoManifest](t, source)
		flags := ""
		if manifest.Workspace != nil {
			workspaces[crate], flags = manifest, " --workspace"
		} else if member {
			continue // cargo builds it as a member's dependency, or not at all
		}
		if t.nearest(crate, "Cargo.lock") != "" && (crate == dir || t.first(crate, "Cargo.lock") != "") {
			flags += " --locked"
		}
		f.add(Lint, crate, "cargo clippy"+flags+" --all-targets", source)
		f.add(Typecheck, crate, "cargo check"+flags+" --all-targets", source)
		f.add(Build, crate, "cargo build"+flags, source)
		f.addTest(crate, "cargo test"+flags, source, slices.ContainsFunc(t.under(crate), func(file string) bool {
			return strings.HasSuffix(file, ".rs") && (manifest.Workspace != nil || owns(crate, file, marked)) && t.hasRustTest(file)
		}))
	}
	return f
}

// cargoWorkspace returns the workspace above a crate, unless that excludes it.
func cargoWorkspace(crate string, workspaces map[string]cargoManifest) (dir string, ok bool) {
	for dir = crate; dir != "."; {
		dir = folder(dir)
		if w := workspaces[dir].Workspace; w != nil {
			return dir, !slices.ContainsFunc(w.Exclude, func(e string) bool { return disk.Holds(path.Join(dir, e), crate) })
		}
	}
	return "", false
}

func (t *tree) hasRustTest(file string) bool {
	data, _ := t.Read(file)
	return containsAny(string(data), "#[test", "test]", "::test(", "#[cfg(test)]", "/// ```", "//! ```")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
