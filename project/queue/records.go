package queue

import (
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"rein/gate"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// leadFiles is the number of a branch's files by which the records of its earlier versions are looked for.
const leadFiles = 8

// agentTrailer names the coding agent that made a commit.
const agentTrailer = "Rein-Agent"

// readRecords gives each branch the review records that are about it, as it is or as it was.
func (s *survey) readRecords(branches []*branch) error {
	var earlier [][]gate.ID
	var reflogs errgroup.Group
	reflogs.Go(func() (err error) { earlier, err = s.earlierTrees(branches); return err })
	own, err := s.readCommits(branches)
	if err := errors.Join(err, reflogs.Wait()); err != nil {
		return err
	}
	near := make([][]gate.ID, len(branches))
	for i, b := range branches {
		if near[i], err = s.treesLeadingTo(b); err != nil {
			return err
		}
		near[i] = append(near[i], earlier[i]...)
		near[i] = slices.DeleteFunc(sortedSet(near[i]), func(tree gate.ID) bool { return slices.Contains(own[i], tree) })
	}
	store := s.Gate.Reviews()
	if _, err := store.Peek(slices.Concat(slices.Concat(own...), slices.Concat(near...))...); err != nil {
		return err
	}
	for i, b := range branches {
		found, err := store.Peek(slices.Concat(own[i], near[i])...)
		if err != nil {
			return err
		}
		b.work = &gate.Work{Branches: b.names, Start: b.base.Tree, Commits: b.commits, IsOwn: s.User.Owns}
		for n, entries := range found {
			for _, e := range entries {
				isRecord := (e.State == notes.Unchecked || e.State == notes.Valid) && e.Kind.IsEdge() && !e.Late
				isWithdrawn := slices.ContainsFunc(entries, func(other *notes.Entry) bool { return other.Withdraws(e) })
				isAboutIt := (n < len(own[i]) && !b.returnsTo(e)) || (n >= len(own[i]) && b.resembles(e))
				if isRecord && !isWithdrawn && isAboutIt && !s.isUsedUp(e, own[i]) {
					b.records = append(b.records, e)
				}
			}
		}
		slices.SortStableFunc(b.records, func(x, y *notes.Entry) int { return x.Time.Compare(y.Time) })
	}
	return nil
}

// earlierTrees returns the trees of each branch's earlier versions, from the reflogs. The commit that a branch
// was started from is there too, and is left out with all else that has landed.
func (s *survey) earlierTrees(branches []*branch) ([][]gate.ID, error) {
	var refs []string
	var tips, targets []gate.ID
	for _, b := range branches {
		refs, targets = append(refs, b.refs...), append(targets, b.target.ref.ID)
	}
	reflogs, err := s.Repo.Reflogs(refs)
	if err != nil {
		return nil, err
	}
	earlier := make([][]gate.ID, len(branches))
	for i, b := range branches {
		for _, ref := range b.refs {
			earlier[i] = append(earlier[i], reflogs[ref]...)
		}
		earlier[i] = slices.DeleteFunc(earlier[i], func(id gate.ID) bool {
			return id == b.base.ID || slices.ContainsFunc(b.commits, func(c git.Commit) bool { return c.ID == id })
		})
		tips = append(tips, earlier[i]...)
	}
	if len(tips) == 0 {
		return earlier, nil
	}
	unlanded, err := s.Repo.Commits(tips, sortedSet(targets))
	trees := map[gate.ID]gate.ID{}
	for _, c := range unlanded {
		trees[c.ID] = c.Tree
	}
	for i, commits := range earlier {
		for n, id := range commits {
			commits[n] = trees[id]
		}
		earlier[i] = slices.DeleteFunc(commits, func(tree gate.ID) bool { return tree == "" })
	}
	return earlier, err
}

// readCommits notes each branch's agents. It returns the trees that each branch's commits have, or had when they were made.
func (s *survey) readCommits(branches []*branch) ([][]gate.ID, error) {
	messages := map[gate.ID][]byte{}
	var ids []gate.ID
	for _, b := range branches {
		for _, c := range b.commits {
			if _, listed := messages[c.ID]; !listed {
				messages[c.ID], ids = nil, append(ids, c.ID)
			}
		}
	}
	err := s.Repo.ReadAll(ids, func(_ int, o git.Object) error { messages[o.ID] = o.Data; return nil })
	trees := make([][]gate.ID, len(branches))
	for i, b := range branches {
		for _, c := range b.commits {
			trees[i] = append(trees[i], c.Tree)
			trees[i] = append(trees[i], git.IDsAfter(gate.TreeTrailer+":", messages[c.ID])...)
			b.agents = append(b.agents, git.ValuesAfter(agentTrailer+":", messages[c.ID])...)
		}
		trees[i], b.agents = sortedSet(trees[i]), sortedSet(b.agents)
	}
	return trees, err
}

func sortedSet[S ~string](items []S) []S {
	slices.Sort(items)
	return slices.Compact(items)
}

// treesLeadingTo returns the trees that hold a rejection of one of the branch's files, or an approval that leaves one as it does.
func (s *survey) treesLeadingTo(b *branch) (trees []gate.ID, err error) {
	for _, f := range b.files[:min(len(b.files), leadFiles)] {
		approvals, err := s.Gate.Reviews().Leads(f.Path)
		if err != nil {
			return nil, err
		}
		version := notes.DigestOf(f.New)
		for _, l := range approvals {
			if l.New == version {
				trees = append(trees, l.Tree)
			}
		}
		rejections, err := s.Gate.Reviews().Objections(f.Path)
		if err != nil {
			return nil, err
		}
		for _, l := range rejections {
			trees = append(trees, l.Tree)
		}
	}
	return trees, nil
}

// returnsTo reports whether a record is of an earlier commit, whose tree one of the branch's has again, as a revert does.
func (b *branch) returnsTo(e *notes.Entry) bool {
	i := slices.IndexFunc(b.commits, func(c git.Commit) bool { return c.Tree == e.Tree })
	if i < 0 || len(e.Makers) == 0 || e.Time.Unix() >= b.commits[i].Time {
		return false
	}
	return e.Base != b.base.Tree && !slices.ContainsFunc(b.commits, func(c git.Commit) bool { return c.Tree == e.Base })
}

// resembles reports whether a record on another tree is about the branch's change, or an earlier version of it.
// A rejection says so itself. An approval must be no older than the branch, and mostly of files that it changes too.
func (b *branch) resembles(e *notes.Entry) bool {
	switch {
	case slices.Equal(e.Files, b.files):
		return true
	case e.Work != nil:
		return b.work.Continues(e)
	case e.Time.Unix() < b.commits[0].Time:
		return false
	}
	shared := 0
	for _, f := range e.Files {
		mine, ok := verify.Find(b.files, f.Path)
		if ok && mine.Old == f.New {
			return false // the branch builds on that change
		}
		if ok {
			shared++
		}
	}
	return 2*shared >= len(e.Files)
}

// isUsedUp reports whether an approved change has been reverted since, other than by the branch itself.
func (s *survey) isUsedUp(e *notes.Entry, own []gate.ID) bool {
	if e.Kind == notes.Reject || len(e.Files) == 0 {
		return false
	}
	f := e.Files[0]
	before, after := notes.DigestOf(f.Old), notes.DigestOf(f.New)
	leads, _ := s.Gate.Reviews().Leads(f.Path) // treesLeadingTo has reported any fault
	for _, l := range leads {
		if int64(l.Time) < e.Time.Unix() {
			break
		}
		if l.Old == after && l.New == before && !slices.Contains(own, l.Tree) && s.isNewerThan(l.Tree, e) {
			return true
		}
	}
	return false
}

// isNewerThan is exact, where a lead's time is in whole seconds.
func (s *survey) isNewerThan(tree gate.ID, e *notes.Entry) bool {
	entries, _ := s.history.Note(tree)
	return slices.ContainsFunc(entries, func(other *notes.Entry) bool { return other.Time.After(e.Time) })
}
