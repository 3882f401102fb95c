package builtin

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// functions holds the text of each shell function that a command has defined, by its name.
type functions map[string]string

func (f *functions) learn(command string) {
	if !strings.Contains(command, "(") && !strings.Contains(command, "function") {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return
	}
	for node := range syntax.Preorder(file) {
		if d, ok := node.(*syntax.FuncDecl); ok && d.Name != nil {
			var b strings.Builder
			_ = syntax.NewPrinter().Print(&b, &syntax.File{Stmts: []*syntax.Stmt{{Cmd: d}}})
			if *f == nil {
				*f = functions{}
			}
			(*f)[d.Name.Value] = b.String()
		}
	}
}

// usedBy returns every definition if the command may call any, since one can call another.
func (f functions) usedBy(command string) (definitions string) {
	names := slices.Sorted(maps.Keys(f))
	if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(command, name) }) {
		for _, name := range names {
			definitions += f[name]
		}
	}
	return definitions
}
