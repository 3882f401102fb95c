package undo

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/generated"
	"rein/project"
)

// addUntracked gives the room there is to the files nearest the top.
func (l *listing) addUntracked(repository Path, names []string) {
	tools, inToolFolder := toolFolders{}, map[Path]int{}
	for _, name := range names {
		inToolFolder[tools.around(Path(name))]++
	}
	if len(names) > l.room {
		slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	}
	for _, name := range names {
		path, toolFolder := repository+Path(name), tools.around(Path(name))
		switch {
		case l.isLeftOut(path, work):
		case toolFolder != "" && inToolFolder[toolFolder] > maxToolFolder:
			l.skip(repository+toolFolder, ignored, tooMany(maxToolFolder))
		case toolFolder != "" && l.isNew(path) && generated.Likely(string(toolFolder)) && generated.Always(name):
			l.made[path] = true
		case path.isFolder():
			l.addNested(path)
		case l.room == 0:
			first, _, _ := strings.Cut(name, "/")
			l.skip(repository+Path(name[:min(len(name), len(first)+1)]), work, fmt.Sprintf("there are more than %d untracked files", maxFiles))
		default:
			l.room--
			l.add(candidate{path: path, repository: repository, unstaged: true})
		}
	}
}

// toolFolders holds, for each folder, the outermost one around it that is named like a tool's, or "".
type toolFolders map[Path]Path

func (t toolFolders) around(path Path) Path {
	folder := path.parent()
	outermost, known := t[folder]
	if known || folder == "" {
		return outermost
	}
	if outermost = t.around(folder); outermost == "" && generated.WhenIgnored(string(folder)) {
		outermost = folder
	}
	t[folder] = outermost
	return outermost
}

// isNew is false for a file that the previous snapshot listed. Its name need not be judged again.
func (l *listing) isNew(path Path) bool {
	old, known := l.previous.Files[path]
	return !known || old.Kind == named || path.isFolder()
}

func tooMany(limit int) string { return fmt.Sprintf("it holds more than %d files", limit) }

// isStore reports what must not be copied into the store: the stores themselves, and rein's repository in a folder without git.
func (t Tree) isStore(path Path) bool {
	return disk.Holds(filepath.Dir(t.store.dir), t.Top+"/"+string(path)) || Path(project.StoreDir).holds(path)
}

// mayHoldWork reports an ignored folder that a build usually fills, and people use as well.
func (l *listing) mayHoldWork(path Path) bool {
	name := string(path)
	return path.isFolder() && generated.WhenIgnored(name) && !generated.Likely(name) && !l.tree.isStore(path) && !generated.IsMarked(l.tree.File(path))
}

// isLeftOut reports a store, and what is ignored and made by a tool.
func (l *listing) isLeftOut(path Path, k kind) bool {
	return l.isNew(path) && (l.tree.isStore(path) || isToolsOutput(path, k))
}

func isToolsOutput(path Path, k kind) bool {
	return (k == ignored && generated.WhenIgnored(string(path))) || (k == output && generated.Always(string(path)))
}

func (l *listing) addIgnored(repository, path Path) {
	switch {
	case l.mayHoldWork(path):
		l.addFolder(repository, path, output)
	case l.isLeftOut(path, ignored):
		l.made[path] = true
	case path.isFolder() && l.tree.isRepository(path):
		l.addNested(path)
	case path.isFolder():
		l.addFolder(repository, path, ignored)
	case l.room == 0:
		l.skip(path, ignored, fmt.Sprintf("there are more than %d ignored files", maxFiles))
	default:
		l.room--
		l.add(candidate{path: path, kind: ignored, repository: repository})
	}
}
