package affected

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// Flags of go test: those that take a value, and those that choose the files to build.
const (
	goValueFlags = " asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode coverpkg" +
		" coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list" +
		" memprofile memprofilerate mod modfile mutexprofile mutexprofilefraction o outputdir p parallel pgo pkgdir run" +
		" shuffle skip tags timeout toolexec trace vet "
	goBuildFlags = " asan compiler mod modfile msan race tags "
)

// goArgs are the arguments of go test around its packages.
type goArgs struct{ before, packages, after, build []string }

func parseGoArgs(args []string) (a goArgs, err error) {
	if len(args) == 0 || args[0] != "test" {
		return a, doubt("the command is not go test")
	}
	start, end := 0, 0
	for i := 1; i < len(args); i++ {
		name, _, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !strings.HasPrefix(args[i], "-") {
			if start == 0 {
				start, end = i, i
			}
			if end != i || strings.HasSuffix(args[i], ".go") {
				return a, doubtf("%s is not in go test's list of packages", args[i])
			}
			end++
			continue
		}
		if name == "args" || name == "" {
			break
		}
		if name == "C" || name == "overlay" {
			return a, doubtf("-%s makes go read other files", name)
		}
		flag := i
		if !joined && strings.Contains(goValueFlags, " "+name+" ") && i+1 < len(args) {
			i++
		}
		if strings.Contains(goBuildFlags, " "+name+" ") {
			a.build = append(a.build, args[flag:i+1]...)
		}
	}
	if start == 0 {
		a.before, a.packages, a.after = args[:1], []string{"."}, args[1:]
	} else {
		a.before, a.packages, a.after = args[:start], args[start:end], args[end:]
	}
	return a, nil
}

type goPackage struct {
	ImportPath, Name, Dir, ForTest               string
	Match, Imports, TestImports, XTestImports    []string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	EmbedPatterns, EmbedFiles                    []string
	TestEmbedFiles, XTestEmbedFiles              []string
	Error                                        *struct{ Err string }
}

// listGo returns the tree's packages that the tests build, with Dir relative to Root.
func (t tree) listGo(ctx context.Context, c call, a goArgs) ([]goPackage, error) {
	const fields = "ImportPath,Name,Dir,ForTest,Match,Imports,TestImports,XTestImports,GoFiles,CgoFiles," +
		"TestGoFiles,XTestGoFiles,EmbedPatterns,EmbedFiles,TestEmbedFiles,XTestEmbedFiles,Error"
	list := c.with(slices.Concat([]string{"list", "-e", "-deps", "-test", "-json=" + fields}, a.build, a.packages)...)
	cmd := exec.CommandContext(ctx, "bash", "-c", list)
	cmd.Dir, cmd.Env = filepath.Join(t.Root, t.Dir), t.Env
	out, err := cmd.Output()
	if err != nil {
		return nil, doubtf("go list failed: %v", err)
	}
	var packages []goPackage
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
		var p goPackage
		if err := d.Decode(&p); err != nil {
			return nil, doubtf("go list cannot be read: %v", err)
		}
		if p.Error != nil {
			return nil, doubtf("go list failed: %s", p.Error.Err)
		}
		// A package that is built again for a test is named "p [q.test]".
		for i, name := range p.Imports {
			p.Imports[i], _, _ = strings.Cut(name, " ")
		}
		p.ImportPath, _, _ = strings.Cut(p.ImportPath, " ")
		var inside bool
		if p.Dir, inside = t.relative(p.Dir); !inside {
			p.Dir = ""
		}
		if p.ForTest != p.ImportPath && p.ForTest+"_test" != p.ImportPath && (p.Name != "main" || !strings.HasSuffix(p.ImportPath, ".test")) {
			packages = append(packages, p)
		}
	}
	return packages, nil
}

// tests names the graph's node for the package's tests, which nothing imports.
func (p goPackage) tests() string { return p.ImportPath + " tests" }

// holder returns the node that a file of the tree is part of, or "".
func (p goPackage) holder(file string, deleted bool) string {
	if p.Dir == "" || !disk.Holds(p.Dir, file) {
		return ""
	}
	name := strings.TrimPrefix(file, p.Dir+"/")
	source := path.Dir(name) == "." && path.Ext(name) == ".go"
	switch {
	case slices.Contains(p.EmbedFiles, name), strings.HasPrefix(name, "testdata/"),
		source && !strings.HasSuffix(name, "_test.go"), deleted && len(p.EmbedPatterns) > 0:
		return p.ImportPath
	case source, slices.Contains(p.TestEmbedFiles, name), slices.Contains(p.XTestEmbedFiles, name),
		deleted && len(p.TestEmbedFiles)+len(p.XTestEmbedFiles) > 0:
		return p.tests()
	}
	return ""
}

func (t tree) narrowGo(ctx context.Context, c call) (string, error) {
	args, err := parseGoArgs(c.args)
	if err != nil {
		return "", err
	}
	packages, err := t.listGo(ctx, c, args)
	if err != nil {
		return "", err
	}
	// program stands for any program of the tree, which a test may build and start.
	const program = "a program"
	var changed []string
	for _, file := range t.Changed {
		before := len(changed)
		for _, p := range packages {
			if node := p.holder(file, !t.has(file)); node != "" {
				changed = append(changed, node)
			}
		}
		held, testdata := len(changed) > before, inFolder(file, "testdata")
		switch {
		case !held && isDoc(file):
		case !held && (path.Ext(file) != ".go" || testdata):
			return "", unexplained(file)
		case !testdata && !strings.HasSuffix(file, "_test.go"):
			changed = append(changed, program)
		}
	}
	users := graph{}
	for _, p := range packages {
		imports := slices.Concat(p.TestImports, p.XTestImports)
		users.add(p.ImportPath, p.Imports...)
		users.add(p.tests(), append(imports, p.ImportPath)...)
		if p.Dir != "" && strings.Contains(path.Base(p.Dir), "test") && slices.Contains(p.Imports, "os/exec") {
			users.add(p.ImportPath, program)
		}
		if slices.Contains(imports, "os/exec") {
			users.add(p.tests(), program)
		}
	}
	readers, err := t.goReaders(packages)
	if err != nil {
		return "", err
	}
	reached := users.reach(append(changed, readers...))
	var selected []string
	for _, p := range packages {
		if len(p.Match) > 0 && p.ForTest == "" && reached[p.tests()] {
			selected = append(selected, p.ImportPath)
		}
	}
	if len(selected) == 0 {
		return "", nil
	}
	slices.Sort(selected)
	return c.with(slices.Concat(args.before, selected, args.after)...), nil
}

// goReaders returns the nodes that may open a changed document, or changed
// testdata of another package.
func (t tree) goReaders(packages []goPackage) (nodes []string, err error) {
	testdata := slices.ContainsFunc(t.Changed, func(file string) bool { return inFolder(file, "testdata") })
	if !testdata && !slices.ContainsFunc(t.Changed, isDoc) {
		return nil, nil
	}
	for _, p := range packages {
		if p.Dir == "" {
			continue
		}
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.TestGoFiles, p.XTestGoFiles) {
			file := path.Join(p.Dir, name)
			source, err := t.read(file)
			if err != nil {
				return nil, err
			}
			borrows := containsAny(source, "/testdata", `, "testdata`) && testdata
			if borrows || t.namesChangedDoc(source) {
				nodes = append(nodes, p.holder(file, false))
			}
		}
	}
	return nodes, nil
}
