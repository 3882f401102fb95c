package checks

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/detect"
	"rein/internal/generated"
	"rein/internal/git"
)

// byproducts are files that a check may create without changing what it checks.
var byproducts = []string{
	"Cargo.lock", "uv.lock", "poetry.lock", ".terraform.lock.hcl", "Gemfile.lock", "deno.lock", "Package.resolved",
	".coverage", "*.tsbuildinfo",
}

// WorkTree returns the tree of the files as they are now, and the untracked
// files in it: those are checked along with the rest.
func WorkTree(repo *git.Repo, status git.Status) (tree git.ID, untracked []string, err error) {
	if len(status.Unmerged) > 0 {
		return "", nil, git.ErrUnmerged
	}
	if len(status.Untracked) > 0 {
		if untracked, err = repo.Untracked(generated.Excludes(), status.Untracked...); err != nil {
			return "", nil, err
		}
	}
	tree, err = repo.WorkTreeOf(status, untracked)
	return tree, untracked, err
}

// maxManifest is the largest file that detection reads.
const maxManifest = 8 << 20

func keepMattering(paths []string) []string {
	paths = slices.DeleteFunc(paths, func(p string) bool { return !detect.Matters(p) })
	slices.Sort(paths)
	return paths
}

// A Finder detects the project in a folder.
type Finder func(dir string) (detect.Project, error)

// In returns the Finder for some files.
func In(files detect.Files) Finder {
	found := map[string]func() (detect.Project, error){}
	return func(dir string) (detect.Project, error) {
		if found[dir] == nil {
			found[dir] = sync.OnceValues(func() (detect.Project, error) { return detect.Find(files, dir) })
		}
		return found[dir]()
	}
}

// InTree returns the Finder for a tree. It remembers its answers for the last
// tree, since listing a large one takes longer than all else in a cached run.
func InTree(repo *git.Repo, tree git.ID) Finder {
	type memo struct {
		Key      string
		Projects []detect.Project
	}
	file, key := filepath.Join(repo.GitDir, "rein-detected.json"), string(tree)+" "+buildStamp()
	var m memo
	if data, _ := os.ReadFile(file); json.Unmarshal(data, &m) != nil || m.Key != key {
		m = memo{Key: key}
	}
	list := sync.OnceValues(func() (detect.Files, error) { return treeFiles(repo, tree) })
	return func(dir string) (project detect.Project, err error) {
		if i := slices.IndexFunc(m.Projects, func(p detect.Project) bool { return p.Dir == dir }); i >= 0 {
			return m.Projects[i], nil
		}
		files, err := list()
		if err == nil {
			project, err = detect.Find(files, dir)
		}
		if err != nil {
			return project, err
		}
		m.Projects = append(m.Projects, project)
		// A memo that is lost or torn costs only the time to detect again.
		data, _ := json.Marshal(m)
		_ = os.WriteFile(file, data, 0o666)
		return project, nil
	}
}

// buildStamp changes when the program does, and with it perhaps what it detects.
func buildStamp() string {
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return time.Now().String()
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func treeFiles(repo *git.Repo, tree git.ID) (detect.Files, error) {
	paths, err := repo.TreeFiles(tree)
	return detect.Files{Paths: keepMattering(paths), Read: func(name string) ([]byte, error) {
		for range 8 {
			v, err := repo.VersionAt(tree, name)
			if err != nil || !v.IsBlob() {
				break
			}
			o, err := repo.Read(string(v.ID()))
			if err != nil || !strings.HasPrefix(string(v), "120000") {
				return o.Data[:min(len(o.Data), maxManifest)], err
			}
			name = path.Join(path.Dir(name), string(o.Data))
		}
		return nil, fs.ErrNotExist
	}}, err
}

// WorkFiles returns the work tree's content for detection.
func WorkFiles(repo *git.Repo) (detect.Files, error) {
	paths, err := repo.WorkFiles(generated.Excludes())
	paths = slices.DeleteFunc(keepMattering(paths), func(p string) bool {
		// There are too many source files to look at each, and none decides a command.
		if slices.Contains([]string{".go", ".rs", ".ts", ".tsx", ".js", ".jsx"}, path.Ext(p)) && !strings.Contains(p, ".config.") && len(paths) > 1000 {
			return false
		}
		_, err := os.Lstat(filepath.Join(repo.WorkTree, p))
		return err != nil
	})
	return detect.Files{Paths: paths, Read: readIn(repo.WorkTree)}, err
}

// FolderFiles returns the content of a folder that is not in a repository.
func FolderFiles(dir string) (detect.Files, error) {
	var paths []string
	excludes := generated.Excludes()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil && name == ".":
			return err
		case err != nil, d.IsDir() && (d.Name() == ".git" || d.Name() == "target" || slices.Contains(excludes, d.Name()+"/")):
			return fs.SkipDir
		case !d.IsDir() && detect.Matters(name):
			paths = append(paths, name)
		}
		return nil
	})
	return detect.Files{Paths: keepMattering(paths), Read: readIn(dir)}, err
}

// readIn follows no link out of the folder.
func readIn(dir string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		f, err := os.OpenInRoot(dir, name)
		if err != nil {
			return nil, fs.ErrNotExist
		}
		defer func() { _ = f.Close() }()
		return io.ReadAll(io.LimitReader(f, maxManifest))
	}
}
