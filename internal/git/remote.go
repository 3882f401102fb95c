package git

import (
	"slices"
	"strings"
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
// is a configured name or a URL.
func (r *Repo) Fetch(remote string, refspecs ...string) error {
	args := []string{"fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--refmap=", "--no-filter",
		"--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules", "--no-write-commit-graph"}
	return r.Command(append(append(args, "--end-of-options", remote), refspecs...)...).Run()
}

// Push sends the refspecs alone: no hook runs, and no tag or submodule follows.
func (r *Repo) Push(remote string, refspecs ...string) error {
	args := []string{"-c", "remote." + remote + ".mirror=false", "push", "--quiet", "--no-verify", "--no-follow-tags",
		"--no-recurse-submodules", "--end-of-options", remote}
	return r.Command(append(args, refspecs...)...).Run()
}
