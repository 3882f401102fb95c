package history

import (
	"slices"

	"rein/internal/git"
)

// Merge returns what git alone makes of three trees.
func (r *Repo) Merge(m git.ThreeWay) (git.Merged, error) {
	err := r.mergeAll([]git.ThreeWay{m})
	return r.merges[m], err
}

// mergeAll runs, in one process, those of the merges that are not known yet.
func (r *Repo) mergeAll(merges []git.ThreeWay) error {
	merges = slices.DeleteFunc(slices.Clone(merges), func(m git.ThreeWay) bool { return r.merges[m].Tree != "" })
	if len(merges) == 0 {
		return nil
	}
	results, err := r.git.MergeTrees(merges...)
	for i, merged := range results {
		r.merges[merges[i]] = merged
	}
	return err
}

type joinKey struct {
	parents    string
	attributes ID
}

func keyOf(j git.Join) joinKey {
	key := joinKey{attributes: j.Attributes}
	for _, parent := range j.Parents {
		key.parents += string(parent)
	}
	return key
}

// Join returns what git alone makes of a merge's parents.
func (r *Repo) Join(j git.Join) (git.Merged, error) {
	// Attributes matter only to a merge that conflicts without them.
	if plain := r.joins[keyOf(git.Join{Parents: j.Parents})]; plain.Clean {
		return plain, nil
	}
	err := r.joinEach([]git.Join{j})
	return r.joins[keyOf(j)], err
}

// JoinAll makes each merge among the commits again.
func (r *Repo) JoinAll(commits []git.Commit) error {
	var plain []git.Join
	for _, c := range commits {
		if len(c.Parents) > 1 {
			plain = append(plain, git.Join{Parents: c.Parents})
		}
	}
	return r.joinEach(plain)
}

func (r *Repo) joinEach(joins []git.Join) error {
	joins = slices.DeleteFunc(joins, func(j git.Join) bool { return r.joins[keyOf(j)].Tree != "" })
	if len(joins) == 0 {
		return nil
	}
	results, err := r.git.Join(joins...)
	for i, merged := range results {
		r.joins[keyOf(joins[i])] = merged
	}
	return err
}
