package reviewer

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSplitLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 60
		file := rapid.StringMatching(`diff --git [a-c]\n(@@ -1 \+[1-9] @@\n([-+ ][xé한]{0,70}\n){1,5}){0,2}`)
		diff := strings.Join(rapid.SliceOfN(file, 1, 5).Draw(t, "files"), "")
		var joined strings.Builder
		for _, part := range split(diff, size) {
			if !strings.HasPrefix(part, fileHeader) || !utf8.ValidString(part) || len(part) > 2*size {
				t.Fatalf("bad part %q", part)
			}
			if _, rest, continued := strings.Cut(part, "@@ continued"); continued {
				_, part, _ = strings.Cut(rest, "\n")
			}
			joined.WriteString(part)
		}
		if joined.String() != diff {
			t.Fatalf("the parts make %q", joined.String())
		}
	})
}

func TestStrayNULHidesNoSource(t *testing.T) {
	if isBinary([]byte("// \x00\nrun(payload)\n")) || !isBinary([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR")) {
		t.Error("source was taken for binary, or an image for text")
	}
}
