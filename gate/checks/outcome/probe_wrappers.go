package outcome

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/detect/tasks"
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
		p.targets(args, "make", tasks.ReadMakefile)
	case "just":
		p.targets(args, "just", tasks.ReadJustfile)
	case "task":
		p.targets(args, "task", tasks.ReadTaskfile)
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
