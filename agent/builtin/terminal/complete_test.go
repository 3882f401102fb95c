package terminal

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"rein/internal/git"
)

func TestTab(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", top)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	files := []string{"cart.go", "src/cart_test.go", "src/mycart.go", "src/deep/x.go", "my docs/Cafe\u0301.md", "build/out.txt", "bad\x1b"}
	for _, name := range append(files, ".gitignore") {
		file := filepath.Join(top, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte("build\n"), 0o600))
	}
	if err = errors.Join(err, git.NewCommand(top, git.CleanEnv(os.Environ()), "init", "--quiet").Run()); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		dir, typed string
		tabs       int
		want       string
	}{
		{"", "see @cart", 1, "see @cart.go"},
		{"", "see @cart", 2, "see @src/cart_test.go"},
		{"", "see @cart", 3, "see @src/mycart.go"},
		{"", "see @cart", 4, "see @cart.go"},
		{"", "(@dee", 1, "(@src/deep/"},
		{"", "(@dee", 2, "(@src/deep/x.go "},
		{"", "@CAFÉ", 1, "@\"my docs/Cafe\u0301.md\" "},
		{"", `@"my d`, 1, `@"my docs/"`},
		{"", `@"my docs/"c`, 1, "@\"my docs/Cafe\u0301.md\" "},
		{"", "@out", 1, "@out"},
		{"", "@build/o", 1, "@build/out.txt "},
		{"", "@bad", 1, "@bad"},
		{"", "ann@cart", 1, "ann@cart"},
		{"", "@cart.go and", 1, "@cart.go and"},
		{"", "/D", 1, "/diff "},
		{"src", "@cart.", 1, "@../cart.go"},
		{"src", "@x", 1, "@deep/x.go "},
	} {
		completer, line := completer{dir: filepath.Join(top, c.dir), commands: []string{"/diff", "/exit"}}, c.typed
		for range c.tabs {
			line = completer.tab(line)
		}
		if line != c.want {
			t.Errorf("%q and %d tabs give %q, want %q", c.typed, c.tabs, line, c.want)
		}
	}
}
