package outcome

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// behind follows a program that is installed to what it would run.
func (p prober) behind(program string, args []string) {
	switch name := filepath.Base(program); strings.TrimRight(name, "0123456789.") {
	case "python":
		p.python(program, args)
	case "cargo":
		p.cargo(program, args)
	case "npm", "pnpm", "yarn", "bun":
		p.packageScript(name, args)
	case "sh", "bash":
		if len(args) > 1 && (args[0] == "-c" || args[0] == "-ec") && !strings.Contains(args[1], `\`) {
			p.follow(args[1])
		}
	case "make", "gmake":
		p.targets(args, readMakefile, "GNUmakefile", "makefile", "Makefile")
	case "just":
		p.targets(args, readJustfile, "justfile", "Justfile", ".justfile")
	case "task":
		p.targets(args, readTaskfile, "Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml")
	}
}

func (p prober) python(program string, args []string) {
	at := slices.Index(args, "-m")
	if at < 0 || at+1 == len(args) || !known(args[at+1]) || slices.ContainsFunc(args[:at], func(arg string) bool { return strings.HasSuffix(arg, ".py") }) {
		return
	}
	// Finding a top-level module imports none of it.
	module, _, _ := strings.Cut(args[at+1], ".")
	if _, code := p.ask(program, "-c", "import importlib.util, sys; sys.exit(0 if importlib.util.find_spec(sys.argv[1]) else 3)", module); code == 3 {
		p.missing = module
	}
}

func (p prober) cargo(program string, args []string) {
	if len(args) == 0 || !known(args[0]) || strings.ContainsAny(args[0][:1], "+-") {
		return
	}
	command := args[0]
	list, code := p.ask(program, "--list")
	listed := strings.Contains(list, "\n    "+command+" ") || strings.Contains(list, "\n    "+command+"\n")
	// rustup lists these whether or not their component is installed.
	if listed && (command == "clippy" || command == "fmt") {
		_, code := p.ask(program, command, "--version")
		listed = code <= 0
	}
	if code == 0 && !listed {
		p.missing = "cargo-" + command
	}
}

func (p prober) packageScript(manager string, args []string) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--silent" || arg == "-s" })
	switch {
	// Other options may name another package, and Plug'n'Play has no folder of programs.
	case len(args) == 0 || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }):
		return
	case len(args) > 1 && (args[0] == "run" || args[0] == "run-script"):
		args = args[1:]
	case manager == "bun", manager == "npm" && args[0] != "test":
		return
	}
	var manifest struct{ Scripts map[string]string }
	data, _ := disk.ReadFile(p.path("package.json"), maxManifestMiB)
	if json.Unmarshal([]byte(withoutBOM(data)), &manifest) != nil || manifest.Scripts[args[0]] == "" || !p.enter("script", args[0]) {
		return
	}
	var folders []string
	for dir := p.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".pnp.cjs")); err == nil {
			return
		}
		folders = append(folders, filepath.Join(dir, "node_modules/.bin"))
	}
	p.env = append(slices.Clone(p.env), "PATH="+strings.Join(append(folders, getenv(p.env, "PATH")), ":"))
	for _, stage := range []string{"pre", "", "post"} {
		p.follow(manifest.Scripts[stage+args[0]])
	}
}

const maxManifestMiB = 8

func withoutBOM(data []byte) string { return strings.TrimPrefix(string(data), "\uFEFF") }

// targets follows a task runner. It reads the file itself, since even a dry run
// of make executes some of a recipe.
func (p prober) targets(args []string, read func(string) recipes, files ...string) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-s" || arg == "--silent" || strings.HasPrefix(arg, "-j") })
	if len(args) > 1 && args[0] == "-C" {
		p.dir, args = p.path(args[1]), args[2:]
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") }) {
		return
	}
	for _, file := range files {
		if data, err := disk.ReadFile(p.path(file), maxManifestMiB); err == nil {
			all := read(strings.ReplaceAll(withoutBOM(data), "\r\n", "\n"))
			for _, name := range args {
				p.target(file, all, name)
			}
			return
		}
	}
}

func (p prober) target(file string, all recipes, name string) {
	r := all[name]
	if r == nil || !p.enter(file, name) {
		return
	}
	// make may well find a target that exists up to date.
	if _, err := os.Stat(p.path(name)); err == nil && r.isFile {
		return
	}
	for _, need := range r.needs {
		p.target(file, all, need)
	}
	p.unsure = p.unsure || r.opaque
	for _, command := range r.commands {
		p.follow(command)
	}
}
