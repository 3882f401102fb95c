package checks

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// LendModules makes the Node packages that are installed in one work tree available in another, which has the given files.
func LendModules(files []string, from, to string) (err error) {
	for _, file := range files {
		if path.Base(file) == "package.json" && err == nil {
			err = lendModules(from, to, path.Join(path.Dir(file), "node_modules"))
		}
	}
	return err
}

// lendModules makes the work tree's installed packages available in
// dir. A link to one of the project's own packages leads to dir's
// copy, so that the code under test is the tree's.
func lendModules(workTree, dir, folder string) error {
	entries, err := os.ReadDir(filepath.Join(workTree, folder))
	if _, tracked := os.Lstat(filepath.Join(dir, folder)); err != nil || tracked == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
		return err
	}
	for _, e := range entries {
		name := path.Join(folder, e.Name())
		target := filepath.Join(workTree, name)
		resolved, _ := filepath.EvalSymlinks(target)
		if member, ok := strings.CutPrefix(resolved, workTree+"/"); ok && !strings.Contains("/"+member, "/node_modules/") {
			target = filepath.Join(dir, member)
		}
		switch {
		case e.Name() == ".cache" || strings.HasPrefix(e.Name(), ".vite"):
		case e.IsDir() && (e.Name() == ".bin" || e.Name()[0] == '@'):
			err = lendModules(workTree, dir, name)
		default:
			err = os.Symlink(target, filepath.Join(dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
