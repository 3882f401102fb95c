package queue

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/history"
	"rein/gate/review"
	"rein/internal/git"
	"rein/notes"
	"rein/project/pulls"
)

// A target is a protected branch, here or on a remote.
type target struct {
	ref   git.Ref
	name  string // as a command takes it
	rules *gate.Rules
	// committed is when the branch last moved, here or on a remote.
	committed int64
}

// branchName is the same for a protected branch here and on each remote.
func (t *target) branchName() string { return review.BranchName(t.ref.Name) }

// A branch is work that no protected branch holds.
type branch struct {
	names    []string // its own first, then those of other branches at the same commit
	refs     []string // those that have its own name
	revision string   // as a command takes it
	target   *target
	base     git.Commit   // where it leaves the target
	commits  []git.Commit // parents first

	files  []git.Change // from base to tip
	size   git.LineTotal
	agents []string
	pull   *pulls.Known
	opinions
	kind Kind
}

func (b *branch) tip() git.Commit { return b.commits[len(b.commits)-1] }

// openBranches finds the branches that have commits of their own, the newest first. Twins count as one.
func (s *survey) openBranches() ([]*branch, error) {
	refs, err := s.Repo.Refs(history.Heads, history.Remotes, history.Tags, review.PullRefs)
	if err != nil {
		return nil, err
	}
	s.home, err = s.history.LocalHome()
	if err != nil || s.home.Tip == "" {
		return nil, err
	}
	refs, s.pulls = s.withOpenPulls(refs)
	s.refs = slices.Clone(refs)
	names := shortNames(refs)
	refs = slices.DeleteFunc(refs, func(r git.Ref) bool { return r.Target != "" || strings.HasPrefix(r.Name, history.Tags) })
	targets, err := s.targetsAmong(refs, names)
	if err != nil {
		return nil, err
	}
	g, err := s.graphOf(refs, targets)
	if err != nil {
		return nil, err
	}
	var branches []*branch
	for _, ref := range g.withoutTwins(s.candidates(refs, targets), s.branchName) {
		b := g.branchAt(ref.Ref)
		b.names, b.refs, b.revision = ref.names, ref.twins, cmp.Or(names[ref.Name], ref.Name)
		b.pull = s.pullOf(ref)
		branches = append(branches, b)
	}
	return s.placeOnTargets(branches, g)
}

// shortNames maps each ref to its usual name, or to its full one where git would take another ref for that.
func shortNames(refs []git.Ref) map[string]string {
	names, taken := make(map[string]string, len(refs)), make(map[string]bool, len(refs))
	for _, prefix := range []string{history.Tags, history.Heads, history.Remotes} {
		for _, ref := range refs {
			short, ok := strings.CutPrefix(ref.Name, prefix)
			if !ok {
				continue
			}
			names[ref.Name] = short
			if taken[short] {
				names[ref.Name] = ref.Name
			}
			taken[short] = true
		}
	}
	return names
}

func isLocal(ref git.Ref) bool { return strings.HasPrefix(ref.Name, history.Heads) }

// targetsAmong lists the protected branches: the default one, then the remotes', then this clone's own.
func (s *survey) targetsAmong(refs []git.Ref, names map[string]string) (targets []*target, err error) {
	usual, err := s.history.Default(s.home.Tip)
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		name := review.BranchName(ref.Name)
		if s.pulls[ref.Name] == nil && (name == s.home.Name || s.home.Rules.Protects(name)) {
			targets = append(targets, &target{ref: ref, name: names[ref.Name]})
		}
	}
	rank := func(t *target) int {
		isOrigins := strings.HasPrefix(t.ref.Name, history.Remotes+"origin/")
		return slices.Index([]bool{t.ref.Name == usual.Ref, isOrigins, !isLocal(t.ref), true}, true)
	}
	slices.SortStableFunc(targets, func(a, b *target) int { return cmp.Compare(rank(a), rank(b)) })
	return targets, nil
}

// candidates drops the protected branches, but for a local one that has a remote's to land on.
func (s *survey) candidates(refs []git.Ref, targets []*target) []git.Ref {
	protected, shared := map[string]bool{}, map[string]bool{}
	for _, t := range targets {
		name := review.BranchName(t.ref.Name)
		protected[t.ref.Name] = !isLocal(t.ref) || !shared[name] || t == targets[0]
		shared[name] = shared[name] || !isLocal(t.ref)
	}
	return slices.DeleteFunc(slices.Clone(refs), func(r git.Ref) bool { return protected[r.Name] })
}

// placeOnTargets gives each branch its base, its target and the target's rules. One that shares no history
// with a target, such as a branch of generated pages, cannot land and is dropped.
func (s *survey) placeOnTargets(branches []*branch, g *graph) ([]*branch, error) {
	var ids []gate.ID
	edges := make([][]gate.ID, len(branches))
	for i, b := range branches {
		edges[i] = outerParents(b.commits)
		ids = append(ids, edges[i]...)
	}
	for _, t := range g.targets {
		ids = append(ids, t.ref.ID)
	}
	described, err := s.Repo.Describe(ids)
	if err != nil {
		return nil, err
	}
	byID := make(map[gate.ID]git.Commit, len(described))
	for _, c := range described {
		byID[c.ID] = c
	}
	lastMoved := map[string]int64{}
	for _, t := range g.targets {
		lastMoved[t.branchName()] = max(lastMoved[t.branchName()], byID[t.ref.ID].Committed)
	}
	var approvals map[gate.ID][]*notes.Entry
	if len(lastMoved) > 1 { // with one protected branch there is nothing to choose
		if approvals, err = s.approvalsByTree(branches); err != nil {
			return nil, err
		}
	}
	for i, b := range branches {
		// A branch that has merged its target in starts from the last such merge.
		for _, id := range edges[i] {
			if byID[id].Committed >= b.base.Committed {
				b.base = byID[id]
			}
		}
		intended, err := s.authorsTarget(b, g, approvals)
		if err != nil {
			return nil, err
		}
		b.target = cmp.Or(g.targetOfPull(b.pull), intended, g.targetOf(b))
		if b.target.rules == nil {
			rules, _ := s.history.Rules(b.target.ref.ID) // a fault in them shows when the change is judged
			b.target.rules = cmp.Or(rules, s.home.Rules)
			b.target.committed = lastMoved[b.target.branchName()]
		}
	}
	return slices.DeleteFunc(branches, func(b *branch) bool { return b.base.ID == "" }), nil
}

// outerParents lists the commits' parents that are not among them.
func outerParents(commits []git.Commit) (outer []gate.ID) {
	seen := make(map[gate.ID]bool, len(commits))
	for _, c := range commits {
		seen[c.ID] = true
		for _, parent := range c.Parents {
			if !seen[parent] {
				seen[parent], outer = true, append(outer, parent)
			}
		}
	}
	return outer
}
