package git

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/internal/parallel"
)

// A listing is every entry of the tree that was last listed. One command's detection, checks and reviewer all ask for the same tree.
type listing struct {
	mu    sync.Mutex
	tree  ID
	lines []string
}

// listAll returns the lines of ls-tree, with the folders. The caller must not change them.
func (r *Repo) listAll(tree ID) ([]string, error) {
	last := &r.listing
	last.mu.Lock()
	defer last.mu.Unlock()
	if last.tree != tree || !r.isID(tree) {
		out, err := r.Command("ls-tree", "-r", "-t", "-z", "--full-tree", string(tree)).With("GIT_FLUSH=0").Output()
		if err != nil {
			return nil, err
		}
		last.tree, last.lines = tree, splitNUL(out)
	}
	return last.lines, nil
}

// TreeFiles lists the paths in a tree.
func (r *Repo) TreeFiles(tree ID) ([]string, error) {
	lines, err := r.listAll(tree)
	files := make([]string, 0, len(lines))
	for _, line := range lines {
		if meta, name, _ := strings.Cut(line, "\t"); !strings.HasPrefix(meta, "040000") {
			files = append(files, name)
		}
	}
	return files, err
}

// Contents are the paths that a checkout of a tree holds.
type Contents struct {
	Tree  ID
	Files []string // as TreeFiles lists them
	// Conversions changes when a checkout could write the same blob in another way.
	Conversions string

	isFolder map[string]bool // by path, with those in submodules
}

// Contents lists a tree, and the submodules of it that this clone has.
func (r *Repo) Contents(tree ID) (*Contents, error) {
	// Git says no where none of these is set.
	settings, err := r.Command("config", "--get-regexp", `^(filter\.|core\.(autocrlf|eol|symlinks|attributesfile)$)`).Output()
	if err != nil && !saidNo(err) {
		return nil, err
	}
	attributes, _ := os.ReadFile(filepath.Join(r.CommonDir, "info/attributes"))
	lines, err := r.listAll(tree)
	if err != nil {
		return nil, err
	}
	conversions := slices.Concat(settings, attributes)
	c := &Contents{Tree: tree, Files: make([]string, 0, len(lines)), isFolder: make(map[string]bool, len(lines))}
	for _, line := range lines {
		meta, name, _ := strings.Cut(line, "\t")
		isTree, isSubmodule := strings.HasPrefix(meta, "040000"), strings.HasPrefix(meta, "160000")
		c.isFolder[name] = isTree || isSubmodule
		if !isTree {
			c.Files = append(c.Files, name)
		}
		if path.Base(name) == ".gitattributes" {
			conversions = append(conversions, line...)
		}
		if isSubmodule && r.hasSubmodule(name) {
			inner, err := r.submoduleContents(name, ID(strings.Fields(meta)[2]))
			if err != nil {
				return nil, err
			}
			for file, isFolder := range inner.isFolder {
				c.isFolder[name+"/"+file] = isFolder
			}
			c.isFolder[name+"/.git"] = false
			conversions = append(conversions, inner.Conversions...)
		}
	}
	c.Conversions = string(r.BlobID(conversions))
	return c, nil
}

func (r *Repo) hasSubmodule(name string) bool {
	_, err := os.Lstat(filepath.Join(r.WorkTree, name, ".git"))
	return r.WorkTree != "" && err == nil
}

func (r *Repo) submoduleContents(name string, commit ID) (*Contents, error) {
	sub, err := OpenEnv(filepath.Join(r.WorkTree, name), CleanEnv(r.env))
	if err != nil {
		return nil, err
	}
	defer sub.Close()
	return sub.Contents(commit)
}

// Has reports whether there is a file or a folder at the path.
func (c *Contents) Has(name string) bool {
	_, ok := c.isFolder[name]
	return ok
}

// Extras lists what a folder holds beside the contents, ignored or not. A folder is one entry, as is one
// that cannot be read. Git's own lists leave out sockets, pipes and whatever is named .git.
func (c *Contents) Extras(top string) (extras []string) {
	for level := []string{""}; len(level) > 0; {
		read := parallel.Map(level, func(folder string) folderEntries { return c.readFolder(top, folder) })
		level = nil
		for _, found := range read {
			extras, level = append(extras, found.extras...), append(level, found.folders...)
		}
	}
	return extras
}

// folderEntries are the extras in one folder, and the folders in it that belong there. Their names end with a slash.
type folderEntries struct{ extras, folders []string }

func (c *Contents) readFolder(top, folder string) (found folderEntries) {
	entries, err := os.ReadDir(filepath.Join(top, folder))
	if err != nil && folder != "" {
		found.extras = append(found.extras, strings.TrimSuffix(folder, "/"))
	}
	for _, e := range entries {
		name := folder + e.Name()
		isFolder, known := c.isFolder[name]
		switch {
		case name == ".git", known && e.Name() == ".git":
		case !known, isFolder != e.IsDir():
			found.extras = append(found.extras, name)
		case isFolder:
			found.folders = append(found.folders, name+"/")
		}
	}
	return found
}
