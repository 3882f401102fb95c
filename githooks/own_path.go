package githooks

import (
	"os"
	"os/exec"
	"path/filepath"
)

// OwnPath returns this binary as a hook should name it. It prefers the name on PATH,
// which a package manager keeps across upgrades.
func OwnPath() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("rein"); err == nil && filepath.IsAbs(onPath) {
		a, errA := os.Stat(onPath)
		b, errB := os.Stat(binary)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return onPath, nil
		}
	}
	return binary, nil
}
