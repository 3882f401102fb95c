package clean

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
)

// keptFor is how long a checkout stays after its last use.
const keptFor = 14 * 24 * time.Hour

// The names in a slot.
const (
	lockFile  = "lock"
	ownerFile = "owner" // holds the path of the worktree's git folder
	dataDir   = "data"
)

// A Slot is a private folder of one worktree, which one run at a time may use.
type Slot struct {
	dir     string
	name    string // of the checkout's folder, since some tools take a project's name from it
	scratch bool
	unlock  func()
}

// Scratch returns an empty slot, which lasts until it is released.
func Scratch(repo *git.Repo) (*Slot, error) {
	s, err := claim(repo, roots(repo), repo.GitDir, "scratch")
	if err != nil {
		return nil, err
	}
	s.scratch = true
	return s, s.empty()
}

// Files is the top of the checkout.
func (s *Slot) Files() string { return s.path("files/" + s.name) }

// Index is where git keeps its notes on the files.
func (s *Slot) Index() string { return s.path("index") }

// Tools is a folder for what rein has a check load.
func (s *Slot) Tools() string { return s.path("tools") }

// Release lets the next run have the slot.
func (s *Slot) Release() {
	if s.scratch {
		_ = removeAll(s.path(""))
	}
	_ = os.Chtimes(filepath.Join(s.dir, lockFile), time.Time{}, time.Now())
	s.unlock()
}

// awaitNextSecond returns once the second in which the slot was last released is over.
func (s *Slot) awaitNextSecond() {
	const clockLag = 20 * time.Millisecond // files get their times from a coarser clock
	if info, err := os.Stat(filepath.Join(s.dir, lockFile)); err == nil {
		time.Sleep(min(time.Until(info.ModTime().Truncate(time.Second).Add(time.Second)), time.Second) + clockLag)
	}
}

// StateDir is where a run keeps its lock and its logs: with the repository, or else beside its checkouts.
func StateDir(repo *git.Repo) string {
	if repo.IsWritable() {
		return repo.StateDir()
	}
	for _, root := range roots(repo) {
		dir := filepath.Join(root, slotName(repo.GitDir, "state"))
		owner := filepath.Join(dir, ownerFile)
		if os.MkdirAll(root, 0o700) == nil && isPrivate(root) && state.Write(owner, []byte(repo.GitDir), 0o600) == nil {
			return dir
		}
	}
	return repo.StateDir()
}

func slotName(owner, ending string) string {
	return fmt.Sprintf("%.8x-%s", sha256.Sum256([]byte(owner)), ending)
}

func (s *Slot) path(name string) string { return filepath.Join(s.dir, dataDir, name) }

func (s *Slot) empty() error { return errors.Join(removeAll(s.path("")), os.Mkdir(s.path(""), 0o700)) }

// claim takes the first of an owner's slots for a purpose that no other run holds. The owner is a git folder.
func claim(repo *git.Repo, roots []string, owner, purpose string) (*Slot, error) {
	var faults []error
	for _, root := range roots {
		s, err := claimIn(root, repo, owner, purpose)
		if err == nil {
			Sweep(repo)
			return s, nil
		}
		faults = append(faults, err)
	}
	return nil, fmt.Errorf("no private folder can be made for the checks; set XDG_CACHE_HOME to one: %w", errors.Join(faults...))
}

func claimIn(root string, repo *git.Repo, owner, purpose string) (*Slot, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	if !isPrivate(root) {
		return nil, fmt.Errorf("%s is open to other users", root)
	}
	for n := 1; ; n++ {
		s := &Slot{dir: filepath.Join(root, slotName(owner, purpose+strconv.Itoa(n))), name: folderName(repo)}
		if err := s.lock(owner); !errors.Is(err, state.ErrLocked) {
			return s, err
		}
	}
}

func folderName(repo *git.Repo) string { return filepath.Base(cmp.Or(repo.WorkTree, "repo")) }

