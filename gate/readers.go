package gate

import (
	"slices"

	"rein/gate/explain"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// NoteReaders adds, to each commit that passes on a model's approval, the people who approved a range around it
// before it landed. The verifier stops at the first approval that is enough, and so does not name them.
func (g *Gate) NoteReaders(findings []Finding, teamOf func(i int) Team) error {
	var ids []ID
	at := map[ID]int{}
	for i, f := range findings {
		if f.IsModelOnly() {
			ids, at[f.ID] = append(ids, f.ID), i
		}
	}
	commits, err := g.repo.Describe(ids)
	if err != nil || len(commits) == 0 {
		return err
	}
	earlier, err := g.history.TreesAsCommitted(commits)
	if err != nil {
		return err
	}
	ranges, err := g.rangesByHand(commits, earlier)
	if err != nil {
		return err
	}
	for n, c := range commits {
		f, team := &findings[at[c.ID]], teamOf(at[c.ID])
		approvals := ranges[c.Tree]
		if f.State != Approved && len(earlier[n]) > 0 {
			// It was rebased or squashed, and the range must hold all that it was made from.
			approvals = slices.Concat(approvals, slices.DeleteFunc(slices.Clone(ranges[earlier[n][0]]), func(e *notes.Entry) bool {
				return slices.ContainsFunc(earlier[n], func(tree ID) bool { return !slices.Contains(ranges[tree], e) })
			}))
		}
		for _, e := range approvals {
			m := team.Reviewer(e)
			isAuthor := team.People() > 1 && team.Named(c.Author) == m
			// An approval that is older than the commit is of another one with the same tree, as before a revert.
			if m == nil || isAuthor || e.Time.Unix() < c.Time || !verify.IsGood(e) {
				continue
			}
			if reader := explain.ReviewerOf(verify.Review{Entry: e, Reviewer: m}); !slices.Contains(f.Reviewers, reader) {
				f.Reviewers = append(slices.Clip(f.Reviewers), reader)
			}
		}
	}
	return nil
}

// rangesByHand maps each tree to the people's approvals of a range that holds it. A range may end after
// all of the commits, so it is looked for among the later records about their files too.
func (g *Gate) rangesByHand(commits []git.Commit, earlier [][]ID) (map[ID][]*notes.Entry, error) {
	trees := slices.Concat(earlier...)
	for _, c := range commits {
		trees = append(trees, c.Tree)
	}
	own, err := g.reviews.Peek(trees...)
	if err != nil {
		return nil, err
	}
	since := map[string]int64{} // by path
	for _, e := range slices.Concat(own...) {
		for _, f := range e.Files[:min(1, len(e.Files))] {
			if first, ok := since[f.Path]; !ok || e.Time.Unix() < first {
				since[f.Path] = e.Time.Unix()
			}
		}
	}
	for path, first := range since {
		leads, err := g.reviews.Leads(path)
		if err != nil {
			return nil, err
		}
		for _, l := range leads {
			if int64(l.Time) >= first {
				trees = append(trees, l.Tree)
			}
		}
	}
	slices.Sort(trees)
	all, err := g.reviews.Peek(slices.Compact(trees)...)
	ranges := map[ID][]*notes.Entry{}
	for _, e := range slices.Concat(all...) {
		if e.Kind == notes.Approve && e.ByHand() && !e.Late && len(e.Makers) > 0 {
			for _, tree := range append(slices.Clip(e.Via), e.Tree) {
				ranges[tree] = append(ranges[tree], e)
			}
		}
	}
	return ranges, err
}
