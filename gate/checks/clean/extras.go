package clean

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/generated"
	"rein/internal/git"
)

// Extras are what a work tree holds beside a tree.
type Extras struct {
	// Left are the files and folders that a checkout goes without.
	Left []string

	top      string
	contents *git.Contents
	declared gate.Paths
	loans    []loan
	lent     map[string]bool // the loans' names
}

// Survey sorts what the work tree, which may be "", holds beside the contents. The patterns are those of checks.borrow.
func Survey(workTree string, contents *git.Contents, declared gate.Paths) Extras {
	e := Extras{top: workTree, contents: contents, declared: declared, lent: map[string]bool{}}
	if workTree == "" {
		return e
	}
	for _, name := range contents.Extras(workTree) {
		if contents.Has(name) || !e.sort(name) {
			e.Left = append(e.Left, name)
		}
	}
	return e
}

// sort lends what a run may have at a path, and reports whether that leaves nothing of note.
func (e *Extras) sort(name string) bool {
	full := filepath.Join(e.top, name)
	isFolder := disk.IsFolder(full)
	switch {
	case isFolder && isEnvironment(full), isAt(dependencies, name, e.contents):
		e.lend(loan{name: name, from: full})
		return true
	case e.declared.Match(name), isFolder && e.declaresAllIn(name):
		e.lend(loan{name: name, from: full, declared: true})
		return true
	case isAt(harmless, name, e.contents):
		return true
	case !isRealFolder(full):
		return false
	}
	onTheWay := leadsTo(dependencies, name, e.contents)
	if !onTheWay && !e.mayHoldDeclared(name) {
		return false
	}
	entries, _ := os.ReadDir(full)
	sorted := onTheWay && len(entries) > 0
	for _, inner := range entries {
		sorted = e.sort(name+"/"+inner.Name()) && sorted
	}
	return sorted
}

// declaresAllIn asks about a name that no file has. Where a pattern makes an exception, each file must be asked about.
func (e *Extras) declaresAllIn(folder string) bool {
	for _, pattern := range e.declared {
		if strings.HasPrefix(pattern.String(), "!") {
			return false
		}
	}
	return e.declared.Match(folder + "/\x00")
}

// mayHoldDeclared spares the search of a build's output and of other repositories, unless a pattern names the folder.
func (e *Extras) mayHoldDeclared(folder string) bool {
	for _, pattern := range e.declared {
		parts := strings.Split(pattern.String(), "/")
		if slices.ContainsFunc(strings.Split(folder, "/"), func(name string) bool { return slices.Contains(parts, name) }) {
			return true
		}
	}
	return len(e.declared) > 0 && !generated.WhenIgnored(folder+"/") && !disk.Exists(filepath.Join(e.top, folder, ".git"))
}

func (e *Extras) lend(l loan) {
	e.loans, e.lent[l.name] = append(e.loans, l), true
}

func (e Extras) lends(name string) bool { return e.lent[name] }

// Harmless reports whether a run in the work tree would go as it does in a checkout.
// With a declared file it would, but it could damage the user's only copy.
func (e Extras) Harmless() bool {
	return len(e.Left) == 0 && !slices.ContainsFunc(e.loans, func(l loan) bool { return l.declared })
}

// Allows reports whether a file is borrowed, or part of a cache. Such a file may be there though nothing ignores it.
func (e Extras) Allows(file string) bool {
	for name := strings.TrimSuffix(file, "/"); name != "."; name = path.Dir(name) {
		if e.lends(name) || (!e.contents.Has(name) && isAt(harmless, name, e.contents)) {
			return true
		}
	}
	return false
}
