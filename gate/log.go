package gate

import (
	"slices"
	"sync"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/verify"
	"rein/internal/git"
)

// Log returns the state of the newest n commits that tip adds to target, oldest
// first; n is 0 for all. It is the state that a merge gives them, whatever the range.
func (g *Gate) Log(target, tip ID, n int) ([]Finding, error) {
	// On a history full of merges, git takes as long to list the commits as the verifier takes to judge them.
	which := sync.OnceValues(func() (logged, error) { return g.newest(target, tip, n) })
	go func() { _, _ = which() }()
	judged, fault := g.findingsOf(tip, which)
	l, err := which()
	commits := l.commits
	if err != nil || len(commits) == 0 {
		return []Finding{}, err
	}
	if fault != nil {
		return nil, fault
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

// A logged is the commits whose states are wanted, parents first, and a commit that comes before all of them.
type logged struct {
	commits    []git.Commit
	below      ID
	isAncestor bool // the tip is known to hold below
}

// newest selects the commits of a log.
func (g *Gate) newest(target, tip ID, n int) (logged, error) {
	if n == 0 {
		commits, err := g.repo.Commits([]ID{tip}, []ID{target})
		return logged{commits: commits, below: target}, err
	}
	line, err := g.repo.FirstParents(tip, target, n+1)
	if err != nil {
		return logged{}, err
	}
	l := logged{below: target}
	if len(line) > n || (g.repo.Shallow && target == "") {
		l.below, l.isAncestor = line[len(line)-1].ID, true
	}
	if l.below == tip {
		return l, history.TooShallow() // not even the tip has a parent here
	}
	commits, err := g.repo.Commits([]ID{tip}, []ID{l.below})
	cut := max(0, len(commits)-n)
	l.commits = commits[cut:]
	// Merges bring several commits each, so the newest few steps may hold them all.
	isOnLine := isAmong(line)
	for _, c := range commits[:cut] {
		if isOnLine(c.ID) && !g.repo.Shallow {
			l.below, l.isAncestor = c.ID, true
		}
	}
	return l, err
}

// findingsOf judges some commits of a tip. It asks which they are only once it has judged those that have yet to land.
func (g *Gate) findingsOf(tip ID, which func() (logged, error)) (map[ID]verify.Finding, error) {
	onto, err := g.logDestination(tip)
	if err != nil {
		return nil, err
	}
	governed, err := g.isGoverned(onto, tip)
	if err != nil {
		return nil, err
	}
	byID := map[ID]verify.Finding{}
	if !governed {
		onto.Tip = tip // the commits bring the policy
	} else if onto.Tip != tip {
		unlanded, err := g.unlandedFindings(history.Landing{Stage: AtMerge, Source: onto.Tip, Onto: onto, Target: onto.Tip}, tip)
		if err != nil {
			return nil, err
		}
		for _, f := range unlanded {
			byID[f.ID] = f
		}
	}
	hasLanded := func(id ID) bool { return byID[id].Commit == nil }
	l, err := which()
	if err != nil || !slices.ContainsFunc(l.commits, func(c git.Commit) bool { return hasLanded(c.ID) }) {
		return byID, err
	}
	isOnBranch := tip == onto.Tip || (l.isAncestor && hasLanded(l.below))
	p, err := g.pastAround(selection{onto: onto, target: l.below, tip: tip, wanted: isAmong(l.commits), isOnBranch: isOnBranch})
	for _, f := range p.result.Findings {
		byID[f.ID] = f
	}
	return byID, err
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
	commits, err := g.history.Added([]ID{tip}, []ID{l.Target})
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	source, err := g.sourceFor(l)
	if err != nil {
		return nil, err
	}
	l.Commits, l.Source = commits, source
	_, result, err := g.ask(l)
	return result.Findings, err
}
