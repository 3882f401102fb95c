package gate

import (
	"slices"
	"time"

	"rein/internal/git"
)

// Range judges what tip adds to target, by target's rules. With no target it
// judges all of tip's history.
func (g *Gate) Range(stage Stage, target, tip ID) (Verdict, error) {
	return g.judgeRange(stage, target, target, tip, []ID{target})
}

// judgeRange takes the rules from source, or from the commits themselves if it
// has none.
func (g *Gate) judgeRange(stage Stage, source, target, tip ID, exempt []ID) (Verdict, error) {
	rules, err := g.RulesAt(source)
	if unlessBroken(err) != nil {
		return Verdict{}, err
	}
	if rules == nil {
		return g.sinceAdoption(stage, target, tip, exempt)
	}
	return g.decideRange(stage, source, target, tip, exempt)
}

func (g *Gate) decideRange(stage Stage, source, target, tip ID, exempt []ID) (Verdict, error) {
	w := g.walking
	if g.walking = nil; w == nil || w.tip != tip || !slices.Equal(w.exempt, exempt) {
		w = g.startListing(tip, exempt)
	}
	select {
	case <-w.done:
	case <-time.After(longWalk):
		if err := g.reviews.Prefetch(w.done); err != nil {
			return Verdict{}, err
		}
	}
	if <-w.done; w.err != nil {
		return Verdict{}, w.err
	}
	return g.decide(trial{stage, source, target, w.commits})
}

// longWalk is the time after which a range is taken to be long enough to need
// most of the records.
const longWalk = 10 * time.Millisecond

// A listing is git's walk over a range, which runs beside other work.
type listing struct {
	tip     ID
	exempt  []ID
	done    chan struct{}
	commits []git.Commit
	err     error
}

func (g *Gate) startListing(tip ID, exempt []ID) *listing {
	w := &listing{tip: tip, exempt: exempt, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		w.commits, w.err = g.commits([]ID{tip}, exempt)
	}()
	return w
}

// Expect starts the walk that Range will need, so that it overlaps a fetch.
func (g *Gate) Expect(target, tip ID) {
	if target != "" && tip != "" {
		g.walking = g.startListing(tip, []ID{target})
	}
}

// sinceAdoption judges history that brings its own policy. The commits before
// the one that adds it are exempt, and each later change to it applies from the
// first covered commit that holds it.
func (g *Gate) sinceAdoption(stage Stage, target, tip ID, exempt []ID) (Verdict, error) {
	changes, before, err := g.adoption(tip, target)
	if err != nil {
		return Verdict{}, err
	}
	exempt = slices.Concat(exempt, before)
	source, changes := changes[0].ID, changes[1:]
	if len(before) > 0 {
		target = before[0]
	}
	var line []git.Commit
	if len(changes) > 0 {
		if line, err = g.repo.FirstParents(tip, source, -1); err != nil {
			return Verdict{}, err
		}
		slices.Reverse(line)
	}
	var total Verdict
	for _, change := range changes {
		i := slices.IndexFunc(line, func(c git.Commit) bool { return c.ID == change.ID })
		if i < 0 {
			continue
		}
		v, end, err := g.firstCovered(stage, source, target, line[i:], exempt)
		if err != nil {
			return Verdict{}, err
		}
		if target, line = line[i+end].ID, line[i+end+1:]; target != tip {
			v = v.Checked() // checks are about the final tree alone
		}
		total, exempt = total.then(v), append(exempt, target)
		if rules, err := g.RulesAt(target); rules != nil && err == nil {
			source = target
		}
	}
	if target == tip {
		return total, nil
	}
	v, err := g.decideRange(stage, source, target, tip, exempt)
	return total.then(v), err
}

// firstCovered finds where a stretch of history ends: a range that was approved
// as a whole may run on past its change to the policy. If none of the next
// commits is covered, the stretch ends on the first, with that verdict.
func (g *Gate) firstCovered(stage Stage, source, target ID, line []git.Commit, exempt []ID) (first Verdict, end int, err error) {
	for i, c := range line[:min(len(line), maxSpan/2)] {
		v, err := g.decideRange(stage, source, target, c.ID, exempt)
		if err != nil || v.Reviewed() {
			return v, i, err
		}
		if i == 0 {
			first = v
		}
	}
	return first, 0, nil
}

// adoption returns the commits on tip's first-parent line that add or change
// the policy, and the last commits without one.
func (g *Gate) adoption(tip, target ID) (changes []git.Commit, before []ID, err error) {
	if changes, err = g.repo.Touching(tip, target, PolicyFile, SignersFile); err != nil {
		return nil, nil, err
	}
	for ; len(changes) > 0; changes = changes[1:] {
		if rules, err := g.RulesAt(changes[0].ID); err != nil {
			return nil, nil, err
		} else if rules != nil {
			break
		}
	}
	if len(changes) == 0 {
		return nil, nil, ErrNoPolicy
	}
	for i, parent := range changes[0].Parents {
		rules, err := g.RulesAt(parent)
		switch {
		case unlessBroken(err) != nil:
			return nil, nil, err
		case rules == nil:
			before = append(before, parent)
		case i > 0:
			_, earlier, err := g.adoption(parent, changes[0].Parents[0])
			if err != nil {
				return nil, nil, err
			}
			before = append(before, earlier...)
		}
	}
	return changes, before, nil
}

// then joins the verdicts on two stretches of history. Problems from a time
// when the policy only reported do not block later.
func (v Verdict) then(next Verdict) Verdict {
	if v.Stage == "" {
		return next
	}
	switch {
	case v.Blocks() && !next.Enforced:
		next.Enforced, next.Problems = true, v.Problems
	case v.Enforced || !next.Enforced:
		next.Problems = append(v.Problems, next.Problems...)
	}
	next.Base, next.Commits = v.Base, append(v.Commits, next.Commits...)
	return next
}

// Log returns the state of the newest n commits that tip adds to target, oldest
// first; n is 0 for all. Any approval by a listed or local key is shown, whether
// or not it would do for a merge.
func (g *Gate) Log(target, tip ID, n int) ([]Finding, error) {
	source, err := g.policySource(tip)
	if err != nil {
		return nil, err
	}
	exempt := []ID{target}
	if n > 0 {
		// An approved range may start well before the commits that are shown.
		line, err := g.repo.FirstParents(tip, target, n+maxSpan+1)
		if err != nil {
			return nil, err
		}
		if len(line) > n+maxSpan {
			exempt = append(exempt, line[len(line)-1].ID)
		}
	}
	commits, err := g.repo.Commits([]ID{tip}, exempt)
	if err != nil || len(commits) == 0 {
		return []Finding{}, err
	}
	j, err := g.judgeFor(trial{AtCommit, source, target, commits})
	if err != nil {
		return nil, err
	}
	j.preload(false)
	c := j.cover(rule{accepts: j.isHeardApproval})
	findings := j.findings(c, j.againstMerge(j.whole(c)))
	if n > 0 {
		findings = findings[max(0, len(findings)-n):]
	}
	return findings, g.markBeforePolicy(j, findings)
}

func (g *Gate) markBeforePolicy(j *judge, findings []Finding) error {
	for i, f := range findings {
		if f.State != Unreviewed || j.versionAt(j.treeOf(f.ID), PolicyFile) != "" {
			continue
		}
		if parents := j.byID[f.ID].Parents; len(parents) == 0 || j.versionAt(j.treeOf(parents[0]), PolicyFile) == "" {
			findings[i].State = Exempt
		}
	}
	return j.err
}
