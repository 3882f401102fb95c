package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestResolve(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.MkdirAll(top+"/a/b", 0o700); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"down": "a/b", "dangling": "a/new/file", "chain": top + "/dangling", "loop": "loop/x"} {
		if err := os.Symlink(target, top+"/"+link); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{
		"down/new/file": "a/b/new/file", "down/../c": "a/c", "dangling": "a/new/file", "chain": "a/new/file",
		"missing/../down/c": "a/b/c", "loop": "loop", "a//b/": "a/b",
	} {
		if got := Resolve(top + "/" + path); got != top+"/"+want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}
