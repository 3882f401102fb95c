// Package disk answers the small questions that many packages have about a path, and
// reads files.
package disk

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Exists reports whether there is anything at a path, if only a link to nothing.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFolder follows links.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Holds reports whether a clean path is dir, or lies under it. "." holds every relative path.
func Holds(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	return dir == "." && !filepath.IsAbs(path) || dir != "" && ok && (rest == "" || rest[0] == '/')
}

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
