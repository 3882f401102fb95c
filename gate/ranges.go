package gate

import (
	"slices"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/verify"
	"rein/internal/git"
)

// Range judges what tip adds to target. With no target it judges all of tip's history.
// What has landed on a protected branch is judged as it landed, and the rest by
// target's rules.
func (g *Gate) Range(stage Stage, target, tip ID) (Verdict, error) {
	return g.RangeOnto(stage, string(target), target, tip)
}

// RangeOnto is Range, given the revision that names the target. That may name the
// protected branch which the commits are for.
func (g *Gate) RangeOnto(stage Stage, revision string, target, tip ID) (Verdict, error) {
	onto, err := g.destination(revision, target, tip)
	if err != nil {
		return Verdict{}, err
	}
	return g.rangeFor(stage, onto, target, tip)
}

func (g *Gate) rangeFor(stage Stage, onto history.Destination, target, tip ID) (Verdict, error) {
	l := history.Landing{Stage: stage, Source: target, Onto: onto, Target: target}
	if stage != AtMerge || target == onto.Tip {
		return g.propose(l, tip, target)
	}
	landed, err := g.landedPart(onto, target, tip)
	if err != nil {
		return Verdict{}, err
	}
	if landed == nil {
		return g.propose(l, tip, target)
	}
	v, err := g.verdictOnPast(*landed)
	if err != nil || landed.isAll {
		return v, err
	}
	l.Source, l.Target = onto.Tip, onto.Tip
	rest, err := g.propose(l, tip, onto.Tip)
	return v.Checked().Then(rest), err
}

// destination returns the branch that a revision names, or else the one that has
// the tip, or else the default one.
func (g *Gate) destination(revision string, target, tip ID) (history.Destination, error) {
	onto, err := g.history.DestinationOf(revision, target)
	if onto.Name == "" && err == nil {
		onto, err = g.history.Default(tip)
	}
	if err = history.UnlessBroken(err); err != nil || onto.IsNamed {
		return onto, err
	}
	holder, err := g.history.Holder(tip)
	if holder.Name != "" {
		onto = holder
	}
	return onto, err
}

// A selection is the commits of a range that a protected branch has taken.
type selection struct {
	onto        history.Destination
	target, tip ID
	wanted      func(ID) bool
	isAll       bool // the range has no other commits
	isUnshared  bool // the commits bring their policy, which the target has never had
	isOnBranch  bool // the branch is known to hold the target
}

// landedPart returns nil where the range is no part of the branch's history under a policy.
func (g *Gate) landedPart(onto history.Destination, target, tip ID) (*selection, error) {
	if governed, err := g.isGoverned(onto, tip); err != nil || !governed {
		return nil, err
	}
	s := &selection{onto: onto, target: target, tip: tip, wanted: func(ID) bool { return true }}
	if target == "" && tip == onto.Tip {
		s.isAll = true
		return s, nil
	}
	commits, err := g.added(tip, []ID{target})
	if err != nil {
		return nil, err
	}
	var unlanded []git.Commit
	if tip != onto.Tip {
		if unlanded, err = g.history.Added([]ID{tip}, []ID{onto.Tip}); err != nil {
			return nil, err
		}
	}
	if len(unlanded) == len(commits) {
		return nil, nil
	}
	s.wanted, s.isAll, s.isOnBranch = isAmong(commits), len(unlanded) == 0, true
	if target == "" || (s.isAll && slices.Contains(commits[0].Parents, target)) {
		return s, nil
	}
	if held, err := g.history.Holds(onto.Tip, target); err != nil || !held {
		return nil, err
	}
	return s, nil
}

// isGoverned reports whether a branch has a policy, or had one when it took the commit.
func (g *Gate) isGoverned(onto history.Destination, commit ID) (bool, error) {
	if has, err := g.history.HasPolicy(onto.Tip); has || err != nil {
		return has, err
	}
	if has, err := g.history.HasPolicy(commit); !has || err != nil {
		return false, err
	}
	return g.history.Holds(onto.Tip, commit)
}

