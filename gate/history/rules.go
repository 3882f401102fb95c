package history

import (
	"errors"

	"rein/gate/policy"
	"rein/internal/git"
)

// ErrNoPolicy means that rein is not set up for the change in question.
var ErrNoPolicy = errors.New("there is no " + policy.PolicyFile + " here; set rein up with: rein init")

type loaded struct {
	rules *policy.Rules
	err   error
}

// Rules returns the rules in a commit or tree, or nil if it has no policy.
// With a *policy.ConfigError it returns the defaults in place of what is broken.
func (r *Repo) Rules(id ID) (*policy.Rules, error) {
	if id == "" {
		return nil, nil
	}
	if l, ok := r.rulesAt[id]; ok {
		return l.rules, l.err
	}
	files, err := r.git.ReadFiles(id, policy.PolicyFile, policy.SignersFile, policy.MailmapFile)
	if err != nil || files[0].ID == "" {
		return nil, err
	}
	key := [3]ID{files[0].ID, files[1].ID, files[2].ID}
	l, ok := r.rules[key]
	if !ok {
		l.rules, l.err = policy.Parse(files[0].Data, files[1].Data, files[2].Data)
		r.rules[key] = l
	}
	if l.err == nil {
		if l, err = r.withOwners(l.rules, id); err != nil {
			return nil, err
		}
	}
	if _, fixed := git.ParseID(string(id)); fixed {
		r.rulesAt[id] = l
	}
	return l.rules, l.err
}

// An ownersKey is some rules, and the CODEOWNERS file beside them.
type ownersKey struct {
	rules    *policy.Rules
	location string
	blob     ID
}

// withOwners adds the first CODEOWNERS file that the commit or tree has, if the policy uses one.
func (r *Repo) withOwners(rules *policy.Rules, id ID) (loaded, error) {
	locations := rules.OwnersFiles()
	files, err := r.git.ReadFiles(id, locations...)
	if err != nil {
		return loaded{}, err
	}
	for i, o := range files {
		location := locations[i]
		if o.Type != "blob" {
			continue
		}
		key := ownersKey{rules, location, o.ID}
		l, known := r.owners[key]
		if !known {
			l.rules, l.err = rules.WithOwners(location, o.Data)
			r.owners[key] = l
		}
		return l, nil
	}
	return loaded{rules: rules}, nil
}

// HasPolicy reports whether a commit or tree has a policy, sound or broken.
func (r *Repo) HasPolicy(id ID) (bool, error) {
	rules, err := r.Rules(id)
	return rules != nil, UnlessBroken(err)
}

// HasRemovedPolicy reports whether a branch has given up its policy since another left
// it. That other branch's policy must not then take over.
func (r *Repo) HasRemovedPolicy(tip, other ID) (bool, error) {
	if has, err := r.HasPolicy(tip); has || err != nil || tip == "" {
		return false, err
	}
	changes, err := r.git.Touching(tip, other, policy.PolicyFile)
	return len(changes) > 0, err
}

// UnlessBroken drops a *policy.ConfigError, for callers that meet it again when it matters.
func UnlessBroken(err error) error {
	if _, broken := errors.AsType[*policy.ConfigError](err); broken {
		return nil
	}
	return err
}

// PolicySource returns the commit itself if it has a policy, or else the default
// branch's tip, or else nothing.
func (r *Repo) PolicySource(commit ID) (ID, error) {
	if has, err := r.HasPolicy(commit); has || err != nil {
		return commit, err
	}
	h, err := r.LocalHome()
	return h.Tip, err
}

// An Adoption is where a line of commits got its policy.
type Adoption struct {
	Changes []git.Commit // those on the first-parent line that add or change it, oldest first
	Before  []ID         // the last commits without one
}

// Adoption looks among what tip adds to target. It returns ErrNoPolicy if none of that has a policy.
func (r *Repo) Adoption(tip, target ID) (a Adoption, err error) {
	a.Changes, err = r.PolicyChanges(tip, target)
	if err != nil {
		return a, err
	}
	for ; len(a.Changes) > 0; a.Changes = a.Changes[1:] {
		if rules, err := r.Rules(a.Changes[0].ID); err != nil {
			return a, err
		} else if rules != nil {
			break
		}
	}
	if len(a.Changes) == 0 {
		return a, ErrNoPolicy
	}
	parents := a.Changes[0].Parents
	for i, parent := range parents {
		has, err := r.HasPolicy(parent)
		switch {
		case err != nil:
			return a, err
		case !has:
			a.Before = append(a.Before, parent)
		case i > 0:
			earlier, err := r.Adoption(parent, parents[0])
			if err != nil {
				return a, err
			}
			a.Before = append(a.Before, earlier.Before...)
		}
	}
	return a, nil
}
