package history

import (
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/internal/git"
)

// Where git keeps each kind of ref.
const (
	Heads   = "refs/heads/"
	Tags    = "refs/tags/"
	Remotes = "refs/remotes/"

	origin = Remotes + "origin/"
)

// A Branch is a protected branch, as this repository knows it.
type Branch struct {
	Name string
	Tip  ID // empty if it is not here
	// Ref is the ref that Tip was read from: a remote's where there is one, since
	// what only this clone has has not landed.
	Ref string
}

// Short returns the name by which a command here would call the branch.
func (b Branch) Short() string {
	return strings.TrimPrefix(strings.TrimPrefix(b.Ref, Remotes), Heads)
}

// A Home is the default branch: the one whose policy says which are protected.
// Its tip is empty if no branch has a policy.
type Home struct {
	Branch
	Rules *policy.Rules

	removed bool // the default branch had a policy, and has none now
}

func (h Home) isSettled() bool { return h.Tip != "" || h.removed }

// HomeAmong finds the home among the branches under prefix. The default branch and
// the usual names go first, so that a new branch cannot declare itself home.
func (r *Repo) HomeAmong(refs []git.Ref, prefix string, preferred ...string) (Home, error) {
	tips := map[string]ID{}
	order := slices.Concat(preferred, []string{"main", "master"})
	for _, ref := range refs {
		name, ok := strings.CutPrefix(ref.Name, prefix)
		switch {
		case ok && name == "HEAD":
			order = slices.Insert(order, 0, strings.TrimPrefix(ref.Target, prefix))
		case ok && ref.Target == "":
			tips[name], order = ref.ID, append(order, name)
		}
	}
	order = keep(order, func(name string) bool { return tips[name] != "" })
	for _, name := range order {
		rules, err := r.Rules(tips[name])
		if UnlessBroken(err) != nil {
			return Home{}, err
		}
		if rules != nil && (err != nil || rules.Protects(name)) {
			return r.unlessRemoved(Home{Branch: Branch{name, tips[name], prefix + name}, Rules: rules}, tips[order[0]])
		}
	}
	return Home{}, nil
}

func (r *Repo) unlessRemoved(h Home, byDefault ID) (Home, error) {
	if removed, err := r.HasRemovedPolicy(byDefault, h.Tip); removed || err != nil {
		return Home{removed: true}, err
	}
	return h, nil
}

// LocalHome is the home as this clone knows it: origin's, or else its own, or
// else another remote's.
func (r *Repo) LocalHome() (Home, error) {
	if h, err := r.usualHome(); h.isSettled() || err != nil {
		return h, err
	}
	refs, err := r.git.Refs(Heads, Remotes)
	if err != nil {
		return Home{}, err
	}
	prefixes := []string{origin, Heads}
	for _, ref := range refs {
		if name, ok := strings.CutPrefix(ref.Name, Remotes); ok {
			remote, _, _ := strings.Cut(name, "/")
			prefixes = append(prefixes, Remotes+remote+"/")
		}
	}
	for _, prefix := range unique(prefixes) {
		h, err := r.HomeAmong(refs, prefix)
		if err != nil || h.removed {
			return h, err
		}
		if h.Tip != "" {
			byDefault, err := r.UnprotectedStart()
			if err != nil {
				return Home{}, err
			}
			return r.unlessRemoved(h, byDefault)
		}
	}
	return Home{}, nil
}

// usualHome tries the likely branches by name, which spares listing them all.
func (r *Repo) usualHome() (Home, error) {
	pointers := map[string]string{origin: origin + "HEAD"}
	if r.git.WorkTree == "" {
		pointers[Heads] = "HEAD" // a server's default branch
	}
	for _, prefix := range []string{origin, Heads} {
		names := []string{prefix + "main", prefix + "master"}
		if pointers[prefix] != "" {
			byDefault, err := r.git.SymbolicRef(pointers[prefix])
			if err != nil {
				return Home{}, err
			}
			names = slices.Insert(names, 0, byDefault)
		}
		for _, name := range names {
			if id, err := r.git.Resolve(name); err != nil {
				return Home{}, err
			} else if id != "" {
				return r.HomeAmong([]git.Ref{{Name: name, ID: id}}, prefix)
			}
		}
	}
	return Home{}, nil
}

// Branch returns the name that a branch really has, and its tip if it is here.
func (r *Repo) Branch(name string) (string, ID, error) {
	b, err := r.Named(name)
	return b.Name, b.Tip, err
}

// Named returns a branch as origin has it, or else as this repository has. A server
// may keep a branch's old name as an alias.
func (r *Repo) Named(name string) (Branch, error) {
	// The name may come from a record, and must not be read as an expression.
	if !policy.IsBranchName(name) {
		return Branch{Name: name}, nil
	}
	for _, prefix := range []string{origin, Heads} {
		tip, err := r.git.Resolve(prefix + name)
		if err != nil {
			return Branch{}, err
		}
		if tip != "" {
			ref, err := r.git.RealRef(prefix + name)
			return Branch{strings.TrimPrefix(ref, prefix), tip, ref}, err
		}
	}
	return Branch{Name: name}, nil
}

// Protected lists the branches that a home protects among those under prefix, itself first.
func (h Home) Protected(refs []git.Ref, prefix string) []Branch {
	if h.Tip == "" {
		return nil
	}
	branches := []Branch{h.Branch}
	for _, ref := range refs {
		name, ok := strings.CutPrefix(ref.Name, prefix)
		if ok && name != h.Name && ref.Target == "" && h.Rules.Protects(name) {
			branches = append(branches, Branch{name, ref.ID, ref.Name})
		}
	}
	return branches
}
