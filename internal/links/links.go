// Package links says where a write to a path would land.
package links

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// maxSteps bounds the links that are followed and the missing folders that are passed.
const maxSteps = 128

// Resolve follows every link in an absolute path, even where the file at the end, or
// the one that a link names, does not exist yet.
func Resolve(path string) string {
	start, rest := path, ""
	for range maxSteps {
		if resolved, err := filepath.EvalSymlinks(start); err == nil && !strings.Contains(rest, "/../") {
			return filepath.Join(resolved, rest)
		} else if err == nil {
			start, rest = filepath.Join(resolved, rest), ""
			continue
		}
		start = strings.TrimRight(start, "/")
		dir, name := filepath.Split(start)
		switch target, err := os.Readlink(start); {
		case dir == "":
			return filepath.Clean(path)
		case err != nil:
			start, rest = cmp.Or(strings.TrimRight(dir, "/"), "/"), "/"+name+rest
		case filepath.IsAbs(target):
			start = target
		default:
			start = dir + target
		}
	}
	return filepath.Clean(path)
}
