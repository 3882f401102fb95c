// Package testenv builds environments from nothing for tests and benchmarks, so
// that they see neither the developer's settings and keys nor an agent's session.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Env returns the environment of the user with that name, whose email is
// NAME@example.com and whose home is made under root. PATH holds the given
// folders, that of the git on the caller's PATH, and the system's.
func Env(root, name string, path ...string) ([]string, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	home, tmp := filepath.Join(root, "home", name), filepath.Join(root, ".tmp")
	for _, dir := range []string{home, tmp} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	config := filepath.Join(home, ".gitconfig")
	if _, err := os.Stat(config); err != nil {
		settings := fmt.Sprintf("[user]\nname = %s\nemail = %s@example.com\n[init]\ndefaultBranch = main\n"+
			"[advice]\ndetachedHead = false\n[maintenance]\nauto = false\n[gc]\nauto = 0\n[receive]\nautogc = false\n", name, name)
		// No test cuts the power. A benchmark waits for the disk, as people's gits do.
		if testing.Testing() {
			settings += "[core]\nfsync = none\n"
		}
		if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
			return nil, err
		}
	}
	return []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "TMPDIR=" + tmp,
		"PATH=" + strings.Join(append(path, filepath.Dir(git), "/usr/bin", "/bin"), ":"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + root, "GIT_TERMINAL_PROMPT=0", "LC_ALL=C", "TZ=UTC",
	}, nil
}
