package history

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate/problem"
	"rein/internal/git"
)

// Added lists what the tips add to the exempt commits, and makes sure that
// a shallow clone has hidden none of it.
func (r *Repo) Added(tips, exempt []ID) ([]git.Commit, error) {
	commits, err := r.git.Commits(tips, exempt)
	if err != nil || !r.git.Shallow {
		return commits, err
	}
	for _, c := range commits {
		cut, err := r.git.IsCutOff(c)
		if err != nil {
			return nil, err
		}
		// A true root shows up too when it is the target's history that is cut.
		if cut || len(c.Parents) == 0 && slices.ContainsFunc(exempt, func(id ID) bool { return id != "" }) {
			return nil, TooShallow()
		}
	}
	return commits, nil
}

// TooShallow is the reason why a shallow clone cannot tell.
func TooShallow() *problem.Problem {
	p := &problem.Problem{Code: problem.CloneShallow, Summary: "this clone is too shallow to show where the change starts"}
	p.Add("in CI, check out all history", "fetch-depth: 0 (GitHub, Gitea) or GIT_DEPTH: 0 (GitLab)")
	p.Offer("here, fetch the rest", "git fetch --unshallow")
	return p
}

// A RevisionError is an argument that names nothing that rein can review.
type RevisionError struct{ Name, Want string }

func (e *RevisionError) Error() string { return e.Name + " does not name " + e.Want }

// Commit resolves a revision. An id that is not here is "cannot tell", since it
// may exist elsewhere; any other unknown name is a *RevisionError.
func (r *Repo) Commit(name string) (ID, error) {
	id, err := r.git.Resolve(name)
	if err == nil && id != "" {
		id, err = r.git.Resolve(string(id) + "^{commit}")
		if err == nil && id == "" {
			err = &RevisionError{name, "a commit"}
		}
	}
	switch {
	case id != "" || err != nil:
		return id, err
	case r.git.Shallow:
		p := TooShallow()
		p.Summary = "this clone is too shallow: it does not hold " + name
		return "", p
	case looksLikeID(name):
		p := &problem.Problem{Code: problem.CommitUnknown, Summary: "commit " + name + " is not in this clone"}
		p.Offer("once its author has pushed it, fetch it", "git fetch --all")
		p.Add("if it is in a fork", "that leaves out refs/pull/, so name its pull request: rein review diff --pr N")
		return "", p
	default:
		return "", &RevisionError{name, "a commit"}
	}
}

// Tree resolves a tree, or a commit and its tree.
func (r *Repo) Tree(name string) (tree, commit ID, err error) {
	if o, err := r.git.Stat(name); err != nil || o.Type == "tree" {
		return o.ID, "", err
	}
	if r.isEmptyTree(name) {
		return r.git.EmptyTree, "", nil
	}
	if commit, err = r.Commit(name); err != nil {
		return "", "", err
	}
	tree, err = r.git.TreeOf(commit)
	return tree, commit, err
}

// isEmptyTree knows the abbreviations of a tree that git need not have stored.
func (r *Repo) isEmptyTree(name string) bool {
	return looksLikeID(name) && strings.HasPrefix(string(r.git.EmptyTree), name)
}

func looksLikeID(name string) bool {
	return len(name) >= 7 && !slices.ContainsFunc([]byte(name), func(c byte) bool { return (c < '0' || c > '9') && (c < 'a' || c > 'f') })
}

// Ends resolves A..B or A...B. A missing end is HEAD, and A is empty where it
// is git's all-zero id or the empty tree.
func (r *Repo) Ends(name string) (target, tip ID, err error) {
	a, b, ok := strings.Cut(name, "..")
	if !ok {
		return "", "", &RevisionError{name, "a range A..B"}
	}
	if tip, err = r.Commit(cmp.Or(strings.TrimPrefix(b, "."), "HEAD")); err != nil {
		return "", "", err
	}
	if looksLikeID(a) && strings.Trim(a, "0") == "" || r.isEmptyTree(a) {
		return "", tip, nil
	}
	target, err = r.Commit(cmp.Or(a, "HEAD"))
	return target, tip, err
}
