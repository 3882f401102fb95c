package githooks

import (
	"os"
	"path/filepath"
	"strings"

	"rein/internal/git"
)

func keptBinary(repo *git.Repo) string { return filepath.Join(repo.StateDir(), "bin", "rein") }

// lasting returns a path to the binary that outlives this run. What `go run`
// builds is deleted on exit, or when Go trims its cache, so that is copied.
func lasting(repo *git.Repo, binary string) (string, error) {
	dir := filepath.Dir(binary)
	temporary := filepath.Base(dir) == "exe" && strings.Contains(dir, "/go-build")
	hash, cached := strings.CutSuffix(filepath.Base(dir), "-d")
	if _, isHash := git.ParseID(hash); !temporary && (!cached || !isHash) {
		return binary, nil
	}
	data, err := os.ReadFile(binary)
	if err != nil {
		return "", err
	}
	return keptBinary(repo), writeScript(keptBinary(repo), string(data))
}
