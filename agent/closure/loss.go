package closure

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/project"
	"rein/trail"
	"rein/trail/files"
)

const sessionsDir = gate.Dir + "/sessions"

// losses lists what removing a worktree would destroy.
func (s *site) losses(p *project.Project) (uncommitted, ignored []string, err error) {
	status, err := p.Repo.StartStatus()()
	if err != nil {
		return nil, nil, err
	}
	uncommitted = status.Unmerged
	for _, c := range slices.Concat(status.Staged, status.Unstaged) {
		uncommitted = append(uncommitted, c.Path)
	}
	unwatched, err := p.Repo.Unwatched()
	if err != nil {
		return nil, nil, err
	}
	for _, file := range unwatched {
		if exists(filepath.Join(p.Top, file)) && !s.hasCopy(p.Top, file) {
			uncommitted = append(uncommitted, file)
		}
	}
	others, err := git.ListUncommitted(p.Top, git.CleanEnv(os.Environ()))
	if err != nil {
		return nil, nil, err
	}
	caches, views := gate.NewPaths(git.Caches...), p.Trail(s.rules).Files
	for _, file := range others.Untracked {
		if !caches.Match(file) {
			uncommitted = append(uncommitted, file)
		}
	}
	for _, entry := range others.Ignored {
		err := filepath.WalkDir(filepath.Join(p.Top, entry), func(full string, d fs.DirEntry, err error) error {
			file := strings.TrimPrefix(full, p.Top+"/")
			switch {
			case err != nil:
				return err
			case d.IsDir() && caches.Match(path.Join(file, "any")):
				return fs.SkipDir
			case d.IsDir() && exists(filepath.Join(full, ".git")):
				uncommitted = append(uncommitted, file+"/") // a repository of its own
				return fs.SkipDir
			case !d.Type().IsRegular(), caches.Match(file), isView(views, file), s.hasCopy(p.Top, file):
			case !disk.Holds(sessionsDir, file) || exists(filepath.Join(s.home, file)):
				ignored = append(ignored, file)
			}
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	slices.Sort(uncommitted)
	return slices.Compact(uncommitted), ignored, nil
}

// hasCopy reports whether the main checkout has the same file, and not a link to it.
func (s *site) hasCopy(top, file string) bool {
	theirs := disk.Resolve(filepath.Join(s.home, file))
	if disk.Holds(top, theirs) || !exists(theirs) {
		return false
	}
	sum := digest(theirs)
	return sum != nil && bytes.Equal(sum, digest(filepath.Join(top, file)))
}

// digest is nil for what is not a file that can be read.
func digest(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return nil
	}
	return hash.Sum(nil)
}

// isView reports whether the records can rebuild a file of the trail. They cannot
// rebuild words that a person added to a page.
func isView(dir files.Dir, file string) bool {
	name, ok := strings.CutPrefix(file, dir.Name+"/")
	if !ok {
		return false
	}
	switch folder, _, _ := strings.Cut(strings.ToLower(name), "/"); folder {
	case files.State, ".gitignore", trail.IndexFile:
		return true
	case "dod":
		return path.Dir(name) == folder && path.Ext(name) == ".md"
	case "inbox", "daily", "weekly", "decisions", "incidents":
		page, err := dir.ReadText(name)
		entries := regexp.MustCompile(`(?m)^<!-- rein:entry .*\n## .*\nBy .*\n(>.*\n)*|^<!-- rein:.*\n(# .*\n)?`)
		return err == nil && strings.TrimSpace(entries.ReplaceAllString(page, "")) == ""
	}
	return false
}

// rescue records a worktree's trail, and copies its sessions to the main checkout.
func (s *site) rescue(dir string) error {
	p, err := open(dir)
	if err != nil {
		return err
	}
	defer p.Close()
	t := p.Trail(s.rules)
	if err := t.Flush(); err != nil {
		return err
	}
	names, err := t.Files.List("dod", ".md")
	if err != nil {
		return err
	}
	for _, name := range names {
		task, err := t.Tasks.Load(name)
		if err == nil {
			err = t.RecordTask(task, s.part.Branch, "")
		}
		if err != nil {
			return err
		}
	}
	if !exists(filepath.Join(dir, sessionsDir)) {
		return nil
	}
	return filepath.WalkDir(filepath.Join(dir, sessionsDir), func(from string, d fs.DirEntry, err error) error {
		to := filepath.Join(s.home, strings.TrimPrefix(from, dir))
		if err != nil || !d.Type().IsRegular() || exists(to) {
			return err
		}
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		return renameio.WriteFile(to, data, 0o600)
	})
}
