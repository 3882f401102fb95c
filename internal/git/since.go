package git

import "strconv"

// FirstParentsSince lists the commits on tip's first-parent line that were made at a time, in Unix seconds, or later. The newest is first.
func (r *Repo) FirstParentsSince(tip ID, since int64) ([]Commit, error) {
	return r.revList(revisions([]ID{tip}, nil), "--first-parent", "--max-age="+strconv.FormatInt(max(since, 0), 10))
}

// Describe returns the given commits alone, the newest first.
func (r *Repo) Describe(commits []ID) ([]Commit, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	return r.revList(revisions(commits, nil), "--no-walk")
}

// FetchBranches is the user's own `git fetch` from a remote.
func (r *Repo) FetchBranches(remote string) error {
	return r.Command("fetch", "--quiet", "--no-recurse-submodules", "--end-of-options", remote).Run()
}
