package outcome

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"rein/internal/parallel"
)

// askGo has go test name its tests, unless one could notice: -test.v also turns testing.Verbose on.
func (c *Capture) askGo(ctx context.Context) {
	if !c.hasFile(".go") || (!c.setup.InsistsOnNames && c.goCouldNotice(ctx)) {
		return
	}
	// Go's commands other than test ignore the flag in this spelling.
	flags := slices.DeleteFunc(goFlags(c.setup.Dir, c.Env), func(flag string) bool { return flag == "-test.v=false" })
	c.set("GOFLAGS", strings.Join(append(flags, "-test.v"), " "))
	c.isGoVerbose = true
}

func (c *Capture) hasFile(suffixes ...string) bool {
	return slices.ContainsFunc(c.setup.Files, func(file string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(file, suffix) })
	})
}

func (c *Capture) goCouldNotice(ctx context.Context) bool {
	var modules, sources []string
	for _, file := range c.setup.Files {
		if path.Base(file) == "go.mod" && !strings.Contains("/"+file, "/testdata/") {
			modules = append(modules, filepath.Join(c.setup.Root, path.Dir(file)))
		}
		if strings.HasSuffix(file, ".go") && !strings.Contains("/"+file, "/vendor/") {
			sources = append(sources, filepath.Join(c.setup.Root, file))
		}
	}
	imports := map[string]bool{}
	for _, file := range parallel.Map(sources, readGoFile) {
		if file.noticesVerbose {
			return true
		}
		for _, name := range file.imports {
			imports[name] = true
		}
	}
	return slices.ContainsFunc(modules, func(module string) bool { return c.dependencyCouldNotice(ctx, module, imports) })
}

type goFile struct {
	noticesVerbose bool
	imports        []string
}

func readGoFile(name string) goFile {
	source, _ := os.ReadFile(name)
	file := goFile{noticesVerbose: noticesVerbose(source)}
	if parsed, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly|parser.SkipObjectResolution); err == nil {
		for _, spec := range parsed.Imports {
			file.imports = append(file.imports, importPath(spec))
		}
	}
	return file
}

// noticesVerbose reports whether Go source uses testing.Verbose, under any name of that package, or has the test.v flag in a string.
func noticesVerbose(source []byte) bool {
	if !bytes.Contains(source, []byte("Verbose")) && !bytes.Contains(source, []byte("test.v")) {
		return false
	}
	// A file with errors is read as far as it goes.
	parsed, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	var names []string
	for _, spec := range parsed.Imports {
		if importPath(spec) == "testing" {
			names = append(names, cmp.Or(spec.Name, ast.NewIdent("testing")).Name)
		}
	}
	for node := range ast.Preorder(parsed) {
		if isVerbose(node, names) {
			return true
		}
	}
	return false
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

func isVerbose(node ast.Node, namesOfTesting []string) bool {
	switch node := node.(type) {
	case *ast.SelectorExpr:
		pkg, ok := node.X.(*ast.Ident)
		return ok && node.Sel.Name == "Verbose" && slices.Contains(namesOfTesting, pkg.Name)
	case *ast.Ident:
		return node.Name == "Verbose" && slices.Contains(namesOfTesting, ".")
	case *ast.BasicLit:
		return slices.Contains(strings.FieldsFunc(node.Value, func(r rune) bool { return r != '.' && !unicode.IsLetter(r) }), "test.v")
	}
	return false
}

// dependencyCouldNotice looks at the packages of other modules that a module's code imports, directly or not.
// The answer is remembered for its go.mod, its go.sum and those imports.
func (c *Capture) dependencyCouldNotice(ctx context.Context, module string, imports map[string]bool) bool {
	manifest, _ := os.ReadFile(filepath.Join(module, "go.mod"))
	sums, _ := os.ReadFile(filepath.Join(module, "go.sum"))
	used := requiredImports(manifest, imports)
	if len(used) == 0 {
		return false
	}
	memo := filepath.Join(c.setup.StateDir, fmt.Sprintf("go-%x", sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", manifest, sums, used))))
	if answer, _ := os.ReadFile(memo); string(answer) == "true" || string(answer) == "false" {
		return string(answer) == "true"
	}
	// A line is "?" for a package that is not at hand, and otherwise a file of one that imports testing.
	const format = `{{if not .Standard}}{{if not .Dir}}?{{"\n"}}{{end}}{{$p := .}}{{range .Imports}}{{if eq . "testing"}}` +
		`{{range $p.GoFiles}}{{$p.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}{{end}}{{end}}`
	// The shell finds go on the command's PATH.
	list := exec.CommandContext(ctx, "sh", append([]string{"-c", `exec go list -e -deps -f "$0" -- "$@"`, format}, used...)...)
	list.Dir, list.Env = module, c.Env
	files, err := list.Output()
	if err != nil {
		return true
	}
	notices, isCertain := false, true
	for file := range strings.Lines(string(files)) {
		source, err := os.ReadFile(strings.TrimSuffix(file, "\n"))
		notices, isCertain = notices || noticesVerbose(source), isCertain && err == nil
	}
	if isCertain && os.MkdirAll(c.setup.StateDir, 0o700) == nil {
		_ = os.WriteFile(memo, fmt.Append(nil, notices), 0o600) // losing it costs only time
	}
	return notices
}

// requiredImports returns, in order, the imports that lie in a module which a go.mod requires.
func requiredImports(manifest []byte, imports map[string]bool) (used []string) {
	required := map[string]bool{}
	for line := range strings.Lines(string(manifest)) {
		if words := strings.Fields(strings.TrimPrefix(line, "require")); len(words) > 1 && strings.HasPrefix(words[1], "v") {
			required[strings.Trim(words[0], `"`)] = true
		}
	}
	for name := range imports {
		for module := name; module != "." && module != "/"; module = path.Dir(module) {
			if required[module] {
				used = append(used, name)
				break
			}
		}
	}
	slices.Sort(used)
	return used
}
