package undo

import (
	"cmp"
	"os"

	"rein/internal/generated"
)

// wholeTree stands for the top where that is skipped, since an empty path is no folder's name.
const wholeTree Path = "./"

// addFolder lists a folder that git does not look into: all of its files, or none.
func (l *listing) addFolder(repository, folder Path, k kind) {
	name := cmp.Or(folder, wholeTree)
	if before := l.previous.Files[name]; before.NotKept != "" && !l.thorough {
		l.skip(name, before.Kind, before.NotKept)
		return
	}
	limit := min(folderLimit(folder, k), l.room)
	found, fits := l.tree.walk(folder, limit)
	if !fits {
		l.skip(name, cmp.Or(k, ignored), tooMany(limit))
		return
	}
	l.room -= len(found)
	for _, path := range found {
		switch {
		case l.isLeftOut(path, k):
			l.made[path] = true
		case !path.isFolder():
			l.add(candidate{path: path, kind: k, repository: repository})
		case k == output: // a clone among the output is a tool's
			l.made[path] = true
		case l.tree.isRepository(path):
			l.addNested(path)
		default:
			l.addFolder(repository, path, k)
		}
	}
}

func folderLimit(folder Path, k kind) int {
	switch {
	case k == output || isReins(folder):
		return maxOutputFolder
	case generated.WhenIgnored(string(folder)):
		return maxToolFolder
	case k == ignored:
		return maxIgnoredFolder
	default:
		return maxFiles / 2
	}
}

// walk lists a folder's files, unless there are more than the limit. It lists without entering
// them the folders that have limits of their own: a repository, a tool's, rein's, and those at the top.
func (t Tree) walk(root Path, limit int) (found []Path, fits bool) {
	isTools := generated.WhenIgnored(string(root))
	standsAlone := func(folder Path) bool {
		isNewlyTools := !isTools && generated.WhenIgnored(string(folder))
		return root == "" || isReins(folder) || t.isRepository(folder) || t.isStore(folder) || isNewlyTools
	}
	return t.walkPast(root, limit, standsAlone)
}

// walkPast is walk with a choice of the folders that it does not enter.
func (t Tree) walkPast(root Path, limit int, standsAlone func(Path) bool) (found []Path, fits bool) {
	for pending := []Path{root}; len(pending) > 0; pending = pending[1:] {
		entries := readFolder(t.File(pending[0]), limit+1)
		if limit -= len(entries); limit < 0 {
			return nil, false
		}
		for _, e := range entries {
			path := pending[0] + Path(e.Name())
			switch {
			case !e.IsDir():
				found = append(found, path)
			case standsAlone(path + "/"):
				found = append(found, path+"/")
			default:
				pending = append(pending, path+"/")
			}
		}
	}
	return found, true
}

// readFolder returns at most so many entries, and none of a folder that cannot be read.
func readFolder(dir string, most int) []os.DirEntry {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	entries, _ := f.ReadDir(most)
	return entries
}
