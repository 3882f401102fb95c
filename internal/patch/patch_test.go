package patch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testenv"
)

func TestGitAppliesThePatch(t *testing.T) {
	long := strings.Repeat("same\n", 20)
	for _, c := range [][2]string{
		{"a\nb\nc\n", "a\nB\nc\n"}, {"a\n", "a"}, {"a", "a\nb\n"}, {"a\r\nb\r\n", "a\r\nc\r\n"}, {"caf\xe9\n", "th\xe9\n"},
		{"first\n" + long + "last\n", long + "end\n"}, {"", "new\n"},
	} {
		repo := testenv.NewRepo(t)
		var diff strings.Builder
		if err := Write(&diff, &File{"f", 0o644, []byte(c[0])}, &File{"f", 0o755, []byte(c[1])}); err != nil {
			t.Fatal(err)
		}
		repo.Write("f", c[0])
		repo.Write("diff", diff.String())
		repo.Sh("git apply diff; test -x f")
		if got, _ := os.ReadFile(filepath.Join(repo.Dir, "f")); string(got) != c[1] {
			t.Errorf("%q became %q, want %q, by:\n%s", c[0], got, c[1], &diff)
		}
	}
}
