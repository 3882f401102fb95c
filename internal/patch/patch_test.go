package patch

import (
	"fmt"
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

func TestHunks(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"a\nb\n", "a\nc\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"},
		{"", "a", "@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n"},
		{"a\n", "a\n", ""},
		{"a\n", "\x00", ""},
	} {
		if got := Hunks([]byte(c.from), []byte(c.to)); got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.from, c.to, got, c.want)
		}
	}
}

func TestMoreLinesThanCodePoints(t *testing.T) {
	var from []byte
	for i := range 1_200_000 {
		from = fmt.Appendln(from, i+1)
	}
	to := strings.Replace(string(from), "\n4\n", "\nfour\n", 1)
	if got, want := Hunks(from, []byte(to)), "@@ -1,7 +1,7 @@\n 1\n 2\n 3\n-4\n+four\n 5\n 6\n 7\n"; got != want {
		t.Errorf("got %.200q, want %q", got, want)
	}
}