// lock fails with state.ErrLocked while another run holds the slot.
func (s *Slot) lock(owner string) (err error) {
	s.unlock, err = state.TryLock(filepath.Join(s.dir, lockFile), 0o600)
	if err != nil {
		return err
	}
	if err := s.noteUse(owner); err != nil {
		s.unlock()
		return err
	}
	return nil
}

// noteUse gives the folder its owner, and the time of its last use. A write would wait for the disk, so only the first use makes one.
func (s *Slot) noteUse(owner string) error {
	file := filepath.Join(s.dir, ownerFile)
	if noted, _ := os.ReadFile(file); string(noted) == owner {
		return os.Chtimes(s.dir, time.Time{}, time.Now())
	}
	return state.Write(file, []byte(owner), 0o600)
}

// roots lists where slots may be, the best place first.
func roots(repo *git.Repo) (usable []string) {
	cache := cmp.Or(repo.Getenv("XDG_CACHE_HOME"), filepath.Join(repo.Getenv("HOME"), ".cache"))
	own := fmt.Sprint("rein-checkouts-", os.Getuid())
	inHome := filepath.Join(repo.Getenv("HOME"), visibleRoot)
	all := []string{filepath.Join(cache, "rein/checkouts"), filepath.Join(repo.Getenv("TMPDIR"), own), "/tmp/" + own, inHome}
	for _, root := range all {
		if !filepath.IsAbs(root) {
			continue
		}
		root = filepath.Join(disk.Resolve(filepath.Dir(root)), filepath.Base(root))
		// Tools look for settings and packages in the folders above them, and a script's first line cannot hold a space.
		if !disk.Holds(repo.WorkTree, root) && !strings.ContainsAny(root, " :") {
			usable = append(usable, root)
		}
	}
	return usable
}

// visibleRoot is in the home folder. In the temporary one, Node would load packages that other users have put above it.
const visibleRoot = "rein-checkouts"

// rootsFor keeps a Node project out of hidden folders, since Express serves no file that has one in its path.
func rootsFor(repo *git.Repo, contents *git.Contents) []string {
	all := roots(repo)
	isNode := slices.ContainsFunc(contents.Files, func(file string) bool { return path.Base(file) == "package.json" })
	inHome := slices.IndexFunc(all, func(root string) bool { return filepath.Base(root) == visibleRoot })
	if isNode && inHome >= 0 && strings.Contains(all[0], "/.") {
		return slices.Concat(all[inHome:], all[:inHome])
	}
	return all
}

func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.IsDir() && info.Mode().Perm()&0o077 == 0 && int(stat.Uid) == os.Getuid()
}

// Sweep removes the user's checkouts whose worktrees are gone, or that have long been unused.
func Sweep(repo *git.Repo) { sweep(repo, "") }

// Discard is Sweep that also removes the checkouts of all the repository's worktrees.
func Discard(repo *git.Repo) {
	sweep(repo, repo.CommonDir)
	for _, root := range roots(repo) {
		_ = syscall.Rmdir(root) // it stays if another repository uses it
	}
}

func sweep(repo *git.Repo, unwanted string) {
	for _, root := range roots(repo) {
		if !isPrivate(root) {
			continue
		}
		slots, _ := os.ReadDir(root)
		for _, slot := range slots {
			dir := filepath.Join(root, slot.Name())
			owner, err := os.ReadFile(filepath.Join(dir, ownerFile))
			isOrphan := err == nil && (!disk.Exists(string(owner)) || disk.Holds(unwanted, string(owner)))
			if info, err := slot.Info(); isOrphan || (err == nil && time.Since(info.ModTime()) > keptFor) {
				removeIdle(dir)
			}
		}
	}
}

func removeIdle(dir string) {
	unlock, err := state.TryLock(filepath.Join(dir, lockFile), 0o600)
	if err != nil {
		return
	}
	defer unlock()
	// The owner goes last, so that the next sweep finishes one that was cut short.
	if removeAll(filepath.Join(dir, dataDir)) == nil {
		_ = removeAll(dir)
	}
}

// removeAll also removes the read-only folders that some tools leave behind.
func removeAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(inner string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(inner, 0o700)
		}
		return nil
	})
	return os.RemoveAll(name)
}