func isAmong(commits []git.Commit) func(ID) bool {
	ids := make(map[ID]bool, len(commits))
	for _, c := range commits {
		ids[c.ID] = true
	}
	return func(id ID) bool { return ids[id] }
}

// Log returns the state of the newest n commits that tip adds to target, oldest
// first; n is 0 for all. It is the state that a merge gives them, whatever the range.
func (g *Gate) Log(target, tip ID, n int) ([]Finding, error) {
	below := target
	if n > 0 {
		line, err := g.repo.FirstParents(tip, target, n+1)
		if err != nil {
			return nil, err
		}
		if len(line) > n || (g.repo.Shallow && target == "") {
			below = line[len(line)-1].ID
		}
	}
	commits, err := g.repo.Commits([]ID{tip}, []ID{below})
	if err != nil || len(commits) == 0 {
		return []Finding{}, err
	}
	if n > 0 {
		commits = commits[max(0, len(commits)-n):]
	}
	judged, err := g.findingsOf(commits, below, tip)
	if err != nil {
		return nil, err
	}
	findings, teams := make([]Finding, len(commits)), make([]Team, len(commits))
	for i, c := range commits {
		f, ok := judged[c.ID]
		if !ok {
			f = verify.Finding{Commit: &c, State: Exempt} // it is older than the policy
		}
		findings[i] = explain.FindingOf(f)
		if f.Rules != nil {
			teams[i] = f.Rules.Team
		}
	}
	teamOf := func(i int) Team { return teams[i] }
	if err := g.NoteReaders(findings, teamOf); err != nil {
		return nil, err
	}
	return findings, g.NoteWeakened(findings, teamOf)
}

func (g *Gate) findingsOf(commits []git.Commit, below, tip ID) (map[ID]verify.Finding, error) {
	onto, err := g.logDestination(tip)
	if err != nil {
		return nil, err
	}
	var findings []verify.Finding
	wanted := isAmong(commits)
	governed, err := g.isGoverned(onto, tip)
	if err != nil {
		return nil, err
	}
	unlanded := 0
	if !governed {
		onto.Tip = tip // the commits bring the policy
	} else if onto.Tip != tip {
		l := history.Landing{Stage: AtMerge, Source: onto.Tip, Onto: onto, Target: onto.Tip}
		if findings, err = g.unlandedFindings(l, tip); err != nil {
			return nil, err
		}
		unlanded = len(slices.DeleteFunc(slices.Clone(findings), func(f verify.Finding) bool { return !wanted(f.ID) }))
	}
	if unlanded < len(commits) {
		p, err := g.pastAround(selection{onto: onto, target: below, tip: tip, wanted: wanted, isOnBranch: tip == onto.Tip})
		if err != nil {
			return nil, err
		}
		findings = append(findings, p.result.Findings...)
	}
	byID := make(map[ID]verify.Finding, len(findings))
	for _, f := range findings {
		byID[f.ID] = f
	}
	return byID, nil
}

// logDestination is the protected branch that has the tip, or that its work is for.
func (g *Gate) logDestination(tip ID) (history.Destination, error) {
	if holder, err := g.history.Holder(tip); holder.Name != "" || err != nil {
		return holder, err
	}
	head, err := g.repo.Resolve("HEAD")
	if err != nil {
		return history.Destination{}, err
	}
	if head == tip {
		name, target, err := g.Upstream()
		if err != nil {
			return history.Destination{}, err
		}
		return g.destination(name, target, tip)
	}
	home, err := g.history.LocalHome()
	if err != nil || home.Tip == "" {
		return g.destination("", "", tip)
	}
	start, err := g.history.StartedFrom(home, tip, "")
	if err != nil {
		return history.Destination{}, err
	}
	return g.destination(start.Ref, start.Tip, tip)
}

func (g *Gate) unlandedFindings(l history.Landing, tip ID) ([]verify.Finding, error) {
	var err error
	if l.Commits, err = g.history.Added([]ID{tip}, []ID{l.Target}); err != nil || len(l.Commits) == 0 {
		return nil, err
	}
	_, result, err := g.ask(l)
	return result.Findings, err
}
