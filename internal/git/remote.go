package git

// Fetch updates the refs that the refspecs name, and nothing else. The remote
// is a configured name or a URL.
func (r *Repo) Fetch(remote string, refspecs ...string) error {
	args := []string{"-c", "fetch.pruneTags=false", "fetch", "--quiet", "--prune", "--no-tags", "--refmap=", "--no-filter",
		"--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules", "--no-write-commit-graph"}
	return r.Command(append(append(args, "--end-of-options", remote), refspecs...)...).Run()
}

// Push sends the refspecs alone: no hook runs, and no tag or submodule follows.
func (r *Repo) Push(remote string, refspecs ...string) error {
	args := []string{"-c", "remote." + remote + ".mirror=false", "push", "--quiet", "--no-verify", "--no-follow-tags",
		"--no-recurse-submodules", "--end-of-options", remote}
	return r.Command(append(args, refspecs...)...).Run()
}
