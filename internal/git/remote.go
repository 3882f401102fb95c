package git

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// RefRefused reports whether Fetch or Push reached the remote and then could not
// move a ref. Any other failure, such as a wrong password, would only repeat.
func RefRefused(err error) bool { return saidNo(err) }

// FetchOverwrites reports whether the user's own `git fetch` writes to the ref,
// as it does with the refspec +refs/notes/*:refs/notes/*.
func (r *Repo) FetchOverwrites(ref string) (bool, error) {
	entries, err := r.configEntries()
	return slices.ContainsFunc(entries, func(e string) bool {
		key, refspec, _ := strings.Cut(e, "\n")
		_, destination, _ := strings.Cut(refspec, ":")
		before, after, glob := strings.Cut(destination, "*")
		return strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".fetch") &&
			(destination == ref || glob && strings.HasPrefix(ref, before) && strings.HasSuffix(ref, after))
	}), err
}

// Fetch updates the refs that the refspecs name, and nothing else. The remote
// is a configured name or a URL. It gets past the locks of a fetch that was killed.
func (r *Repo) Fetch(remote string, refspecs ...string) error {
	err := r.fetch(remote, refspecs)
	if RefRefused(err) && r.outwaitLocks(refspecs) {
		return r.fetch(remote, refspecs)
	}
	return err
}

// fetchLockLife is far longer than a fetch, which may be the user's own, holds the lock of a ref.
const fetchLockLife = 10 * time.Second

// outwaitLocks waits until the refs that some refspecs write are free, and reports whether any was not.
func (r *Repo) outwaitLocks(refspecs []string) bool {
	var locked []string
	for _, refspec := range refspecs {
		if _, destination, writes := strings.Cut(refspec, ":"); writes {
			locked = append(locked, r.lockedRefs(destination)...)
		}
	}
	deadline := time.Now().Add(fetchLockLife + time.Second)
	for _, ref := range locked {
		for r.IsLocked(ref) && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
			r.BreakStaleLock(ref, fetchLockLife)
		}
	}
	return len(locked) > 0
}

// lockedRefs lists the refs that have a lock file, among those of a name that may end with a star.
func (r *Repo) lockedRefs(pattern string) (refs []string) {
	start, isGlob := strings.CutSuffix(pattern, "*")
	_ = fs.WalkDir(os.DirFS(r.CommonDir), path.Dir(start), func(file string, _ fs.DirEntry, _ error) error {
		ref, isLock := strings.CutSuffix(file, ".lock")
		if isLock && (ref == start || (isGlob && strings.HasPrefix(ref, start))) {
			refs = append(refs, ref)
		}
		return nil
	})
	return refs
}

func (r *Repo) fetch(remote string, refspecs []string) error {
	args := []string{"fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--refmap=", "--no-filter",
		"--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules", "--no-write-commit-graph"}
	return r.Command(append(append(args, "--end-of-options", remote), refspecs...)...).Run()
}

// Push sends the refspecs alone: no hook runs, and no tag or submodule follows.
func (r *Repo) Push(remote string, refspecs ...string) error {
	return r.push(remote, refspecs, "--no-verify")
}

// PushWithHooks is Push that the user's pre-push hook may refuse.
func (r *Repo) PushWithHooks(remote string, refspecs ...string) error {
	return r.push(remote, refspecs)
}

func (r *Repo) push(remote string, refspecs []string, options ...string) error {
	args := []string{"-c", "remote." + remote + ".mirror=false", "push", "--quiet", "--no-follow-tags", "--no-recurse-submodules"}
	return r.Command(slices.Concat(args, options, []string{"--end-of-options", remote}, refspecs)...).Run()
}

// RemoteHas asks a remote whether it has a ref.
func (r *Repo) RemoteHas(remote, ref string) (bool, error) {
	listed, err := r.Command("ls-remote", "--end-of-options", remote, ref).Line()
	return listed != "", err
}

// RemoteRefs asks a remote for its refs whose names end as one of the patterns does.
func (r *Repo) RemoteRefs(remote string, patterns ...string) ([]Ref, error) {
	out, err := r.Command(append([]string{"ls-remote", "--refs", "--end-of-options", remote}, patterns...)...).Output()
	var refs []Ref
	for line := range strings.Lines(string(out)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs = append(refs, Ref{Name: name, ID: ID(id)})
	}
	return refs, err
}

// Bundle writes HEAD to a file, with those of its commits that the remote is not known to have.
func (r *Repo) Bundle(file, remote string) error {
	if r.Command("bundle", "create", "--quiet", file, "HEAD", "--not", "--remotes="+remote).Run() == nil {
		return nil
	}
	// git makes no empty bundle.
	return r.Command("bundle", "create", "--quiet", file, "-1", "HEAD").Run()
}
