package gate

import (
	"fmt"
	"slices"
	"strings"

	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// A refusal puts a failed coverage into words and commands.
type refusal struct {
	*judge
	target ID
	coverage
}

// maxListed bounds the files or commits that a problem spells out.
const maxListed = 10

// name returns the argument that makes a review command take the whole change.
func (r refusal) name() string {
	tip := r.tip()
	if tip.ID == "" {
		return tip.Tree.Short()
	}
	from := r.target
	switch len(r.bases) {
	case 0:
		from = r.repo.EmptyTree
	case 1:
		from = r.bases[0]
	}
	return from.Short() + ".." + tip.ID.Short()
}

func (r refusal) review(see, approve string) []Fix {
	return []Fix{{see, "rein review diff " + r.name()}, {approve, "rein review approve " + r.name()}}
}

func (r refusal) opposed(obstacles []*notes.Entry) []Problem {
	rejected := Problem{Code: ReviewRejected, Summary: "the change was rejected"}
	var who []string
	damaged := 0
	for _, e := range obstacles {
		if e.State == notes.Damaged {
			damaged++
			continue
		}
		reason := e.Reason
		if reason == "" {
			reason = "no reason given"
		}
		rejected.Details = append(rejected.Details, Detail{"by " + r.reviewer(e).String(), reason})
		rejected.Files = append(rejected.Files, paths(e.Files)...)
		if name := r.reviewer(e).Email; e.ByHand() && !slices.Contains(who, name) {
			who = append(who, name)
		}
	}
	var problems []Problem
	if len(rejected.Details) > 0 {
		if len(who) == 0 {
			who = []string{"a person"}
		}
		rejected.Fixes = []Fix{{"change it, or ask " + strings.Join(who, " and ") + " to run", "rein review approve " + r.name()}}
		rejected.NeedsOthers = !slices.ContainsFunc(obstacles, func(e *notes.Entry) bool { return !e.ByHand() || r.isLocal(e.Key) })
		problems = append(problems, rejected)
	}
	if damaged > 0 {
		problems = append(problems, Problem{
			Code: RecordDamaged, Summary: "a review record was edited or cut short, and may have been a rejection",
			Fixes: []Fix{{"see the records", "rein review list " + r.name()}, {"approve afresh", "rein review approve " + r.name()}},
		})
	}
	return problems
}

// builtOn explains a change that has moved on from a rejected one. The rejection
// no longer stands against it, but no approval of that earlier step counts.
func (r refusal) builtOn(obstacles []*notes.Entry) []Problem {
	problems := r.opposed(obstacles)
	if p := &problems[0]; p.Code == ReviewRejected && !slices.ContainsFunc(obstacles, func(e *notes.Entry) bool { return within(e.Files, r.diff(r.start, r.tip().Tree)) }) {
		p.Summary, p.Fixes, p.NeedsOthers = "the change has been reworked since it was rejected, and needs an approval as a whole", r.fixes(), r.NeedsTwo(r.stage)
	}
	return problems
}

// fixes are the commands with which whoever counts reviews the whole change.
func (r refusal) fixes() []Fix {
	if r.NeedsTwo(r.stage) {
		return r.review("a colleague reads it", "and approves it")
	}
	return r.review("see the change", "approve it")
}

// tooWeak explains an approval that is there and does not count.
func (r refusal) tooWeak(code Code, e edge) Problem {
	p := Problem{Code: code, NeedsOthers: code != ReviewNeedsPerson}
	for _, reviewer := range r.reviewers([]edge{e}) {
		p.Details = append(p.Details, Detail{"approved so far by", reviewer.String()})
	}
	sensitive := r.sensitivePaths(e.files())
	switch code {
	case ReviewUnlisted:
		p.Summary = "the approval was signed with a key that the policy does not list"
		p.Details = []Detail{{"signed by", e.By + ", key " + e.Key.Fingerprint()}}
		p.Fixes = []Fix{{"a listed member approves it", "rein review approve " + r.name()}, {"or its signer asks to join, sending", "rein trust key"}}
	case ReviewNeedsPerson:
		p.Summary = "a sensitive change needs a person's approval"
		p.Files, p.Details = sensitive, append(p.Details, Detail{"sensitive", text.Some(sensitive, maxListed)})
		p.Fixes = r.review("see the change", "approve it")
	default:
		p.Summary = "it needs the approval of a person who did not author or commit it"
		p.Fixes = r.fixes()
		if i := slices.IndexFunc(r.since, func(n *node) bool { return r.Named(n.Committer) != nil && r.Named(n.Committer) != r.Named(n.Author) }); i >= 0 {
			p.Details = append(p.Details, Detail{"committed by", r.since[i].Committer + ", whose approval counts only of the commits as their author made them"})
		}
	}
	r.nameCommits(&p, "waiting", r.culprits(r.coverage))
	return p
}

func (r refusal) sensitivePaths(files []git.Change) []string {
	return slices.DeleteFunc(paths(files), func(path string) bool { return !r.isSensitive(path) })
}

func (r refusal) alone(m *Member, c coverage) Problem {
	files := r.sensitivePaths(r.diff(c.reached, r.tip().Tree))
	return Problem{
		Code: ReviewNeedsSecond, Summary: "a sensitive change needs the signatures of two people", Files: files,
		Details: []Detail{{"signed only by", m.Name()}, {"sensitive", text.Some(files, maxListed)}},
		Fixes:   r.review("its author or another member reads it", "and approves it"),
	}
}

// culprits are the commits that keep the coverage from reaching the tip.
func (j *judge) culprits(c coverage) []*node {
	return slices.DeleteFunc(slices.Clone(c.since), func(n *node) bool { return c.proofs[n.ID] != nil })
}

func (r refusal) nameCommits(p *Problem, label string, commits []*node) {
	for i, n := range commits {
		if n.ID == "" {
			continue
		}
		if p.Commits = append(p.Commits, n.ID); i < maxListed {
			p.Details = append(p.Details, Detail{label, n.ID.Short() + " " + n.Subject})
		}
	}
	if more := len(p.Commits) - maxListed; more > 0 {
		p.Details = append(p.Details, Detail{label, fmt.Sprintf("and %d more", more)})
	}
}

// unreviewed explains a change that approvals do not cover at all.
func (r refusal) unreviewed(c coverage) Problem {
	p := Problem{Code: ReviewMissing, Summary: "no approval covers this change", Fixes: r.fixes(), NeedsOthers: r.NeedsTwo(r.stage)}
	culprits := r.culprits(c)
	if r.err != nil {
		return p
	}
	s := span{c.reached, r.tip().Tree, c.onto, func() []*node { return c.since }}
	if len(culprits) > 0 && (len(culprits) < len(c.since) || len(culprits) == 1) {
		s = r.spanOf(culprits[0])
	}
	if old := r.nearest(s, r.heard); old != nil {
		r.stale(&p, old, s)
	} else {
		r.missing(&p, s)
	}
	r.nameCommits(&p, "not reviewed", culprits)
	p.needsPerson = r.stage == AtMerge && r.anySensitive(r.diff(c.reached, r.tip().Tree))
	if tip := r.tip(); tip.ID == "" && len(p.Commits) > 0 && !r.isCleanMerge(tip) {
		// Approving the tree of a merge with a resolution vouches for that alone.
		var sides []Fix
		for _, side := range tip.Parents[1:] {
			sides = append(sides, Fix{"approve the merged branch", "rein review approve " + tip.Parents[0].Short() + ".." + side.Short()})
		}
		p.Fixes = append(sides, p.Fixes...)
	}
	return p
}

func (r refusal) missing(p *Problem, s span) {
	label := "changed"
	p.Files = paths(r.asking(nil).watched(r.diff(s.from, s.to)))
	if r.Needs(r.stage) == SensitivePaths {
		p.Summary, label = "no approval covers this change to sensitive paths", "sensitive"
	}
	if commits := s.commits(); len(commits) == 1 && len(commits[0].Parents) > 1 {
		p.Summary, label = "no approval covers what the merge resolves or adds", "in the merge"
		if len(p.Files) == 0 {
			p.Files = r.automerge(commits[0]).Conflicts
		}
	}
	if len(p.Files) > 0 {
		p.Details = append(p.Details, Detail{label, text.Some(p.Files, maxListed)})
	}
}

func (r refusal) stale(p *Problem, old *earlier, s span) {
	p.Code, p.Summary, p.Files = ReviewStale, "the approval is stale", old.differs
	if !p.NeedsOthers {
		p.Fixes[0].Label = "see the difference"
	}
	label := "changed since " + r.reviewer(old.Entry).String() + " approved it"
	if old.base != s.from && !r.hasTree(old.base) {
		label = "cannot be proved equal to what " + r.reviewer(old.Entry).String() + " approved"
		p.Details = append(p.Details, Detail{"why", "the approved base " + old.base.Short() + " never reached this repository"})
	}
	var counts []git.LineCount
	if old.conflicted {
		p.Details = append(p.Details, Detail{"why", "the approved change conflicts with its new base"})
	} else if old.onSpan != "" && len(old.differs) <= maxListed {
		counts = ask(r.facts, func() ([]git.LineCount, error) { return r.repo.CountLines(old.onSpan, s.to) })
	}
	for _, c := range counts {
		p.Details = append(p.Details, Detail{label, fmt.Sprintf("%s  +%d -%d", c.Path, c.Added, c.Removed)})
	}
	if len(counts) == 0 {
		p.Details = append(p.Details, Detail{label, text.Some(old.differs, maxListed)})
	}
}
