package history

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git"
)

// A Destination is the protected branch that a change is for.
type Destination struct {
	Branch
	// IsDefault is false where the change was said to be for another branch.
	IsDefault bool
	// IsNamed is set where it was said to be for this one.
	IsNamed bool
}

// Holder returns the protected branch that has a commit, or one with no name. The
// default branch comes first.
func (r *Repo) Holder(commit ID) (Destination, error) {
	h, err := r.LocalHome()
	if err != nil || h.Tip == "" {
		return Destination{}, err
	}
	h.Branch = r.asShared(h.Branch)
	if held, err := r.Holds(h.Tip, commit); held || err != nil {
		return Destination{Branch: h.Branch, IsDefault: true}, err
	}
	others, err := r.othersHere(h)
	if err != nil {
		return Destination{}, err
	}
	b, err := r.HolderAmong(others, commit)
	return Destination{Branch: b}, err
}

// HolderAmong returns the first of the branches that has a commit, or one with no name.
func (r *Repo) HolderAmong(branches []Branch, commit ID) (Branch, error) {
	for _, b := range branches {
		if held, err := r.Holds(b.Tip, commit); held || err != nil {
			return b, err
		}
	}
	return Branch{}, nil
}

// Holds reports whether a commit is tip, or one of its ancestors.
func (r *Repo) Holds(tip, commit ID) (bool, error) {
	if tip == "" || commit == "" || tip == commit {
		return tip != "" && tip == commit, nil
	}
	held, known := r.ancestry[[2]ID{tip, commit}]
	if known {
		return held, nil
	}
	held, err := r.git.IsAncestor(commit, tip)
	if err == nil {
		r.ancestry[[2]ID{tip, commit}] = held
	}
	return held, err
}

// othersHere lists the protected branches other than the home. Unless the policy
// has a pattern, that takes no listing of refs.
func (r *Repo) othersHere(h Home) ([]Branch, error) {
	prefix := strings.TrimSuffix(h.Ref, h.Name)
	var refs []git.Ref
	for _, pattern := range h.Rules.Protected {
		if !policy.IsBranchName(string(pattern)) {
			refs, err := r.git.Refs(prefix)
			return h.Protected(refs, prefix)[1:], err
		}
		tip, err := r.git.Resolve(prefix + string(pattern))
		if err != nil {
			return nil, err
		}
		if tip != "" {
			refs = append(refs, git.Ref{Name: prefix + string(pattern), ID: tip})
		}
	}
	return h.Protected(refs, prefix)[1:], nil
}

// Default returns the branch that a change is for where nothing says otherwise.
// With no home at hand, that is the first one that the commit's own policy names.
func (r *Repo) Default(commit ID) (Destination, error) {
	h, err := r.LocalHome()
	if err != nil || h.Tip != "" {
		return Destination{Branch: r.asShared(h.Branch), IsDefault: true}, err
	}
	rules, err := r.Rules(commit)
	if rules == nil {
		return Destination{IsDefault: true}, err
	}
	var first Branch
	for _, name := range rules.Protected {
		b, err := r.Named(string(name))
		if err != nil || b.Tip != "" {
			return Destination{Branch: b, IsDefault: true}, err
		}
		if first.Name == "" && policy.IsBranchName(b.Name) {
			first = b
		}
	}
	return Destination{Branch: first, IsDefault: true}, nil
}

// asShared prefers origin's copy of a branch whose policy only this clone has so far.
func (r *Repo) asShared(b Branch) Branch {
	if strings.HasPrefix(b.Ref, Heads) {
		if theirs, err := r.Named(b.Name); err == nil && theirs.Tip != "" {
			return theirs
		}
	}
	return b
}

// DestinationOf returns the protected branch that a revision names, such as the A of
// A..B, or else the default one. The commit is what the revision resolves to.
func (r *Repo) DestinationOf(revision string, commit ID) (Destination, error) {
	usual, err := r.Default(commit)
	if err != nil || commit == "" {
		return usual, err
	}
	name, ref, err := r.branchOf(revision)
	if err != nil || (name != "" && ref == usual.Ref) || (name == "" && commit == usual.Tip) {
		usual.IsNamed = true
		return usual, err
	}
	h, err := r.LocalHome()
	if err != nil {
		return usual, err
	}
	if name == "" {
		return r.destinationAt(commit, h, usual)
	}
	rules := h.Rules
	if rules == nil {
		rules, _ = r.Rules(commit) // a fault in them shows when the change is judged
	}
	if rules == nil || !rules.Protects(name) {
		return usual, nil
	}
	b := Branch{name, commit, ref}
	if strings.HasPrefix(ref, Heads) {
		b, err = r.Named(name)
	}
	return Destination{Branch: b, IsDefault: b.Name == usual.Name, IsNamed: true}, err
}

// destinationAt lets an id name the protected branch whose tip it is, unless the
// default branch holds that commit too.
func (r *Repo) destinationAt(commit ID, h Home, usual Destination) (Destination, error) {
	if h.Tip == "" {
		return usual, nil
	}
	others, err := r.othersHere(h)
	i := slices.IndexFunc(others, func(b Branch) bool { return b.Tip == commit })
	if err != nil || i < 0 {
		return usual, err
	}
	if held, err := r.Holds(h.Tip, commit); held || err != nil {
		return usual, err
	}
	return Destination{Branch: others[i], IsNamed: true}, nil
}

