package gate

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"rein/detect"
	"rein/gate/policy"
	"rein/gate/suite"
	"rein/gate/verify"
)

// ChangedIn returns whether the change between two trees can reach a subproject: through its
// own files, through files that the subprojects share, or through another that it depends on.
func (g *Gate) ChangedIn(c Checks, from, to ID) (func(Folder) bool, error) {
	if len(c.Subprojects) == 0 && len(c.Skip) == 0 {
		return func(Folder) bool { return from != to }, nil
	}
	files, err := g.unskipped(c, from, to)
	if err != nil {
		return nil, err
	}
	present, err := g.presentSubprojects(c, from, to)
	if err != nil {
		return nil, err
	}
	changed := map[Folder]bool{".": len(files) > 0}
	touchesShared := slices.ContainsFunc(files, func(file string) bool { return isShared(c, file) })
	for _, f := range present {
		changed[f] = touchesShared || slices.ContainsFunc(files, f.Holds)
	}
	err = g.addDependents(c, to, present, changed)
	return func(f Folder) bool { return changed[f] }, err
}

// presentSubprojects leaves out those that are gone, which have nothing left to check.
func (g *Gate) presentSubprojects(c Checks, from, to ID) (present []Folder, err error) {
	for _, f := range c.Subprojects {
		if f == "." {
			continue
		}
		ids, err := g.repo.ResolveAll(from+":"+ID(f), to+":"+ID(f))
		if err != nil {
			return nil, err
		}
		if ids[1] != "" {
			present = append(present, f)
		} else if ids[0] == "" {
			// Only the change that takes it off the list gets past a missing folder.
			if own, err := g.RulesAt(to); own == nil || err != nil || slices.Contains(own.Checks.Subprojects, f) {
				return nil, cmp.Or(err, c.NoSuchFolder(f))
			}
		}
	}
	return present, nil
}

// isShared reports a file that any subproject may use: one at the top or outside them all, unless it is prose or rein's own.
func isShared(c Checks, file string) bool {
	isOwned := slices.ContainsFunc(c.Subprojects, func(f Folder) bool { return f.Holds(file) && (f != "." || strings.Contains(file, "/")) })
	isProse := slices.Contains([]string{".md", ".rst", ".adoc"}, strings.ToLower(path.Ext(file)))
	return !isOwned && !isProse && !policy.InDir(file)
}

// addDependents marks each subproject whose manifests or commands name one that has changed.
func (g *Gate) addDependents(c Checks, tree ID, present []Folder, changed map[Folder]bool) error {
	queue := slices.DeleteFunc(slices.Clone(present), func(f Folder) bool { return !changed[f] })
	if len(queue) == 0 || len(queue) == len(present) {
		return nil
	}
	described := map[Folder]detect.Manifests{}
	for _, f := range present {
		manifests, err := detect.ReadManifests(string(f), func(file string) ([]byte, error) {
			o, err := g.repo.Read(string(tree) + ":" + file)
			return o.Data, err
		})
		if err != nil {
			return err
		}
		for _, need := range c.Needs(detect.Slots(), func(other Folder) bool { return other == f }) {
			manifests.Text += "\n" + need.Command + "\n"
		}
		described[f] = manifests
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, f := range present {
			if !changed[f] && described[f].Use(described[queue[0]]) {
				changed[f], queue = true, append(queue, f)
			}
		}
	}
	return nil
}

// unskipped returns the changed files that call for a run. A test and what it expects always do.
func (g *Gate) unskipped(c Checks, from, to ID) ([]string, error) {
	changes, err := g.history.Diff(from, to)
	return slices.DeleteFunc(verify.Paths(changes), func(file string) bool {
		return c.Skip.Match(file) && !policy.InDir(file) && suite.RoleOf(file) != suite.Test
	}), err
}

// maxAlike bounds the commits through which evidence is looked for.
const maxAlike = 50

// Alike returns a tree, and then those of the commits before it that differ from it only in the paths of checks.skip.
// Evidence on any of them counts for it.
func (g *Gate) Alike(c Checks, tree, commit ID) ([]ID, error) {
	trees := []ID{tree}
	if len(c.Skip) == 0 {
		return trees, nil
	}
	commit, err := g.repo.Resolve(string(cmp.Or(commit, "HEAD")))
	if err != nil || commit == "" {
		return trees, err
	}
	line, err := g.repo.FirstParents(commit, "", maxAlike)
	for _, earlier := range line {
		if files, err := g.unskipped(c, earlier.Tree, tree); err != nil || len(files) > 0 {
			return trees, err
		}
		trees = slices.Compact(append(trees, earlier.Tree))
	}
	return trees, err
}

// Following returns the checks as they apply to a tree. Where one of the subprojects is
// gone, it may have been moved, so those that the tree's own policy adds count too.
func (g *Gate) Following(c Checks, tree ID) (Checks, error) {
	for _, f := range c.Subprojects {
		if id, err := g.repo.Resolve(string(tree) + ":" + string(f)); err != nil {
			return c, err
		} else if id != "" || f == "." {
			continue
		}
		own, err := g.RulesAt(tree)
		if own == nil || err != nil {
			return c, err
		}
		in := map[string]Commands{}
		maps.Copy(in, c.In)
		for _, added := range own.Checks.Subprojects {
			if !slices.Contains(c.Subprojects, added) {
				c.Subprojects, in[string(added)] = append(slices.Clip(c.Subprojects), added), own.Checks.Of(added)
			}
		}
		c.In = in
		break
	}
	return c, nil
}
