package githooks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rein/internal/git"
)

// A folder is git's own hooks folder.
//
// A hook that is in the way moves to a sibling folder, among links to its old
// neighbours. So it keeps its name and its depth, and many hooks find their
// work by one or the other.
type folder struct {
	repo *git.Repo
	dir  string
}

const earlierFolder = "hooks-before-rein"

func (f folder) String() string { return f.dir }

func (f folder) earlier() string { return filepath.Join(filepath.Dir(f.dir), earlierFolder) }

// file returns where rein's hook is. The pre-commit framework, installed after
// rein, moves it aside and goes on running it.
func (f folder) file(name Name) string {
	file := filepath.Join(f.dir, string(name))
	if data, _ := os.ReadFile(file); strings.Contains(string(data), "pre-commit.com") && isOurs(file+".legacy") {
		return file + ".legacy"
	}
	return file
}

func (f folder) runs(name Name) bool { return isLive(f.file(name)) }

func (f folder) install(binary string) ([]string, error) {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return nil, err
	}
	for _, name := range namesFor(f.repo) {
		file := f.file(name)
		if _, err := os.Lstat(file); err == nil && !isOurs(file) {
			if err := f.moveAside(name); err != nil {
				return nil, err
			}
		}
		if err := writeScript(file, script(name, `"${0%/*}/../`+earlierFolder+`/`+string(name)+`"`, binary)); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (f folder) moveAside(name Name) error {
	if err := os.MkdirAll(f.earlier(), 0o777); err != nil {
		return err
	}
	neighbours, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	for _, n := range neighbours {
		if isHookName(n.Name()) || strings.HasSuffix(n.Name(), ".sample") || isOurs(filepath.Join(f.dir, n.Name())) {
			continue
		}
		if err := os.Symlink(neighbour(n.Name()), filepath.Join(f.earlier(), n.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	// Another tool may have overwritten rein's hook since it last moved one.
	aside := filepath.Join(f.earlier(), string(name))
	for i := 1; exists(aside); i++ {
		if replaced := fmt.Sprintf("%s.replaced-%d", aside, i); !exists(replaced) {
			if err := os.Rename(aside, replaced); err != nil {
				return err
			}
		}
	}
	return os.Rename(filepath.Join(f.dir, string(name)), aside)
}

func neighbour(name string) string { return "../hooks/" + name }

func isHookName(name string) bool {
	n := Name(name)
	return n == PreCommit || n == CommitMsg || n == PrePush || n == PreReceive
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

func (f folder) remove() ([]string, error) {
	for _, name := range namesFor(f.repo) {
		file, aside := f.file(name), filepath.Join(f.earlier(), string(name))
		var err error
		switch {
		case exists(aside) && (isOurs(file) || !exists(file)):
			err = os.Rename(aside, file)
		case isOurs(file):
			err = os.Remove(file)
		}
		if err != nil {
			return nil, err
		}
	}
	links, _ := os.ReadDir(f.earlier())
	for _, link := range links {
		if target, _ := os.Readlink(filepath.Join(f.earlier(), link.Name())); target == neighbour(link.Name()) {
			_ = os.Remove(filepath.Join(f.earlier(), link.Name()))
		}
	}
	_ = os.Remove(f.earlier()) // stays while it holds a hook that has no place to go back to
	return nil, nil
}
