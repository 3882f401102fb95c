package client

import (
	"slices"
	"strings"
	"testing"
)

func FuzzPatchedFiles(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a b.go\n+x\n*** Update File: c\n*** Move to: d\n*** End Patch", "e.go")
	f.Fuzz(func(t *testing.T, patch, name string) {
		if name = strings.TrimSpace(name); name == "" || strings.Contains(name, "\n") {
			return
		}
		// Nothing before a header can hide it.
		if files := PatchedFiles(patch + "\n*** Delete File: " + name + "\n"); !slices.Contains(files, name) {
			t.Errorf("%q is not among %q", name, files)
		}
	})
}
