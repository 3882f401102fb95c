package git

import (
	"strconv"
	"strings"
)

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

// Reflogs returns, for each ref, the commits that it has been at, as far as its reflog tells.
func (r *Repo) Reflogs(refs []string) (map[string][]ID, error) {
	commits := map[string][]ID{}
	if len(refs) == 0 {
		return commits, nil
	}
	out, err := r.Command("log", "--walk-reflogs", "--stdin", "--no-show-signature", "--no-notes", "-z", "--format=%H %gD").
		With("GIT_FLUSH=0").Input([]byte(strings.Join(refs, "\n") + "\n")).Output()
	for _, entry := range splitNUL(out) {
		commit, selector, _ := strings.Cut(entry, " ")
		ref, _, _ := strings.Cut(selector, "@{")
		commits[ref] = append(commits[ref], ID(commit))
	}
	return commits, err
}