// branchOf returns the branch that a revision names, without its remote, and its ref.
func (r *Repo) branchOf(revision string) (name, ref string, err error) {
	if revision == "" || revision == "HEAD" {
		ref, err = r.git.SymbolicRef("HEAD")
		return strings.TrimPrefix(ref, Heads), ref, err
	}
	if looksLikeID(revision) || !policy.IsBranchName(revision) {
		return "", "", nil
	}
	for _, prefix := range []string{"", "refs/", Heads, Remotes} {
		ref = prefix + revision
		if !strings.HasPrefix(ref, Heads) && !strings.HasPrefix(ref, Remotes) {
			continue
		}
		if id, err := r.git.Resolve(ref); err != nil {
			return "", "", err
		} else if id == "" {
			continue
		}
		if ref, err = r.git.RealRef(ref); strings.HasPrefix(ref, Remotes) {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref, Remotes), "/")
			return name, ref, err
		}
		return strings.TrimPrefix(ref, Heads), ref, err
	}
	return "", "", nil
}

// IsBranch reports whether a revision is the name of a branch, here or on a remote.
func (r *Repo) IsBranch(revision string) (bool, error) {
	name, _, err := r.branchOf(revision)
	return name != "" && revision != "HEAD", err
}

// IsShared reports whether the branch's tip is where others see it. Until it is,
// nothing has landed on it for good.
func (r *Repo) IsShared(b Branch) bool {
	return strings.HasPrefix(b.Ref, Remotes) || (b.Tip != "" && r.git.WorkTree == "")
}

// Upstream returns the protected branch that HEAD's work will land on: its name
// and its tip. The tip is empty on a protected branch that no remote has yet.
func (r *Repo) Upstream() (name string, tip ID, err error) {
	h, err := r.LocalHome()
	if err != nil || h.Tip == "" {
		return "", "", err
	}
	current, err := r.git.SymbolicRef("HEAD")
	if err != nil {
		return "", "", err
	}
	current = strings.TrimPrefix(current, Heads)
	onProtected := current != "" && h.Rules.Protects(current)
	name = current
	if !onProtected {
		head, err := r.git.Resolve("HEAD")
		if err != nil {
			return "", "", err
		}
		start, err := r.StartedFrom(h, head, current)
		if err != nil {
			return "", "", err
		}
		name = start.Name
	}
	theirs, err := r.git.Resolve(origin + name)
	if err != nil {
		return "", "", err
	}
	ours, err := r.git.Resolve(Heads + name)
	switch {
	case err != nil:
		return "", "", err
	case theirs == "" && onProtected:
		return name, "", nil
	case theirs == "" && ours == "":
		return name, h.Tip, nil
	case theirs == "":
		return name, ours, nil
	case !onProtected && ours != "" && ours != theirs:
		if ahead, err := r.git.IsAncestor(theirs, ours); ahead || err != nil {
			return name, ours, err
		}
	}
	return "origin/" + name, theirs, nil
}

// StartedFrom returns the protected branch that some work was started from: the one
// that its own branch tracks or was created from, or whose own commits it builds on, or else the home.
func (r *Repo) StartedFrom(h Home, tip ID, branch string) (Branch, error) {
	others, err := r.othersHere(h)
	if err != nil || len(others) == 0 || tip == "" {
		return h.Branch, err
	}
	tracked, err := r.git.Config("branch." + branch + ".merge")
	if i := slices.IndexFunc(others, func(b Branch) bool { return Heads+b.Name == tracked }); i >= 0 {
		return others[i], err
	}
	if err != nil || tracked == Heads+h.Name {
		return h.Branch, err
	}
	tips := []ID{h.Tip}
	for _, b := range others {
		tips = append(tips, b.Tip)
	}
	own, err := r.git.Commits([]ID{tip}, tips)
	if err != nil {
		return Branch{}, err
	}
	bases := []ID{tip}
	if len(own) > 0 {
		bases = verify.Bases(own)
	}
	if len(bases) != 1 {
		return h.Branch, nil
	}
	// Several branches may hold the base, as when one has just been cut from another.
	start, err := r.git.CreatedFrom(branch)
	if err != nil {
		return Branch{}, err
	}
	isStart := func(b Branch) bool { return slices.Contains([]string{b.Name, b.Short(), b.Ref}, start) }
	b, err := r.HolderAmong(slices.Concat(keep(others, isStart), []Branch{h.Branch}, others), bases[0])
	return cmp.Or(b, h.Branch), err
}

// UnprotectedStart stands in for the protected branch before there is a policy.
func (r *Repo) UnprotectedStart() (ID, error) {
	for _, name := range []string{origin + "HEAD", origin + "main", origin + "master", Heads + "main", Heads + "master"} {
		if id, err := r.git.Resolve(name); id != "" || err != nil {
			return id, err
		}
	}
	return "", nil
}
