package git

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxPathSize is the longest path that Edited accepts, in bytes.
const maxPathSize = 4096

// Edited returns the tree with each path set to its version, whose blob need not
// exist. The empty version removes a file, and leaves a folder of that name alone.
// The new tree can be read until the Repo is closed.
func (r *Repo) Edited(tree ID, files map[string]Version) (ID, error) {
	if !r.isID(tree) {
		return "", fmt.Errorf("%q is not the id of a tree", tree)
	}
	for path, v := range files {
		if len(path) > maxPathSize || !isPlainPath(path) {
			return "", fmt.Errorf("%.200q is not a path that a tree can hold", path)
		}
		if v != "" && !r.isVersion(v) {
			return "", fmt.Errorf("%.200q is not a version of a file", v)
		}
	}
	return r.editFolder(tree, files)
}

func isPlainPath(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." || name == ".." {
			return false
		}
	}
	return !strings.Contains(path, "\x00")
}

func (r *Repo) isVersion(v Version) bool {
	return r.isID(v.ID()) && (isRegular(v) || v.Mode() == "120000" || v.Mode() == "160000")
}

// isRegular is false for an absent file, a symbolic link and a submodule.
func isRegular(v Version) bool { return v.Mode() == "100644" || v.Mode() == "100755" }

// editFolder reads and writes only the folders on the way to the files.
func (r *Repo) editFolder(tree ID, files map[string]Version) (ID, error) {
	before, err := r.listTree(tree)
	if err != nil {
		return "", err
	}
	entries := maps.Clone(before)
	folders := map[string]map[string]Version{}
	for path, v := range files {
		name, rest, nested := strings.Cut(path, "/")
		switch {
		case nested && folders[name] == nil:
			folders[name] = map[string]Version{rest: v}
		case nested:
			folders[name][rest] = v
		case v != "":
			entries[name] = TreeEntry{v.Mode(), name, v.ID()}
		case !entries[name].IsTree():
			delete(entries, name)
		}
	}
	for name, inside := range folders {
		old, folder := entries[name], r.EmptyTree
		if old.IsTree() {
			folder = old.ID
		}
		if folder, err = r.editFolder(folder, inside); err != nil {
			return "", err
		}
		switch {
		case folder != r.EmptyTree && files[name] != "":
			return "", fmt.Errorf("%q cannot be both a file and a folder", name)
		case folder != r.EmptyTree:
			entries[name] = TreeEntry{"40000", name, folder}
		case old.IsTree():
			delete(entries, name)
		}
	}
	if maps.Equal(entries, before) {
		return tree, nil
	}
	return r.storeTree(slices.Collect(maps.Values(entries)))
}

func (r *Repo) storeTree(entries []TreeEntry) (ID, error) {
	slices.SortFunc(entries, func(a, b TreeEntry) int { return strings.Compare(a.sortKey(), b.sortKey()) })
	var data []byte
	for _, e := range entries {
		data = append(data, e.Mode+" "+e.Name+"\x00"...)
		data, _ = hex.AppendDecode(data, []byte(e.ID)) // every id was checked, or came from git
	}
	return r.store("tree", data)
}

func (e TreeEntry) sortKey() string {
	if e.IsTree() {
		return e.Name + "/"
	}
	return e.Name
}
