package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// ignoreChanges says how earlier commands of the call have changed what git ignores.
type ignoreChanges struct{ fewer, more bool }

func isIgnoreFile(path string) bool {
	return matchesOne("*/.gitignore */.gitignore_global */info/exclude */git/ignore", path)
}

// noteIgnoreRules takes text that is written to a file, which may be one of git's lists of what to ignore.
func (s *scope) noteIgnoreRules(path string, how writing, rules value) {
	if !isIgnoreFile(path) || how == touching {
		return
	}
	onlyAdds := how == appending && rules.known() && !strings.Contains(rules.text, "!")
	s.ignores.more = true
	s.ignores.fewer = s.ignores.fewer || !onlyAdds && !s.isMissing(path)
}

// noteIgnoresGone takes a path that is removed or moved away.
func (s *scope) noteIgnoresGone(path string, picks func(root, file string) bool) {
	if picks == nil {
		s.ignores.fewer = s.ignores.fewer || isIgnoreFile(path)
	} else if picks(path, path+"/.gitignore") {
		s.ignores.fewer = true
	}
}

// noteCheckout notes the subcommands that may put other .gitignore files in the work tree.
func (g gitCall) noteCheckout() {
	if g.work == nil {
		return
	}
	first := command{args: g.operands}.word(0)
	namesIgnoreFile := slices.ContainsFunc(g.operands, func(v value) bool { return filepath.Base(v.text) == ".gitignore" })
	switch {
	case oneOf("rm mv", g.name) && !g.flags.has("--cached"):
		takesList := g.selects(g.operands, filepath.Join(g.dir, ".gitignore"))
		g.ignores.fewer = g.ignores.fewer || namesIgnoreFile || g.name == "rm" && takesList
	case g.name == "switch" && g.flags.has("--orphan"), g.name == "sparse-checkout" && first != "list",
		g.name == "config" && strings.Contains(strings.ToLower(joined(g.operands).text), "core.excludesfile") && !g.flags.has("--get"):
		g.ignores = ignoreChanges{fewer: true, more: true}
	case g.name == "stash" && !oneOf("list show drop", first):
		g.work.visited = append(g.work.visited, "HEAD")
	case g.name == "restore" && (namesIgnoreFile || g.selects(g.operands, filepath.Join(g.work.top, ".gitignore"))):
		g.work.visited = append(g.work.visited, commitOrHead(joined(g.values("-s --source")).text))
	case oneOf("checkout switch read-tree merge rebase", g.name), g.name == "reset" && g.flags.has("--hard --merge --keep"):
		if first == "" && g.flags.has("-b -B -c -C --orphan") {
			return
		}
		if first != "" && disk.Exists(g.absolute(first)) {
			first = ""
		}
		g.work.visited = append(g.work.visited, commitOrHead(first))
	}
}

func commitOrHead(word string) string {
	switch word {
	case "":
		return "HEAD"
	case "-":
		return "@{-1}"
	default:
		return word
	}
}

// ignoreChangesBy adds the changes that this git command's own options and earlier checkouts make.
func (g gitCall) ignoreChangesBy(w *work) ignoreChanges {
	differs := func(commit string) bool {
		if w.open() == nil || strings.Contains(commit, unknown) {
			return true
		}
		// A branch that is only on the remote is checked out by its bare name.
		return w.repo.IgnoresDiffer(commit) && w.repo.IgnoresDiffer("origin/"+commit)
	}
	_, ownList := g.exported["git core.excludesfile"]
	w.otherIgnores = w.otherIgnores || slices.ContainsFunc(w.visited, differs)
	w.visited = nil
	if ownList || w.otherIgnores {
		return ignoreChanges{fewer: true, more: true}
	}
	changes := g.ignores
	for _, pattern := range g.values("-e --exclude") {
		changes.more = true
		changes.fewer = changes.fewer || strings.HasPrefix(pattern.text, "!")
	}
	return changes
}

