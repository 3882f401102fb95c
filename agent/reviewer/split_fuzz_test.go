package reviewer

import (
	"strings"
	"testing"
)

// The parts hold every byte of the patch, in order, so no reviewer misses a line.
func FuzzSplitLosesNothing(f *testing.F) {
	f.Add("diff --git a/a b/a\n@@ -1 +1,2 @@\n+é\n+two\ndiff --git a/b b/b\n@@ -0,0 +1 @@\n+x", uint8(9))
	f.Fuzz(func(t *testing.T, patch string, size uint8) {
		if strings.Contains(patch, "continued at") {
			return
		}
		rest := patch
		for _, part := range split(patch, int(size)+1) {
			if _, after, continued := strings.Cut(part, "\n@@ continued at line "); continued {
				_, part, _ = strings.Cut(after, "\n")
			}
			var next bool
			if rest, next = strings.CutPrefix(rest, part); !next {
				t.Fatalf("%q does not start %q", part, rest)
			}
		}
		if rest != "" {
			t.Errorf("%q is in no part", rest)
		}
	})
}
