package codeowners

import (
	"path"
	"slices"
)

// An index finds the few entries, among thousands, that may match a path. A key is the name
// of a file or folder, or the extension of one. Under "" are the entries with no key.
type index map[string][]*Entry

// add files an entry under its least used key, so that a common name such as src gathers no long list.
func (x index) add(e *Entry, keys []string) {
	best, fewest := "", 0
	for _, key := range slices.Backward(keys) {
		if used := len(x[key]); best == "" || used < fewest {
			best, fewest = key, used
		}
		if fewest == 0 {
			break
		}
	}
	x[best] = append(x[best], e)
}

// candidates returns a new list, with each entry once, for the names of a path.
func (x index) candidates(names []string) []*Entry {
	keys := append(make([]string, 0, 2*len(names)+1), "")
	for _, name := range names {
		keys = append(keys, name, path.Ext(name))
	}
	slices.Sort(keys)
	var found []*Entry
	for _, key := range slices.Compact(keys) {
		found = append(found, x[key]...)
	}
	return found
}
