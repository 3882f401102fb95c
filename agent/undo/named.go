package undo

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"rein/internal/disk"
	"rein/internal/generated"
)

// filesAt returns the files that a call names, and in a folder that it names those that
// a snapshot does not keep by itself.
func (k *keeper) filesAt(names []string) (files []Path, tooMany []NotKept) {
	for _, name := range names {
		path := k.PathOf(name)
		if stampOf(name).isLink() {
			files = append(files, path)
			// Writing to a link replaces the file that it leads to.
			if name = disk.Resolve(name); disk.IsFolder(name) {
				continue
			}
			path = k.PathOf(name)
		}
		switch {
		case !stampOf(name).isFolder():
			files = append(files, path)
		case path == "":
			files, tooMany = k.addFilesIn("", files, tooMany)
		case !generated.WhenIgnored(filepath.Base(name) + "/"):
			files, tooMany = k.addFilesIn(path+"/", files, tooMany)
		}
	}
	return slices.DeleteFunc(files, k.isStore), tooMany
}

func (k *keeper) addFilesIn(folder Path, files []Path, tooMany []NotKept) ([]Path, []NotKept) {
	s := k.current()
	var unlisted []Path
	if folder.isOutside() || isTooWide(k.Top) || s.isSkipped(folder) {
		unlisted = append(unlisted, folder)
	}
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		switch f := s.Files[path]; {
		case f.NotKept == "" || f.NotKept == built || f.Kind.isRestless() || !folder.holds(path):
		case path.isFolder():
			unlisted = append(unlisted, path)
		default:
			files = append(files, path)
		}
	}
	for _, root := range unlisted {
		isTools := func(inner Path) bool { return generated.WhenIgnored(string(inner[len(root):])) || k.isStore(inner) }
		found, fits := k.walkPast(root, maxFiles-len(files), isTools)
		if files = append(files, slices.DeleteFunc(found, Path.isFolder)...); !fits {
			tooMany = append(tooMany, NotKept{cmp.Or(root, wholeTree), fmt.Sprintf("the call concerns more than %d files", maxFiles)})
		}
	}
	return files, tooMany
}

func (k *keeper) notKeptOf(paths []Path) (notKept []NotKept) {
	for _, path := range paths {
		if why := k.current().Files[path].NotKept; why != "" {
			notKept = append(notKept, NotKept{path, why})
		}
	}
	return notKept
}
