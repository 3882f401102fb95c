package queue

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/review"
	"rein/internal/git"
)

// A graph is every commit that some branch has and the default one lacks.
type graph struct {
	commits []git.Commit // parents first
	index   map[gate.ID]int
	holders []*target // for each commit, the first target that has it
	targets []*target
}

func (s *survey) graphOf(refs []git.Ref, targets []*target) (g *graph, err error) {
	g = &graph{index: map[gate.ID]int{}, targets: targets}
	var tips []gate.ID
	for _, ref := range refs {
		if ref.ID != targets[0].ref.ID {
			tips = append(tips, ref.ID)
		}
	}
	if len(tips) > 0 {
		g.commits, err = s.Repo.Commits(tips, []gate.ID{targets[0].ref.ID})
	}
	for i, c := range g.commits {
		g.index[c.ID] = i
	}
	g.holders = make([]*target, len(g.commits))
	for _, t := range targets {
		for _, i := range g.walk(t.ref.ID, nil) {
			g.holders[i] = t
		}
	}
	return g, err
}

// walk returns, in order, the positions of the commits that lead to tip and have the given holder.
func (g *graph) walk(tip gate.ID, holder *target) (found []int) {
	seen := map[gate.ID]bool{}
	for todo := []gate.ID{tip}; len(todo) > 0; todo = todo[1:] {
		i, ok := g.index[todo[0]]
		if ok && !seen[todo[0]] && g.holders[i] == holder {
			seen[todo[0]], found = true, append(found, i)
			todo = append(todo, g.commits[i].Parents...)
		}
	}
	slices.Sort(found)
	return found
}

// isOpen reports whether a ref has commits that have yet to land.
func (g *graph) isOpen(ref git.Ref) bool {
	i, ok := g.index[ref.ID]
	return ok && (g.holders[i] == nil || g.holders[i].ref.Name == ref.Name)
}

// own returns the positions of those commits of an open ref.
func (g *graph) own(ref git.Ref) []int { return g.walk(ref.ID, g.holders[g.index[ref.ID]]) }

func (g *graph) branchAt(ref git.Ref) *branch {
	own := g.own(ref)
	b := &branch{commits: make([]git.Commit, 0, len(own))}
	for _, i := range own {
		b.commits = append(b.commits, g.commits[i])
	}
	return b
}

// targetOf returns the protected branch whose own commits a branch builds on, or else the default one.
// A local protected branch is for its twin on the remote.
func (g *graph) targetOf(b *branch) *target {
	if holder := g.holders[g.index[b.tip().ID]]; holder != nil {
		name := review.BranchName(holder.ref.Name)
		return g.targets[slices.IndexFunc(g.targets, func(t *target) bool { return review.BranchName(t.ref.Name) == name })]
	}
	if i, ok := g.index[b.base.ID]; ok {
		return g.holders[i]
	}
	return g.targets[0]
}

// A namedRef is the ref that stands for some branches.
type namedRef struct {
	git.Ref
	names  []string
	twins  []string // the refs of all that have its name, itself too
	others []string // the refs of those that have other names
}

// withoutTwins keeps, the newest first, one ref for each piece of work that has not landed: of those with one name
// the newest, and of those at one commit the first.
// Two people's branches that only share a name are both kept.
func (g *graph) withoutTwins(refs []git.Ref, nameOf func(ref string) string) (kept []*namedRef) {
	refs = slices.DeleteFunc(refs, func(r git.Ref) bool { return !g.isOpen(r) })
	slices.SortStableFunc(refs, func(a, b git.Ref) int {
		i, j := g.index[a.ID], g.index[b.ID]
		return cmp.Compare(g.commits[j].Committed, g.commits[i].Committed)
	})
	byName := map[string][]*namedRef{}
	var all []*namedRef
	for _, ref := range refs {
		name := nameOf(ref.Name)
		i := slices.IndexFunc(byName[name], func(twin *namedRef) bool { return g.sharesAuthor(twin.Ref, ref) })
		if i < 0 {
			all = append(all, &namedRef{Ref: ref, names: []string{name}, twins: []string{ref.Name}})
			byName[name] = append(byName[name], all[len(all)-1])
			continue
		}
		twin := byName[name][i]
		twin.twins = append(twin.twins, ref.Name)
		if ref.ID != twin.ID && slices.Contains(g.own(ref), g.index[twin.ID]) {
			twin.Ref = ref // it is ahead, whatever its date says
		}
	}
	byTip := map[gate.ID]*namedRef{}
	for _, ref := range all {
		if same := byTip[ref.ID]; same != nil {
			same.names, same.others = append(same.names, ref.names...), append(same.others, ref.twins...)
		} else {
			byTip[ref.ID], kept = ref, append(kept, ref)
		}
	}
	return kept
}

func (g *graph) sharesAuthor(a, b git.Ref) bool {
	if strings.EqualFold(g.commits[g.index[a.ID]].Author, g.commits[g.index[b.ID]].Author) {
		return true
	}
	authors := map[string]bool{}
	for _, i := range g.own(a) {
		authors[strings.ToLower(g.commits[i].Author)] = true
	}
	return slices.ContainsFunc(g.own(b), func(i int) bool { return authors[strings.ToLower(g.commits[i].Author)] })
}