func (g gitCall) clean() {
	forced := g.flags.has("-f --force") || g.exported["git clean.requireforce"] != ""
	if !forced || g.flags.has("-n --dry-run -i --interactive") {
		return
	}
	g.discard(nil, func(w *work) []string { return relativeTo(w.top, g.cleaned(w)) })
}

// cleaned lists the work that git clean removes.
func (g gitCall) cleaned(w *work) (files []string) {
	onlyIgnored, changes := g.flags.has("-X"), g.ignoreChangesBy(w)
	pathspecs := g.operands
	if len(pathspecs) == 0 {
		pathspecs = []value{{text: "."}}
	}
	// With -X, a pattern to exclude is one more thing to remove.
	var patterns []string
	for _, v := range g.values("-e --exclude") {
		patterns = append(patterns, strings.Trim(v.text, "/"))
	}
	excluded := func(file string) bool { return named(patterns, true)(w.top, file) }
	deletion := sweep{judge: g.judge, top: w.top, root: w.top, sparesRepositories: g.forces() < 2}
	deletion.picked = func(file string) bool { return g.selects(pathspecs, file) && (onlyIgnored || !excluded(file)) }

	if !onlyIgnored {
		files = deletion.untracked(w.Untracked)
	} else if changes.more {
		files = slices.DeleteFunc(deletion.untracked(w.Untracked), func(file string) bool {
			return len(patterns) > 0 && !g.ignores.more && !excluded(file)
		})
	}
	if !g.flags.has("-x -X") && !changes.fewer {
		return files
	}
	var folders, others []string
	for _, entry := range w.Ignored {
		isFolder := strings.HasSuffix(entry, "/")
		switch {
		case isFolder && len(g.operands) == 0 && !g.flags.has("-d"):
		case isFolder && onlyIgnored && g.reachesInto(filepath.Join(w.top, entry)):
			folders = append(folders, entry)
		default:
			others = append(others, entry)
		}
	}
	for _, file := range w.trail() {
		if path := filepath.Join(w.top, file); deletion.picked(path) && !g.isExpendable(path) {
			files = append(files, path)
		}
	}
	files = append(files, deletion.ignored(others)...)
	deletion.picked = everything
	return slices.Compact(slices.Sorted(slices.Values(append(files, deletion.ignored(folders)...))))
}

// reachesInto reports whether a pathspec could name something in a folder. If the folder
// is ignored, git clean -X then removes all of it.
func (g gitCall) reachesInto(dir string) bool {
	return slices.ContainsFunc(g.operands, func(v value) bool {
		path := g.absolute(v.text)
		if i := strings.IndexAny(path, "*?["); i >= 0 && strings.HasPrefix(dir, path[:i]) {
			return true
		}
		return disk.Holds(dir, path)
	})
}

// forces counts how often --force is given. It takes two to remove a repository.
func (g gitCall) forces() (n int) {
	for _, flag := range g.flags.args {
		if flag.text == "--force" {
			n++
		} else if !strings.HasPrefix(flag.text, "--") {
			n += strings.Count(flag.text, "f")
		}
	}
	return n
}

// removeWorkTree follows git worktree remove, which takes the ignored files even without --force.
func (g gitCall) removeWorkTree(name value) {
	dir := g.real(g.absolute(name.text))
	if g.work != nil && !disk.Exists(dir) {
		for _, linked := range g.work.linked() {
			if strings.HasSuffix(linked, "/"+name.text) {
				dir = linked
			}
		}
	}
	g.work = g.workAt(dir)
	if g.work == nil || g.work.top != dir {
		return
	}
	g.discard(nil, func(w *work) []string {
		deletion := sweep{judge: g.judge, top: dir, root: dir, picked: everything}
		if g.flags.has("-f --force") {
			return relativeTo(dir, deletion.all(w))
		}
		return relativeTo(dir, deletion.ignored(w.Ignored))
	})
}

func relativeTo(dir string, paths []string) (relative []string) {
	for _, path := range paths {
		rel, _ := under(dir, path)
		relative = append(relative, rel)
	}
	return relative
}
