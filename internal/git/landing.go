package git

import (
	"slices"
	"strings"
)

// maxLandingSearch bounds the commits that Absorbs tries.
const maxLandingSearch = 5000

// Absorbs reports whether target has a commit's work: merging the commit changes
// nothing now, or changed nothing at some earlier point of target's first-parent line.
func (r *Repo) Absorbs(target, commit ID) (bool, error) {
	if held, err := r.IsAncestor(commit, target); held || err != nil {
		return held, err
	}
	line, err := r.FirstParents(target, commit, -1)
	if err != nil {
		return false, err
	}
	tree, err := r.TreeOf(target)
	if err != nil {
		return false, err
	}
	// After the tip the oldest are the likeliest, as work lands soon after it forks.
	slices.Reverse(line)
	line = slices.Insert(line[:max(0, min(len(line)-1, maxLandingSearch))], 0, Commit{ID: target, Tree: tree})
	for batch := range slices.Chunk(line, 32) {
		pairs := make([][2]ID, len(batch))
		for i, c := range batch {
			pairs[i] = [2]ID{c.ID, commit}
		}
		merges, err := r.MergePairs(pairs)
		if err != nil {
			return false, err
		}
		for i, m := range merges {
			if m.Clean && m.Tree == batch[i].Tree {
				return true, nil
			}
		}
	}
	return false, nil
}

// BeforeLanding returns the newest commit on target's first-parent line that lacks
// a commit. It returns "" if the commit is on that line, as after a fast-forward.
func (r *Repo) BeforeLanding(target, commit ID) (ID, error) {
	since, err := r.Commits([]ID{target}, []ID{commit})
	if err != nil {
		return "", err
	}
	holds, firstParent := map[ID]bool{commit: true}, map[ID]ID{}
	for _, c := range since {
		if slices.ContainsFunc(c.Parents, func(p ID) bool { return holds[p] }) {
			holds[c.ID], firstParent[c.ID] = true, c.Parents[0]
		}
	}
	for holds[target] {
		target = firstParent[target]
	}
	return target, nil
}

// Positions lists where a ref has been, newest first, as far as its reflog tells.
// With each comes the commit that it was rebased onto to get there, or "".
func (r *Repo) Positions(ref string) (at, onto []ID, err error) {
	out, err := r.Command("log", "--walk-reflogs", "--no-show-signature", "-z", "--format=%H %gs", "--end-of-options", ref, "--").Output()
	for _, entry := range splitNUL(out) {
		id, message, _ := strings.Cut(entry, " ")
		_, base, _ := strings.Cut(message, "(finish): "+ref+" onto ")
		parsed, _ := ParseID(base)
		at, onto = append(at, ID(id)), append(onto, parsed)
	}
	return at, onto, err
}
