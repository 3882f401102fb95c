package gate

import (
	"slices"

	"rein/detect"
	"rein/gate/explain"
	"rein/gate/suite"
	"rein/gate/verify"
	"rein/notes"
)

// IsCompared reports whether a slot's tests are compared with the base's.
func IsCompared(slot detect.Slot) bool { return slot == detect.Test || slot == detect.Integration }

// Comparisons returns those on the trees that count, as Evidence does. Where two
// machines disagree, the one that found more weakened tests comes first.
func (g *Gate) Comparisons(stage Stage, team Team, trees ...ID) (all []*notes.Comparison, err error) {
	for _, tree := range trees {
		entries, err := g.counted(stage, team, tree, notes.Compare)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(entries, func(a, b *notes.Entry) int { return b.Tests.Count() - a.Tests.Count() })
		for _, e := range entries {
			if !slices.ContainsFunc(all, e.Tests.Same) {
				all = append(all, e.Tests)
			}
		}
	}
	return all, nil
}

// demandTests adds what the comparisons with the base say. A change that weakens
// tests needs a person's approval, and so does one that may have and was not compared.
func (g *Gate) demandTests(v *Verdict, d *demand, human humanReview) error {
	known, err := g.comparisonsFor(*v, d)
	if err != nil {
		return err
	}
	d.unmet.Base = v.Base
	// A comparison that is made afterwards may span many landings, of which only one needed a person.
	if human.isPast() && len(known) == 0 {
		human.isGiven = human.isGivenInPart
	}
	d.unmet.Judge = func(v Verdict, fresh []*notes.Comparison) (Verdict, error) {
		return judgeTests(v, slices.Concat(fresh, known), human)
	}
	if *v, err = d.unmet.Judge(*v, nil); err != nil || v.Stage != AtMerge || human.isPast() || d.unmet.Tip == "" {
		return err
	}
	uncompared := slices.DeleteFunc(d.met, func(n Need) bool {
		isOfNeed := func(c *notes.Comparison) bool { return c.Slot == string(n.Slot) && c.Project == string(n.Project) }
		return !IsCompared(n.Slot) || slices.ContainsFunc(known, isOfNeed)
	})
	if len(uncompared) == 0 || v.Base == g.repo.EmptyTree {
		return nil
	}
	if touches, err := g.mayTouchTests(v.Base, v.Tree); err != nil || !touches {
		return err
	}
	if isGiven, err := human.isGiven(); err != nil || isGiven {
		return err
	}
	d.uncompared = uncompared
	return nil
}

// comparisonsFor returns those that answer for a verdict's change: its own, and any with a base that has the same tests.
func (g *Gate) comparisonsFor(v Verdict, d *demand) (found []*notes.Comparison, err error) {
	all, err := g.Comparisons(v.Stage, d.unmet.Team, d.trees...)
	for _, c := range all {
		// A commit in the making is compared with where its branch starts.
		answers := c.Base == v.Base || d.unmet.Tip == ""
		if has, _ := g.repo.Has(c.Base); !answers && has {
			differs, err := g.mayTouchTests(c.Base, v.Base)
			if err != nil {
				return nil, err
			}
			answers = !differs
		}
		if answers {
			found = append(found, c)
		}
	}
	return found, err
}

func (g *Gate) mayTouchTests(from, to ID) (bool, error) {
	changes, err := g.history.Diff(from, to)
	return slices.ContainsFunc(verify.Paths(changes), suite.MayHoldTests), err
}

func judgeTests(v Verdict, comparisons []*notes.Comparison, human humanReview) (Verdict, error) {
	v.Tests = nil
	for _, c := range comparisons {
		if !slices.ContainsFunc(v.Tests, c.Same) {
			v.Tests = append(v.Tests, c)
		}
	}
	v.Problems = slices.DeleteFunc(slices.Clone(v.Problems), func(p Problem) bool { return p.Code == TestsWeakened })
	if v.Stage != AtMerge || explain.CountWeakened(v.Tests) == 0 {
		return v, nil
	}
	isGiven, err := human.isGiven()
	if !isGiven {
		v.Problems = append(v.Problems, explain.Weakened(v.Tests, human.change()))
	}
	return v, err
}

// ComparisonsOf returns what is known of a change's tests, for whoever is about to review it. With isOpen, the change
// may touch tests that the policy requires, and nothing has compared them yet.
func (g *Gate) ComparisonsOf(c Change, rules Rules) (known []*notes.Comparison, isOpen bool, err error) {
	trees, err := g.Alike(rules.Checks, c.Tree, c.Tip)
	if err == nil {
		known, err = g.Comparisons(AtCommit, rules.Team, trees...)
	}
	if err != nil || len(known) > 0 || !slices.ContainsFunc(rules.Checks.Required(), IsCompared) {
		return known, false, err
	}
	changes, err := g.history.Diff(c.Base, c.Tree)
	// Work that only adds tests is approved for a commit all day, and is compared before it merges.
	return nil, slices.ContainsFunc(changes, func(f verify.File) bool {
		return suite.MayHoldTests(f.Path) && (c.Tip != "" || (f.Old != "" && suite.RoleOf(f.Path) == suite.Test))
	}), err
}

// NoteWeakened gives each finding, oldest first, the weakened tests that its commit is the likeliest to have brought.
func (g *Gate) NoteWeakened(findings []Finding, teamOf func(i int) Team) error {
	trees := make([]ID, len(findings))
	for i, f := range findings {
		trees[i] = f.Tree
	}
	if err := g.evidence.Load(trees...); err != nil {
		return err
	}
	type weakening struct {
		base ID
		test string
	}
	seen, uncompared := map[weakening]bool{}, 0
	for i, tree := range trees {
		comparisons, err := g.Comparisons(AtMerge, teamOf(i), tree)
		if err != nil {
			return err
		}
		if len(comparisons) == 0 {
			continue
		}
		for _, c := range comparisons {
			news := slices.DeleteFunc(slices.Clone(c.Weakened), func(w notes.Weakened) bool { return seen[weakening{c.Base, w.Test}] })
			if len(news) == 0 {
				continue
			}
			at, err := g.lastToEditTests(trees, uncompared, i, c.Base)
			if err != nil {
				return err
			}
			for _, w := range news {
				seen[weakening{c.Base, w.Test}] = true
				if !slices.ContainsFunc(findings[at].Weakened, func(other notes.Weakened) bool { return other.Test == w.Test }) {
					findings[at].Weakened = append(findings[at].Weakened, w)
				}
			}
		}
		uncompared = i + 1
	}
	return nil
}

// lastToEditTests returns the last of the trees, from first to last, whose step changes a test that was there. Failing that, it is last.
func (g *Gate) lastToEditTests(trees []ID, first, last int, base ID) (int, error) {
	for i := last; i >= first && trees[i] != base; i-- {
		before := base
		if i > 0 {
			before = trees[i-1]
		} else if has, err := g.repo.Has(base); !has || err != nil {
			return last, err
		}
		changes, err := g.history.Diff(before, trees[i])
		isOldTest := func(f verify.File) bool { return f.Old != "" && suite.RoleOf(f.Path) != suite.Code }
		if err != nil || slices.ContainsFunc(changes, isOldTest) {
			return i, err
		}
	}
	return last, nil
}
