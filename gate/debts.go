package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// A Debt is a run of commits that a protected branch has taken, and whose review is still owed:
// they were overridden, or forced past the check.
type Debt struct {
	From     ID // the commit that they landed on, or "" for the first of all
	Base     ID // its tree
	Commits  []git.Commit
	Override *Override // nil where they were forced
	// RejectedBy is set where a colleague has reviewed them and said no. A revert then settles the debt too.
	RejectedBy string
	// Owners holds the owner rules that its review must meet.
	Owners []*policy.Ownership
}

// Debts lists, oldest first, those among the commits that a branch has and since lacks.
// With no since it looks at all of the branch's history.
func (g *Gate) Debts(b Protected, since ID) ([]Debt, error) {
	// A branch that is older than the policy would owe a review of all that it had before.
	if lender, err := g.Lender(b); lender != "" || err != nil || since == b.Tip {
		return nil, err
	}
	s := selection{onto: history.Destination{Branch: b}, target: since, tip: b.Tip, wanted: func(ID) bool { return true }, isOnBranch: true}
	if since != "" {
		commits, err := g.history.Added([]ID{b.Tip}, []ID{since})
		if err != nil || len(commits) == 0 {
			return nil, err
		}
		s.wanted = isAmong(commits)
	}
	p, err := g.pastAround(s)
	if errors.Is(err, ErrNoPolicy) {
		return nil, nil
	}
	if err != nil || p.verifier == nil {
		return nil, err
	}
	var debts []Debt
	for _, run := range owedRuns(p, s.wanted) {
		d, isSettled, err := g.debtOf(run)
		if err != nil {
			return nil, err
		}
		if !isSettled {
			debts = append(debts, d)
		}
	}
	return debts, nil
}

// An owedRun is some steps in a row that one review would settle, and the finding on their last owed commit.
type owedRun struct {
	span  verify.Span
	since verify.Span // all that has landed after it
	last  verify.Finding
}

func owedRuns(p past, wanted func(ID) bool) (runs []owedRun) {
	owed := map[ID]verify.Finding{}
	for _, f := range p.result.Findings {
		// What landed while the policy only reported is not owed.
		if (f.Fails() || f.State == Overridden) && f.Rules.Enforce && wanted(f.ID) {
			owed[f.ID] = f
		}
	}
	whole, from := p.verifier.Whole(), 0
	for to := 1; to <= whole.Len() && len(owed) > 0; to++ {
		var last verify.Finding
		for _, c := range whole.Part(to-1, to).Commits() {
			if f, isOwed := owed[c.ID]; isOwed {
				last = f
			}
		}
		switch {
		case last.Commit == nil:
			from = to
		case from < to-1 && landedAlike(runs[len(runs)-1].last, last):
			runs[len(runs)-1] = owedRun{whole.Part(from, to), whole.Part(to, whole.Len()), last}
		default:
			runs, from = append(runs, owedRun{whole.Part(to-1, to), whole.Part(to, whole.Len()), last}), to-1
		}
	}
	return runs
}

func landedAlike(a, b verify.Finding) bool {
	if a.Override == nil || b.Override == nil {
		return a.Override == b.Override && a.Rules == b.Rules
	}
	return a.Override.Key == b.Override.Key && a.Override.Reason == b.Override.Reason && a.Rules == b.Rules
}

// debtOf reports as settled a run that was rejected, and has been reverted.
func (g *Gate) debtOf(run owedRun) (d Debt, isSettled bool, err error) {
	s := run.span
	d = Debt{Base: s.From, Override: explain.FindingOf(run.last).Override}
	if len(s.Onto) > 0 {
		d.From = s.Onto[0]
	}
	for _, c := range s.Commits() {
		d.Commits = append(d.Commits, *c)
	}
	entries, err := g.history.Note(s.To)
	if err != nil {
		return d, false, err
	}
	rules := run.last.Rules
	files, err := g.history.Diff(s.From, s.To)
	if err != nil {
		return d, false, err
	}
	d.Owners = rules.OwnershipsOf(verify.Paths(files))
	rejectsAll := func(e *notes.Entry) bool {
		return e.Kind == notes.Reject && e.ByHand() && e.Base == s.From && rules.Reviewer(e) != nil && verify.IsGood(e)
	}
	if i := slices.IndexFunc(entries, rejectsAll); i >= 0 {
		d.RejectedBy = rules.Reviewer(entries[i]).Name()
	} else if run.last.State == Rejected && s.Len() == 1 {
		d.RejectedBy = cmp.Or(explain.FindingOf(run.last).Reviewers...).String()
	}
	if d.RejectedBy == "" {
		return d, false, nil
	}
	revert, err := g.revertOf(run.span, run.since)
	return d, revert != "", err
}

// revertOf returns the first of the later steps that leaves nothing of a span, or "". Where a revert had a conflict, only
// its subject says what it is. Whether that is true is for its own review.
func (g *Gate) revertOf(s, later verify.Span) (ID, error) {
	files, err := g.history.Diff(s.From, s.To)
	if err != nil {
		return "", err
	}
	isOfSpan := func(f git.Change) bool {
		_, found := verify.Find(files, f.Path)
		return found
	}
	left := slices.DeleteFunc(slices.Clone(s.Commits()), func(c *verify.Commit) bool { return len(c.Parents) > 1 })
	for i := range later.Len() {
		step := later.Part(i, i+1)
		changed, err := g.history.Diff(step.From, step.To)
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(changed, isOfSpan) {
			continue
		}
		before := len(left)
		for _, revert := range step.Commits() {
			isNamed := func(c *verify.Commit) bool { return strings.HasPrefix(revert.Subject, `Revert "`+c.Subject+`"`) }
			left = slices.DeleteFunc(left, isNamed)
		}
		reverted, err := g.history.Merge(git.ThreeWay{Base: s.To, Ours: step.To, Theirs: s.From})
		if err != nil {
			return "", err
		}
		if (before > 0 && len(left) == 0) || (reverted.Clean && reverted.Tree == step.To) {
			return step.Last().ID, nil
		}
	}
	return "", nil
}

// offerRevert tells how to settle a gap in history that has been reverted since.
func (g *Gate) offerRevert(problems []Problem, gap, whole verify.Span) error {
	if len(problems) == 0 || len(gap.Onto) == 0 {
		return nil
	}
	revert, err := g.revertOf(gap, whole.After(gap).Part(gap.Len(), whole.After(gap).Len()))
	if revert != "" {
		problems[0].Add("reverted by", revert.Short())
		both := "rein review approve " + gap.Onto[0].Short() + ".." + revert.Short()
		problems[0].Fixes = []Fix{{Label: "a colleague approves it together with its revert", Command: both}}
	}
	return err
}
