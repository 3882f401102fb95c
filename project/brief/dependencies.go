package brief

import (
	"slices"

	"rein/detect/dependencies"
	"rein/internal/git"
	"rein/internal/text"
)

// noteDependencies names what a manifest lists, and did not before.
func (b *Brief) noteDependencies(repo *git.Repo) error {
	versions := make([]git.Version, 2*len(b.Files))
	for i, f := range b.Files {
		if f.Folded == "" && dependencies.IsManifest(f.Path) {
			versions[2*i], versions[2*i+1] = f.Old, f.New
		}
	}
	names := make([][]string, len(versions))
	err := readBlobs(repo, versions, func(i int, content string) { names[i] = dependencies.In(b.Files[i/2].Path, content) })
	for i := range b.Files {
		f := &b.Files[i]
		added := slices.DeleteFunc(names[2*i+1], func(name string) bool { return slices.Contains(names[2*i], name) })
		if len(added) > 0 {
			why := "a new dependency: "
			if len(added) > 1 {
				why = "new dependencies: "
			}
			f.Reasons = append(f.Reasons, Reason{Kind: NewDependency, Text: why + text.Some(added, 4), Path: f.Path, adds: added[0]})
		}
	}
	return err
}
