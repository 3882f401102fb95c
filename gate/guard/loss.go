package guard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/generated"
	"rein/internal/git"
)

// manyFiles is how many files of one folder are named. Past that, the folder stands for them.
const manyFiles = 100

// A sweep is a deletion in one work tree. It finds the files that neither git nor a
// build could bring back. All its paths are absolute, apart from git's entries.
type sweep struct {
	*judge
	top    string // the work tree
	root   string // nothing outside this goes
	picked func(file string) bool
	// sparesRepositories is set where the repositories inside are left alone.
	sparesRepositories bool
}

func everything(string) bool { return true }

// lost lists the picked files at a path in the project that git could not restore.
func (s *scope) lost(path string, picked func(string) bool) []string {
	deletion := sweep{judge: s.judge, top: s.project, root: path, picked: picked}
	// What lies in node_modules and its like needs no question to git.
	if rel, _ := under(s.project, path); generated.Likely(rel) && len(deletion.walk(path, ifUntracked)) == 0 {
		return nil
	}
	w := s.workAt(path)
	if w == nil || w.load() != nil {
		return deletion.walk(path, ifIgnored)
	}
	deletion.top = w.top
	return deletion.all(w)
}

func (d sweep) all(w *work) []string {
	var files []string
	for _, file := range w.tracked() {
		if path := filepath.Join(d.top, file); disk.Holds(d.root, path) && d.picked(path) {
			files = append(files, path)
		}
	}
	return slices.Concat(files, d.untracked(w.Untracked), d.ignored(w.Ignored))
}

func (d sweep) untracked(entries []string) []string { return d.among(entries, ifUntracked) }

// ignored also looks for work trees that were put among generated files.
func (d sweep) ignored(entries []string) []string {
	files := d.among(entries, ifIgnored)
	for _, dir := range git.LinkedWorkTrees(d.top) {
		hides := func(entry string) bool { return disk.Holds(filepath.Join(d.top, entry), dir) }
		if disk.Holds(d.root, dir) && slices.ContainsFunc(entries, hides) {
			files = append(files, d.repository(dir)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// among returns the work in some entries of git's status.
func (d sweep) among(entries []string, made standard) (files []string) {
	for _, entry := range entries {
		path := filepath.Join(d.top, entry)
		switch {
		case disk.Holds(path, d.root):
			files = append(files, d.walk(d.root, made)...)
		case !disk.Holds(d.root, path):
		case made.byName(entry):
			files = append(files, d.strays(entry, made)...)
		case len(files) > manyFiles && !strings.HasSuffix(entry, "/"):
			// The answer is known, so the rest need not be opened.
			if d.picked(path) {
				files = append(files, path)
			}
		default:
			files = append(files, d.walk(path, made)...)
		}
	}
	return files
}

// walk returns the work at a path of which git has nothing.
func (d sweep) walk(start string, made standard) (files []string) {
	err := filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		d.walked++
		rel, _ := under(d.top, path)
		switch {
		case errors.Is(err, os.ErrNotExist):
		case err != nil:
			return err
		case d.walked > maxWalked || len(files) > manyFiles:
			return errTooMany
		case entry.Type().IsRegular() && made.byName(rel):
			files = append(files, d.strays(rel, made)...)
		case !entry.IsDir():
			if entry.Type().IsRegular() && d.picked(path) && !made.byContent(path) && !d.isCopy(path) && !d.isExpendable(path) {
				files = append(files, path)
			}
		case made.byName(rel+"/") || (path != d.top && generated.IsMarked(path)):
			files = append(files, d.strays(rel+"/", made)...)
			return fs.SkipDir
		case path != d.top && disk.Exists(path+"/.git"):
			files = append(files, d.repository(path)...)
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return []string{start}
	}
	return files
}

// strays returns the work at a path that bears the name of a build's output.
func (d sweep) strays(entry string, made standard) (files []string) {
	if !made.mayHideWork {
		return nil
	}
	for _, file := range generated.Strays(d.top, entry) {
		if path := filepath.Join(d.top, file); d.picked(path) && !d.isCopy(path) {
			files = append(files, path)
		}
	}
	return files
}

var errTooMany = errors.New("too many files")

// A standard says which files a tool makes again. It is stricter for those that git does not ignore.
type standard struct {
	byName, byContent func(path string) bool
	// mayHideWork is set where byName answers for a whole folder that people use too.
	mayHideWork bool
}

var (
	ifUntracked = standard{generated.Always, generated.IsBuilt, false}
	ifIgnored   = standard{generated.WhenIgnored, generated.IsBuiltWhenIgnored, true}
)

func (j *judge) isExpendable(path string) bool { return j.IsExpendable != nil && j.IsExpendable(path) }

// toolSettings are what an editor or a client leaves in each work tree that it opens.
const toolSettings = ".idea/* .vscode/*"

// isCopy reports whether a file of a linked work tree is in the main one too, as a .env often is.
func (d sweep) isCopy(path string) bool {
	main := git.MainWorkTree(d.top)
	if main == "" || disk.Holds(d.root, main) {
		return false
	}
	const most = 64 << 10
	rel, _ := under(d.top, path)
	if matchesOne(toolSettings, rel) || isLocalSettings(rel) {
		return true
	}
	content := disk.Start(path, most)
	return content != "" && len(content) < most && content == disk.Start(filepath.Join(main, rel), most)
}

// repository returns the work in a repository or a linked work tree that lies inside another.
func (d sweep) repository(dir string) []string {
	if d.sparesRepositories || !disk.Exists(dir+"/.git") {
		return nil
	}
	if disk.IsFolder(dir+"/.git") && d.picked(dir+"/.git/HEAD") && !d.isScratchClone(dir) {
		return []string{dir}
	}
	w := d.workAt(dir)
	if w.load() != nil {
		return []string{dir}
	}
	d.top = dir
	return d.all(w)
}

// isScratchClone reports a repository that a tool put among the project's generated files.
func (p places) isScratchClone(path string) bool {
	rel, _ := under(p.project, path)
	top, _, _ := strings.Cut(rel, "/")
	return generated.Likely(rel) || generated.IsOutputFolder(top) || top == "vendor"
}

// isOwnScratch reports whether the session made all that a deletion by name would lose.
func (s *scope) isOwnScratch(path string, lost []string) bool {
	w := s.workAt(path)
	if s.IsOwn == nil || w == nil || path == s.project {
		return false
	}
	changed := w.tracked()
	for _, file := range lost {
		rel, _ := under(w.top, file)
		if slices.Contains(changed, rel) {
			return false
		}
		// The session knows which untracked files were there at its start. Of other files it
		// knows only when they changed, so they count only in a folder that it made.
		_, untracked := slices.BinarySearch(w.Untracked, rel)
		listed := untracked && !generated.Likely(rel)
		if !listed && !disk.IsFolder(file) && !s.IsOwn(filepath.Dir(file)) {
			return false
		}
	}
	return s.holdsOnlyOwn(path) && (len(lost) != 1 || !disk.IsFolder(lost[0]) || s.IsOwn(lost[0]))
}

// holdsOnlyOwn tells a scratch folder from one that also holds older files.
func (s *scope) holdsOnlyOwn(path string) bool {
	own := true
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		s.walked++
		rel, _ := under(s.project, file)
		switch {
		case err != nil || s.walked > maxWalked:
			own = false
		case entry.IsDir() && generated.Always(rel+"/"):
			return fs.SkipDir
		case !entry.IsDir():
			own = generated.Always(rel) || s.IsOwn(file)
		}
		if !own {
			return fs.SkipAll
		}
		return nil
	})
	return own
}
