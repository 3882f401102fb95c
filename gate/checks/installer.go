package checks

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/detect"
	"rein/internal/disk"
	"rein/internal/text"
)

// installer returns the command that installs a Node project's packages, where
// that has never been run and may bring the tool that a job lacks.
func (s *session) installer(job Job, tool string) string {
	isNodeJob := slices.Contains([]string{"package.json", "tsconfig.json"}, path.Base(job.Source))
	for dir := job.Dir; ; dir = path.Dir(dir) {
		folder := filepath.Join(s.space.dir, dir)
		if disk.Exists(filepath.Join(folder, "node_modules")) {
			return ""
		}
		if manager := nodeManager(folder); manager != "" {
			isPackage := tool != manager && tool != "node" && (isNodeJob || namesTool(folder, tool))
			if !isPackage {
				return ""
			}
			return strings.TrimPrefix("cd "+text.Shell(dir)+" && ", "cd . && ") + manager + " install"
		}
		if dir == "." {
			return ""
		}
	}
}

// nodeManager returns the package manager of the Node project in a folder, or "" if there is none.
func nodeManager(folder string) string {
	has := func(name string) bool { return disk.Exists(filepath.Join(folder, name)) }
	manager := detect.LockedBy(has)
	if manager == "" && has("package.json") {
		return "npm"
	}
	return manager
}

// namesTool reports whether a folder's package.json depends on a tool, or has a script that starts with it.
func namesTool(folder, tool string) bool {
	data, _ := os.ReadFile(filepath.Join(folder, "package.json"))
	manifest := strings.ReplaceAll(string(data), `"typescript"`, `"typescript" "tsc"`)
	return strings.Contains(manifest, `"`+tool+`"`) || strings.Contains(manifest, `"`+tool+" ")
}
