package detect

import (
	"path"
	"slices"
	"strings"
)

func findTerraform(t *tree, dir string, marked []string) finding {
	f := finding{covered: marked, subtype: Infrastructure}
	tool := "terraform"
	if t.nearest(dir, ".opentofu-version") != "" {
		tool = "tofu"
	}
	var sources []string // one for each module
	called := map[string]bool{}
	for _, module := range marked {
		if passes(dir, module, isAside) {
			continue
		}
		files := slices.DeleteFunc(t.children(module), func(file string) bool { return markerOf(base(file)) != terraform })
		for _, file := range files {
			for _, source := range localModules(t.text(file)) {
				called[path.Join(module, source)] = true
			}
			if strings.HasSuffix(file, ".tofu") {
				tool = "tofu"
			}
		}
		if strings.Contains(t.text(t.first(module, ".terraform.lock.hcl")), "registry.opentofu.org") {
			tool = "tofu"
		}
		sources = append(sources, files[:min(1, len(files))]...)
	}
	if len(sources) > 0 {
		f.add(Lint, dir, tool+" fmt -check -recursive", sources[0])
	}
	for _, source := range sources {
		module, flags := folder(source), ""
		if t.first(module, ".terraform.lock.hcl") != "" {
			flags = " -lockfile=readonly"
		}
		if !called[module] { // a module is validated through its caller
			f.add(Typecheck, module, tool+" init -backend=false -input=false"+flags+" && "+tool+" validate", source)
		}
	}
	return f
}

// localModules returns the relative paths in lines such as: source = "../network"
func localModules(hcl string) (sources []string) {
	for line := range strings.Lines(hcl) {
		key, value, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key[strings.LastIndexByte(key, '{')+1:])
		if value, ok := strings.CutPrefix(strings.TrimSpace(value), `".`); ok && key == "source" {
			value, _, _ = strings.Cut(value, `"`)
			sources = append(sources, "."+value)
		}
	}
	return sources
}

var cloudTools = []struct {
	files    []string
	validate string
}{
	{[]string{"template.yaml", "template.yml"}, "sam validate --lint"},
	{[]string{"serverless.yml", "serverless.yaml", "serverless.ts"}, "serverless print >/dev/null"}, // it prints resolved secrets
	{[]string{"cdk.json"}, "cdk synth --quiet --no-lookups"},                                        // a lookup writes cdk.context.json
}

func findCloud(t *tree, dir string, _ []string) finding {
	f := finding{subtype: Infrastructure}
	for _, tool := range cloudTools {
		if file := t.first(dir, tool.files...); file != "" && t.marks(file, dir) {
			f.add(Typecheck, dir, tool.validate, file)
		}
	}
	return f
}
