package usage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"rein/agent/builtin/sessions"
	"rein/agent/client/all"
	"rein/gate"
	"rein/internal/disk"
	"rein/project"
	"rein/project/identity"
)

const (
	clientSuffix  = ".jsonl"
	journalSuffix = ".jsonl.zst"
	sessionsDir   = gate.Dir + "/sessions"
)

// A scope is the folders of a project, free of links.
type scope struct {
	worktrees []string
	workDir   string
}

func scopeOf(p *project.Project) (s scope, err error) {
	if p == nil {
		return s, nil
	}
	if s.workDir, err = p.WorkDir(); err != nil {
		return s, err
	}
	s.workDir = disk.Resolve(s.workDir)
	dirs, err := p.Repo.Checkouts()
	for _, dir := range dirs {
		s.worktrees = append(s.worktrees, disk.Resolve(dir))
	}
	return s, err
}

// couldBeFolder reports whether a session's word for its folder is one that could exist.
func couldBeFolder(dir string) bool { return filepath.IsAbs(dir) && len(dir) <= 4096 }

// worktreeOf returns the project's worktree that holds a folder, or "". A
// repository inside a worktree is another project.
func (s scope) worktreeOf(dir string) (top string) {
	if !couldBeFolder(dir) {
		return ""
	}
	dir = disk.Resolve(dir)
	nearest, _ := project.Find(dir)
	for _, w := range s.worktrees {
		if disk.Holds(w, dir) && len(w) >= max(len(top), len(nearest.Top)) {
			top = w
		}
	}
	return top
}

// gather reads the files that the query names or implies.
func (s scope) gather(q Query, found *tally) error {
	anywhere := func(string) bool { return true }
	if len(q.Paths) > 0 {
		var files []string
		for _, path := range q.Paths {
			if info, err := os.Stat(path); err != nil {
				return Error(fmt.Sprintf("cannot read %s: %v", path, errors.Unwrap(err)))
			} else if info.IsDir() {
				files = append(files, filesIn(path, time.Time{}, found)...)
			} else {
				files = append(files, filepath.Clean(path))
			}
		}
		readAll(files, anywhere, found)
		return nil
	}
	files, err := clientFiles(q.Since, found)
	if err != nil {
		return err
	}
	var own []string
	for _, top := range s.worktrees {
		own = append(own, filepath.Join(top, sessionsDir))
	}
	ours := func(dir string) bool {
		return couldBeFolder(dir) && disk.Holds(s.workDir, disk.Resolve(dir)) || s.worktreeOf(dir) != ""
	}
	ownFrom := anywhere
	if q.Under != "" {
		s, ownFrom = scope{workDir: disk.Resolve(q.Under)}, ours
	}
	if q.All {
		readAll(files, anywhere, found)
		others, err := otherSessionFolders(s, found)
		if err != nil {
			return err
		}
		own = append(own, others...)
	} else {
		readAll(files, ours, found)
	}
	files = nil
	for _, dir := range own {
		files = append(files, filesIn(dir, q.Since, found)...)
	}
	readAll(slices.DeleteFunc(files, func(f string) bool { return !strings.HasSuffix(f, journalSuffix) }), ownFrom, found)
	return nil
}

func clientFiles(since time.Time, found *tally) (files []string, err error) {
	if _, err := os.UserHomeDir(); err != nil {
		return nil, err
	}
	for _, c := range all.WithTranscripts() {
		for _, folder := range c.Transcripts.Folders {
			files = append(files, filesIn(filepath.Join(c.HomeDir(), folder), since, found)...)
		}
	}
	return slices.DeleteFunc(files, func(f string) bool { return !strings.HasSuffix(f, clientSuffix) }), nil
}

// otherSessionFolders returns the user's own, and those of each project that a
// client has worked in. Nothing lists every project.
func otherSessionFolders(s scope, found *tally) ([]string, error) {
	data, err := identity.DataDir()
	folders, seen := []string{filepath.Join(data, "sessions")}, map[string]bool{}
	for _, r := range found.responses {
		if dir := r.origin.dir; !seen[dir] && couldBeFolder(dir) {
			seen[dir] = true
			if f, err := sessions.FolderFor(dir); err == nil && s.worktreeOf(dir) == "" {
				folders = append(folders, filepath.Join(f.Top, f.Name))
			}
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders), err
}

// filesIn lists the sessions below a folder, but for those last written before since.
func filesIn(dir string, since time.Time, found *tally) (files []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		file := filepath.Join(dir, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			found.report(Damage{file, 1, 1, err.Error()})
		} else if strings.HasSuffix(name, clientSuffix) || strings.HasSuffix(name, journalSuffix) {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && !info.ModTime().Before(since) {
				files = append(files, file)
			}
		}
		return nil
	})
	return files
}

func readAll(files []string, wanted func(dir string) bool, found *tally) {
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	slices.Sort(files)
	for _, name := range slices.Compact(files) {
		readers.Go(func() error {
			if err := readFile(name, wanted, found); err != nil {
				found.report(Damage{name, 1, 1, err.Error()})
			}
			return nil
		})
	}
	_ = readers.Wait()
}

func readFile(name string, wanted func(dir string) bool, found *tally) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if !strings.HasSuffix(name, journalSuffix) {
		readClient(name, file, wanted, found)
		return nil
	}
	data, err := io.ReadAll(file)
	readJournal(name, data, wanted, found)
	return err
}
