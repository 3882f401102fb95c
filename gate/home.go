package gate

import (
	"cmp"
	"slices"
	"strings"

	"rein/internal/git"
)

const (
	heads   = "refs/heads/"
	tags    = "refs/tags/"
	remotes = "refs/remotes/"
)

// A home is the branch whose policy says which branches are protected.
type home struct {
	branch    string
	tip       ID // empty if no branch has a policy
	rules     *Rules
	protected []ID // the tips of the branches that it protects
}

// homeAmong finds the home among the branches under prefix. The default branch and
// the usual names go first, so that a new branch cannot declare itself home.
func (g *Gate) homeAmong(refs []git.Ref, prefix string, preferred ...string) (home, error) {
	tips := map[string]ID{}
	order := slices.Concat(preferred, []string{"main", "master"})
	for _, ref := range refs {
		if name, ok := strings.CutPrefix(ref.Name, prefix); ok && name == "HEAD" {
			order = slices.Insert(order, 0, strings.TrimPrefix(ref.Target, prefix))
		} else if ok {
			tips[name], order = ref.ID, append(order, name)
		}
	}
	for _, name := range order {
		rules, err := g.RulesAt(tips[name])
		if unlessBroken(err) != nil {
			return home{}, err
		}
		if rules == nil || err == nil && !rules.Protects(name) {
			continue
		}
		h := home{name, tips[name], rules, []ID{tips[name]}}
		for branch, tip := range tips {
			if rules.Protects(branch) {
				h.protected = append(h.protected, tip)
			}
		}
		return h, nil
	}
	return home{}, nil
}

// localHome is the home as this clone knows it: origin's, or else its own, or
// else another remote's.
func (g *Gate) localHome() (home, error) {
	if h, err := g.usualHome(); h.tip != "" || err != nil {
		return h, err
	}
	refs, err := g.repo.Refs(heads, remotes)
	if err != nil {
		return home{}, err
	}
	prefixes := []string{remotes + "origin/", heads}
	for _, ref := range refs {
		if name, ok := strings.CutPrefix(ref.Name, remotes); ok {
			remote, _, _ := strings.Cut(name, "/")
			if prefix := remotes + remote + "/"; !slices.Contains(prefixes, prefix) {
				prefixes = append(prefixes, prefix)
			}
		}
	}
	for _, prefix := range prefixes {
		if h, err := g.homeAmong(refs, prefix); h.tip != "" || err != nil {
			return h, err
		}
	}
	return home{}, nil
}

// usualHome tries the likely branches by name, which spares listing them all.
// It leaves the home's other protected branches out.
func (g *Gate) usualHome() (home, error) {
	const origin = remotes + "origin/"
	byDefault, err := g.repo.SymbolicRef(origin + "HEAD")
	refs := []git.Ref{{Name: origin + "HEAD", Target: byDefault}}
	for _, name := range []string{byDefault, origin + "main", origin + "master", heads + "main", heads + "master"} {
		var id ID
		if err == nil {
			id, err = g.repo.Resolve(name)
		}
		if id != "" {
			refs = append(refs, git.Ref{Name: name, ID: id})
		}
	}
	if err != nil {
		return home{}, err
	}
	if slices.ContainsFunc(refs[1:], func(r git.Ref) bool { return strings.HasPrefix(r.Name, origin) }) {
		return g.homeAmong(refs, origin)
	}
	return g.homeAmong(refs, heads)
}

// Upstream returns the protected branch that HEAD's work will land on: its name
// and its tip. The tip is empty on a protected branch that no remote has yet.
func (g *Gate) Upstream() (name string, tip ID, err error) {
	h, err := g.localHome()
	if err != nil || h.tip == "" {
		return "", "", err
	}
	current, err := g.repo.SymbolicRef("HEAD")
	if err != nil {
		return "", "", err
	}
	current = strings.TrimPrefix(current, heads)
	onProtected := current != "" && h.rules.Protects(current)
	if name = h.branch; onProtected {
		name = current
	}
	theirs, err := g.repo.Resolve(remotes + "origin/" + name)
	if err != nil {
		return "", "", err
	}
	ours, err := g.repo.Resolve(heads + name)
	switch {
	case err != nil:
		return "", "", err
	case theirs == "" && onProtected:
		return name, "", nil
	case theirs == "" && ours == "":
		return name, h.tip, nil
	case theirs == "":
		return name, ours, nil
	case !onProtected && ours != "" && ours != theirs:
		if ahead, err := g.repo.IsAncestor(theirs, ours); ahead || err != nil {
			return name, ours, err
		}
	}
	return "origin/" + name, theirs, nil
}

// branchWithoutHome is Branch where no protected branch at hand has a policy: HEAD
// may be about to bring it one, or the clone may have fetched a single branch.
func (g *Gate) branchWithoutHome() (Change, error) {
	head, err := g.repo.Resolve("HEAD")
	if err != nil {
		return Change{}, err
	}
	rules, err := g.RulesAt(head)
	if rules == nil || err != nil {
		return Change{}, cmp.Or(err, ErrNoPolicy)
	}
	target, err := g.unprotectedStart()
	if err != nil {
		return Change{}, err
	}
	if target != "" {
		return g.Between(target, head)
	}
	return Change{}, &Problem{Code: CommitUnknown, Summary: "this clone has no protected branch to compare with",
		Fixes: []Fix{{"fetch every branch", "git remote set-branches origin '*' && git fetch origin"}}}
}

// Start returns the tree from which a merge will measure the work that builds on
// a commit: where it leaves the protected branch. Where that is unknown, or the
// commit is on that branch, it is the commit's own tree.
func (g *Gate) Start(commit ID) (ID, error) {
	_, target, err := g.Upstream()
	if err != nil || commit == "" {
		return g.repo.EmptyTree, err
	}
	if target == "" {
		if target, err = g.unprotectedStart(); err != nil {
			return "", err
		}
	}
	if target != "" {
		if c, err := g.Between(target, commit); err != nil || len(c.commits) > 0 {
			return c.Base, err
		}
	}
	return g.repo.TreeOf(commit)
}

// unprotectedStart stands in for the protected branch before there is a policy.
func (g *Gate) unprotectedStart() (ID, error) {
	for _, name := range []string{remotes + "origin/HEAD", heads + "main", heads + "master"} {
		if id, err := g.repo.Resolve(name); id != "" || err != nil {
			return id, err
		}
	}
	return "", nil
}
