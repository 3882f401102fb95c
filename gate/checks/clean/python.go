package clean

import (
	_ "embed" // for the hook
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rein/internal/disk"
)

//go:embed sitecustomize.py
var pythonHook string

func isEnvironment(dir string) bool { return disk.Exists(filepath.Join(dir, "pyvenv.cfg")) }

// holdsPaths reports whether a file of a virtual environment may name the environment, as its scripts
// do, or the work tree, as the files of an editable install do.
func holdsPaths(file string) bool {
	folder, name := filepath.Base(filepath.Dir(file)), filepath.Base(file)
	if folder == "site-packages" {
		return strings.HasSuffix(name, ".pth") || strings.HasSuffix(name, ".egg-link") || strings.Contains(name, "editable")
	}
	return folder == "bin" || name == "direct_url.json"
}

// copyWithPaths copies a file, and makes the paths in its text lead into the checkout.
func (m *mirror) copyWithPaths(from, to string, perm fs.FileMode) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	content := string(data)
	if !strings.Contains(content, "\x00") {
		var pairs []string
		for _, move := range m.moves {
			// A neighbour's name may start with the folder's.
			for _, end := range "/\r\n\"' " {
				pairs = append(pairs, move.from+string(end), move.to+string(end))
			}
		}
		content = strings.TrimSuffix(strings.NewReplacer(pairs...).Replace(content+"\n"), "\n")
	}
	if isPlainFile(to, perm) && disk.Start(to, int64(len(content))+1) == content {
		return nil
	}
	return errors.Join(removeAll(to), os.WriteFile(to, []byte(content), perm))
}

func isPlainFile(file string, perm fs.FileMode) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode() == perm
}

// PythonHook is a folder for PYTHONPATH. It makes the editable installs of a Python
// outside the project import the checkout's code.
func (s *Slot) PythonHook() string { return s.path("python") }

func (s *Slot) writePythonHook(workTree string) error {
	dir := s.PythonHook()
	return errors.Join(
		removeAll(dir), os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "sitecustomize.py"), []byte(pythonHook), 0o600),
		os.WriteFile(filepath.Join(dir, "folders"), []byte(s.Files()+"\x00"+workTree), 0o600),
	)
}
