package git

import (
	"os"
	"path/filepath"
	"strings"
)

// A WorkTree is asked about its files with one process for each question, and
// no open repository. Nothing here writes the index.
type WorkTree struct {
	Top string
	Env []string
}

// Dirty is every way in which a work tree differs from its HEAD.
type Dirty struct {
	Head    ID // empty before the first commit
	Tracked []DirtyFile
	// Untracked ends with a slash only for a repository inside this one.
	Untracked []string
	// Ignored ends with a slash for a folder that is ignored as a whole.
	Ignored []string
}

// A DirtyFile is a tracked path that differs from HEAD, in the index or on disk.
type DirtyFile struct {
	Path         string
	Head, Staged Version
	Unstaged     bool // the file differs from Staged
	Submodule    bool
}

func (w WorkTree) command(args ...string) *Command {
	return NewCommand(w.Top, w.Env, args...).With("GIT_OPTIONAL_LOCKS=0", "GIT_CEILING_DIRECTORIES="+filepath.Dir(w.Top))
}

// Dirty runs git status.
func (w WorkTree) Dirty() (Dirty, error) {
	out, err := w.command("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=none").Output()
	var d Dirty
	if err != nil {
		return d, err
	}
	for _, line := range splitNUL(out) {
		switch line[0] {
		case '#':
			if id, ok := strings.CutPrefix(line, "# branch.oid "); ok {
				d.Head, _ = ParseID(id)
			}
		case '?':
			d.Untracked = append(d.Untracked, line[2:])
		case '!':
			d.Ignored = append(d.Ignored, line[2:])
		case '1':
			// 1 XY submodule modeHEAD modeIndex modeFile idHEAD idIndex path
			f := strings.SplitN(line, " ", 9)
			d.Tracked = append(d.Tracked, DirtyFile{Path: f[8], Head: version(f[3], f[6]), Staged: version(f[4], f[7]),
				Unstaged: f[1][1] != '.', Submodule: f[2][0] == 'S'})
		case 'u':
			// u XY submodule mode1 mode2 mode3 modeFile id1 id2 id3 path
			f := strings.SplitN(line, " ", 11)
			ours := version(f[4], f[8])
			d.Tracked = append(d.Tracked, DirtyFile{Path: f[10], Head: ours, Staged: ours, Unstaged: true, Submodule: f[2][0] == 'S'})
		}
	}
	return d, nil
}

// Unwatched lists the tracked files that git status does not look at: those marked
// assume-unchanged or skip-worktree. Each New is the index's version.
func (w WorkTree) Unwatched() ([]Change, error) {
	out, err := w.command("ls-files", "-z", "-v", "--stage", "--sparse").Output()
	var files []Change
	for line := range strings.SplitSeq(string(out), "\x00") {
		if line == "" || line[0] == 'H' || line[0] == 'M' {
			continue
		}
		// tag mode id stage TAB path
		about, path, _ := strings.Cut(line, "\t")
		if f := strings.Fields(about); len(f) == 4 {
			files = append(files, Change{Path: path, New: version(f[1], f[2])})
		}
	}
	return files, err
}

// Between lists the files that differ between two commits.
func (w WorkTree) Between(from, to ID) ([]Change, error) {
	out, err := w.command("diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--end-of-options", string(from), string(to)).Output()
	return rawChanges(out), err
}

// LatelyCommitted returns the changes of the latest commits on HEAD and the branches.
func (w WorkTree) LatelyCommitted() ([]Change, error) {
	out, err := w.command("log", "-z", "--format=", "--raw", "--root", "--no-renames", "--no-abbrev", "--no-show-signature",
		"--max-count=20", "--ignore-missing", "--branches", "HEAD", "--").Output()
	return rawChanges(out), err
}

// Commit returns the commit that a name stands for, or "".
func (w WorkTree) Commit(name string) ID {
	id, _ := w.command("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}").Line()
	return ID(id)
}

// Stashed returns the changes in the latest stash, its untracked files too.
func (w WorkTree) Stashed() ([]Change, error) {
	out, err := w.command("stash", "show", "--include-untracked", "--raw", "-z", "--no-abbrev", "--no-renames").Output()
	return rawChanges(out), err
}

// rawChanges reads the output of --raw -z, which has no renames.
func rawChanges(out []byte) (changes []Change) {
	for f := splitNUL(out); len(f) >= 2; f = f[2:] {
		// :oldMode newMode oldID newID status
		if about := strings.Fields(strings.TrimLeft(f[0], ":\n")); len(about) == 5 {
			changes = append(changes, Change{Path: f[1], Old: version(about[0], about[2]), New: version(about[1], about[3])})
		}
	}
	return changes
}

// Export writes some files of a commit under dir, as a checkout would make them.
// A file that the commit lacks is an error, which does not stop the others.
func (w WorkTree) Export(commit ID, paths []string, dir string) error {
	index := dir + ".index"
	defer func() { _ = os.Remove(index) }()
	aside := func(args ...string) *Command {
		settings := []string{"-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false"}
		return w.command(append(settings, args...)...).With("GIT_INDEX_FILE=" + index)
	}
	if err := aside("read-tree", "--end-of-options", string(commit)).Run(); err != nil {
		return err
	}
	return aside("checkout-index", "--force", "-z", "--stdin", "--prefix="+dir+"/").Input(joinNUL(paths)).Run()
}

// ReadBlobs is Repo.ReadBlobs.
func (w WorkTree) ReadBlobs(ids []ID, limit int64, each func(i int, data []byte, ok bool) error) error {
	repo, err := OpenEnv(w.Top, w.Env)
	if err != nil {
		return err
	}
	defer repo.Close()
	return repo.ReadBlobs(ids, limit, each)
}
