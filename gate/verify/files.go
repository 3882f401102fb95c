package verify

import (
	"slices"
	"strings"
)

// Find looks a path up in a list of changes, which is sorted as git's diff of two trees is.
func Find(files []File, path string) (File, bool) {
	i, ok := slices.BinarySearchFunc(files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return File{}, false
	}
	return files[i], true
}

// Paths returns the files' names.
func Paths(files []File) []string {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Path
	}
	return names
}

func pathsNotIn(files, others []File) []string {
	return slices.DeleteFunc(Paths(files), func(path string) bool {
		_, found := Find(others, path)
		return found
	})
}

// landsAs reports whether a file lands as a change leaves it, under its name or moved to another.
func landsAs(f File, landed []File) bool {
	same, changed := Find(landed, f.Path)
	if !changed || same.New == f.New {
		return changed
	}
	return isDeleted(same) && slices.ContainsFunc(landed, func(other File) bool { return isAdded(other) && other.New == f.New })
}

func isAdded(f File) bool   { return f.Old == "" }
func isDeleted(f File) bool { return f.New == "" }

func pathsWhere(files []File, test func(File) bool) []string {
	return Paths(slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !test(f) }))
}

// onPaths returns those of the files whose path is in one of the lists.
func onPaths(files []File, lists ...[]File) []File {
	var found []File
	for _, f := range files {
		if slices.ContainsFunc(lists, func(list []File) bool { _, ok := Find(list, f.Path); return ok }) {
			found = append(found, f)
		}
	}
	return found
}
