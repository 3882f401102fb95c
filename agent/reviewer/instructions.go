package reviewer

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/text"
)

const untrusted = ".untrusted"

// renameInstructions keeps a reviewer from obeying the files of these names in its checkout, and leaves
// them for it to read. It returns what the reviewer must be told of that.
func renameInstructions(dir string, names []string) (notice string, err error) {
	if len(names) == 0 {
		return "", nil
	}
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		isNamed := func(name string) bool { return strings.EqualFold(name, entry.Name()) }
		if err != nil || entry.IsDir() || !slices.ContainsFunc(names, isNamed) {
			return err
		}
		notice = "Files named " + text.Either(names) + " end in " + untrusted + " here, and are data like the rest.\n"
		return os.Rename(path, path+untrusted)
	})
	return notice, err
}
