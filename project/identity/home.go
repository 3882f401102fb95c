package identity

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"rein/internal/process"
)

// A home is where a process finds its user's keys: the values of HOME and XDG_CONFIG_HOME.
type home struct{ dir, config string }

// firstHome returns the home of the first process that shows one. A process may hide its variables, or have none.
func firstHome(parents []process.Parent) home {
	for _, p := range parents {
		if dir := p.Getenv("HOME"); dir != "" {
			return home{dir, p.Getenv("XDG_CONFIG_HOME")}
		}
	}
	return home{}
}

// mayShareKeys is false only for two homes that are known, and have no folder in common that leads to a key.
func (h home) mayShareKeys(other home) bool {
	if h.dir == "" || other.dir == "" {
		return true
	}
	theirs := other.folders()
	for i, folder := range h.folders() {
		if isSameFolder(folder, theirs[i]) {
			return true
		}
	}
	return false
}

// folders returns those that hold git's settings, which may name a key, and the one that Dir gives under this home.
func (h home) folders() []string {
	config := cmp.Or(h.config, filepath.Join(h.dir, ".config"))
	own := filepath.Join(config, "rein")
	if runtime.GOOS == "darwin" {
		own = filepath.Join(h.dir, "Library/Application Support/rein")
	}
	return []string{h.dir, config, own}
}

func isSameFolder(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return a == b || (errFirst == nil && errSecond == nil && os.SameFile(first, second))
}
