package client

import (
	"slices"
	"strings"
)

// PatchedFiles lists the files that an apply_patch adds, changes, deletes or moves. Several
// clients have that tool. Space is allowed around a header, so a line of context that looks
// like one counts too: naming a file too many is the safe mistake.
func PatchedFiles(patch string) []string {
	return filesUnder(patch, "Add File", "Update File", "Delete File", "Move to")
}

// DeletedFiles lists those of them that it deletes.
func DeletedFiles(patch string) []string { return filesUnder(patch, "Delete File") }

func filesUnder(patch string, verbs ...string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		verb, file, _ := strings.Cut(header, ":")
		if file = strings.TrimSpace(file); ok && file != "" && slices.Contains(verbs, verb) {
			files = append(files, file)
		}
	}
	return files
}
