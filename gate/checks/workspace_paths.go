package checks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// codeVariables tell tools where to find code. In a checkout, none may lead back to the work tree.
const codeVariables = "PYTHONPATH MYPYPATH VIRTUAL_ENV NODE_PATH RUBYLIB BUNDLE_GEMFILE PERL5LIB CLASSPATH GOWORK CPATH"

// paths returns the variables that put the project's own tools ahead of the machine's, and its code in the workspace.
func (w *workspace) paths(dir string, env []string) (vars []string) {
	var tools []string
	for folder := dir; disk.Holds(w.dir, folder); folder = filepath.Dir(folder) {
		for _, bin := range []string{"node_modules/.bin", ".venv/bin", "venv/bin"} {
			if _, err := os.Stat(filepath.Join(folder, bin)); err == nil {
				tools = append(tools, filepath.Join(folder, bin))
			}
		}
		if folder == w.dir {
			break
		}
	}
	for _, folder := range filepath.SplitList(getenv(env, "PATH")) {
		// Programs that are installed in an ignored folder are the machine's, like any others.
		if moved := w.moved(folder); disk.Exists(moved) {
			folder = moved
		}
		tools = append(tools, folder)
	}
	vars = []string{"PATH=" + strings.Join(tools, ":")}
	if w.inPlace {
		return vars
	}
	for name := range strings.FieldsSeq(codeVariables) {
		folders := filepath.SplitList(getenv(env, name))
		for i, folder := range folders {
			folders[i] = w.moved(folder)
		}
		if name == "PYTHONPATH" {
			folders = slices.Insert(folders, 0, w.slot.PythonHook())
		}
		if len(folders) > 0 {
			vars = append(vars, name+"="+strings.Join(folders, ":"))
		}
	}
	return vars
}

// moved returns where the workspace has what the work tree has at a path. Any other path stays as it is.
func (w *workspace) moved(name string) string {
	if w.inPlace || !filepath.IsAbs(name) {
		return name
	}
	for _, form := range []string{filepath.Clean(name), disk.Resolve(name)} {
		if disk.Holds(w.workTree, form) {
			return w.dir + form[len(w.workTree):]
		}
	}
	return name
}
