package process

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// An interpreter is a program whose command line names a script.
type interpreter struct {
	names []string // without a version
	// withValue are the options whose value is the next argument.
	withValue []string
	// inline are the options that give it code in place of a script.
	inline []string
	// run is a word that may stand before the script, and module the option that names a package to run.
	run, module string
}

var interpreters = []interpreter{
	{
		names:     []string{"node", "nodejs"},
		withValue: []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions", "--env-file"},
		inline:    []string{"-", "-e", "--eval", "-p", "--print", "-pe"},
	},
	{
		names:     []string{"bun", "bun.exe"},
		withValue: []string{"-r", "--preload", "--cwd", "--env-file"},
		inline:    []string{"-", "-e", "--eval", "-p", "--print"},
		run:       "run",
	},
	{names: []string{"python", "Python"}, withValue: []string{"-W", "-X"}, inline: []string{"-", "-c"}, module: "-m"},
}

// interpreter returns nil for a process that runs any other binary.
func (p Parent) interpreter() *interpreter {
	name := strings.TrimRight(filepath.Base(p.Binary), "0123456789.-")
	if i := slices.IndexFunc(interpreters, func(in interpreter) bool { return slices.Contains(in.names, name) }); i >= 0 {
		return &interpreters[i]
	}
	return nil
}

// Script returns the file that node, bun or Python runs in the process, with links followed, or "" if there is none.
// For "python -m NAME" it is NAME/__main__.py.
func (p Parent) Script() string {
	in := p.interpreter()
	if in == nil {
		return ""
	}
	for i := 1; i < len(p.Args); i++ {
		switch arg := p.Args[i]; {
		case slices.Contains(in.inline, arg):
			return ""
		case slices.Contains(in.withValue, arg):
			i++
		case arg == in.module && i+1 < len(p.Args):
			return p.Args[i+1] + "/__main__.py"
		case arg != in.run && !strings.HasPrefix(arg, "-"):
			return p.resolve(arg)
		}
	}
	return ""
}

// Title returns the name that a script has put in place of its command line, or "".
func (p Parent) Title() string {
	if len(p.Args) != 1 || p.interpreter() == nil {
		return ""
	}
	return p.Args[0]
}

// resolve follows the links in a path of the process's command line.
func (p Parent) resolve(path string) string {
	if !filepath.IsAbs(path) {
		dir := workingDir(p.PID)
		if dir == "" {
			return path
		}
		path = filepath.Join(dir, path)
	}
	return disk.Resolve(path)
}
