package undo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/generated"
	"rein/internal/git"
	"rein/internal/project"
)

// A kind is the reason why a path is in a snapshot.
type kind string

const (
	work    kind = ""        // modified, staged or untracked
	ignored kind = "ignored" // kept if it is small
	named   kind = "named"   // followed only while a call that names it is open
	// foreign is a file of rein's, or in a worktree inside this one. Others change it all the
	// time, so only its removal with its whole folder is part of a step here.
	foreign kind = "foreign"
)

// A candidate is a path that a snapshot looks at.
type candidate struct {
	path Path
	kind kind
	// repository is the folder of the one that holds the path.
	repository Path
	// head and staged are its versions there. They are equal if nothing is staged.
	head, staged git.Version
	unstaged     bool
	// clean is set for a file that is known to be as in HEAD.
	clean bool
	// skipped says why a folder's files are not listed.
	skipped string
}

// A listing is every path of a tree that may hold something that git lacks.
type listing struct {
	tree     Tree
	previous *snapshot
	// thorough is set to look again at what was too much last time, and at what git does not watch.
	thorough bool

	candidates map[Path]candidate
	heads      map[Path]git.ID // of each repository
	submodules map[Path]bool
	worktrees  map[Path]bool
	made       map[Path]bool // ignored, and made by a tool
	unwatched  []unwatchedFile
	room       int // how many more untracked or ignored files may be listed
}

// An unwatchedFile is tracked, but marked so that git status does not look at it.
type unwatchedFile struct {
	Path       Path        `json:"path"`
	Repository Path        `json:"repository,omitzero"`
	Version    git.Version `json:"version"`
}

// The reasons why a folder is skipped, besides its size.
const (
	gitsOwn     = "it is git's own folder"
	ownWorktree = "it is a worktree, which has its own steps"
)

func (t Tree) list(previous *snapshot, thorough bool) (*listing, error) {
	l := &listing{tree: t, previous: previous, thorough: thorough, room: maxFiles,
		candidates: map[Path]candidate{}, heads: map[Path]git.ID{}, submodules: map[Path]bool{},
		worktrees: map[Path]bool{}, made: map[Path]bool{}}
	var err error
	switch {
	case isTooWide(t.Top) || !disk.IsFolder(t.Top):
	case t.isRepository(""):
		err = l.addRepository("")
	default:
		l.addFolder("", "", work)
	}
	// A submodule that had work is asked once more, to learn where that work went.
	for folder := range previous.Heads {
		if _, listed := l.heads[folder]; !listed && err == nil && folder != "" && t.isRepository(folder) && previous.hasWorkIn(folder) {
			l.addNested(folder)
		}
	}
	if !thorough {
		l.unwatched = previous.Unwatched
	}
	for _, f := range l.unwatched {
		if _, listed := l.candidates[f.Path]; !listed {
			l.add(candidate{path: f.Path, repository: f.Repository, head: f.Version, staged: f.Version, unstaged: true})
		}
	}
	return l, err
}

func (t Tree) isRepository(folder Path) bool {
	dotGit := filepath.Join(t.File(folder), ".git")
	return stampOf(dotGit).isFile() || disk.Exists(dotGit+"/HEAD")
}

func (l *listing) add(c candidate) {
	if l.worktrees[c.repository] || (c.kind == ignored && isReins(c.path)) {
		c.kind = foreign
	}
	l.candidates[c.path] = c
}

func isReins(path Path) bool { return Path(gate.Dir).holds(path) }

func (l *listing) skip(folder Path, k kind, why string) {
	l.add(candidate{path: folder, kind: k, skipped: why})
}

func (l *listing) addRepository(folder Path) error {
	var unwatched []unwatchedFile
	listed := make(chan struct{})
	go func() {
		defer close(listed)
		if l.thorough {
			unwatched = l.tree.unwatchedIn(folder)
		}
	}()
	dirty, err := l.tree.repository(folder).Dirty()
	if <-listed; err != nil {
		return err
	}
	l.heads[folder], l.unwatched = dirty.Head, append(l.unwatched, unwatched...)
	if disk.IsFolder(l.tree.File(folder + ".git")) {
		l.skip(folder+".git/", ignored, gitsOwn)
	}
	l.addUntracked(folder, dirty.Untracked)
	for _, name := range dirty.Ignored {
		l.addIgnored(folder, folder+Path(name))
	}
	// These come last, since a file that has left the index is untracked or ignored as well.
	for _, f := range dirty.Tracked {
		l.addTracked(folder, f)
	}
	return nil
}

// unwatchedIn leaves out the files that a sparse checkout has left out.
func (t Tree) unwatchedIn(folder Path) (files []unwatchedFile) {
	marked, _ := t.repository(folder).Unwatched() // git status fails for the same reasons
	for _, f := range marked {
		if path := folder + Path(f.Path); len(files) < maxFiles && stampOf(t.File(path)).isFile() {
			files = append(files, unwatchedFile{path, folder, f.New})
		}
	}
	return files
}

func (l *listing) addTracked(repository Path, f git.DirtyFile) {
	path := repository + Path(f.Path)
	if f.Submodule && l.tree.isRepository(path) {
		l.submodules[path+"/"] = true
		l.addNested(path + "/")
		return
	}
	_, untracked := l.candidates[path]
	l.add(candidate{path: path, repository: repository, head: f.Head, staged: f.Staged, unstaged: f.Unstaged || untracked})
}

// addNested takes a repository inside the tree. One that fails must not fail the rest.
func (l *listing) addNested(folder Path) {
	link, _ := os.ReadFile(filepath.Join(l.tree.File(folder), ".git"))
	if strings.HasSuffix(filepath.Dir(string(link)), "/worktrees") {
		l.worktrees[folder] = true
		l.skip(folder, foreign, ownWorktree)
	}
	switch {
	case l.worktrees[folder] && !l.thorough: // there may be many, and each costs a process
	case len(l.heads) > maxRepositories:
		l.skip(folder, work, fmt.Sprintf("there are more than %d repositories here", maxRepositories))
	default:
		if err := l.addRepository(folder); err != nil {
			l.skip(folder, work, err.Error())
		}
	}
}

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

// isLeftOut reports a store, and what is ignored and made by a tool.
func (l *listing) isLeftOut(path Path, k kind) bool {
	return l.isNew(path) && (l.tree.isStore(path) || (k == ignored && generated.WhenIgnored(string(path))))
}

func (l *listing) addIgnored(repository, path Path) {
	switch {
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
