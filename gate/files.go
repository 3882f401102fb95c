package gate

import (
	"maps"
	"slices"
	"strings"

	"rein/internal/git"
)

// A list of changes is sorted by path, as git's diff of two trees is.

func byPath(a, b git.Change) int { return strings.Compare(a.Path, b.Path) }

func find(files []git.Change, path string) (git.Change, bool) {
	i, ok := slices.BinarySearchFunc(files, git.Change{Path: path}, byPath)
	if !ok {
		return git.Change{}, false
	}
	return files[i], true
}

func paths(files []git.Change) []string {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Path
	}
	return names
}

func samePaths(a, b []git.Change) bool {
	return slices.EqualFunc(a, b, func(x, y git.Change) bool { return x.Path == y.Path })
}

// within reports whether whole leaves every file of part as part does.
func within(part, whole []git.Change) bool {
	return len(part) > 0 && !slices.ContainsFunc(part, func(p git.Change) bool {
		w, ok := find(whole, p.Path)
		return !ok || w.New != p.New
	})
}

// compose returns the net effect of one change followed by another.
func compose(first, second []git.Change) []git.Change {
	net := make(map[string]git.Change, len(first)+len(second))
	for _, f := range slices.Concat(first, second) {
		if earlier, ok := net[f.Path]; ok {
			f.Old = earlier.Old
		}
		if net[f.Path] = f; f.Old == f.New {
			delete(net, f.Path)
		}
	}
	return slices.SortedFunc(maps.Values(net), byPath)
}

// differing lists the paths that two changes do not treat alike.
func differing(a, b []git.Change) []string {
	var names []string
	for _, f := range slices.Concat(a, b) {
		x, _ := find(a, f.Path)
		if y, _ := find(b, f.Path); x != y {
			names = append(names, f.Path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
