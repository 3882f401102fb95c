// Package verify decides whether signed records account for some commits.
//
// It decides from values and a History. It runs no git, writes no prose and keeps
// no error, and the linter holds it to that. docs/verifier.md explains the
// algorithm, and docs/glossary.md the words. The files read best in this order:
//
//	verify.go     the question and the answer
//	span.go       commits as a line of steps (graph.go finds it)
//	cross.go      getting from the first tree to the last
//	judge.go      what a span must meet
//	owners.go     what its paths' owners ask of it
//	exception.go  how a bot or an override lands it without a reviewer
//	prove.go      when approvals account for a span (chain.go for a squash)
//	weigh.go      when one approval counts
//	spent.go      when it is used up (effect.go compares changes)
//	transient.go  content that exists only inside a range
//	rejection.go  what stands against a span
//	withdrawal.go a review that was dismissed on a forge
//	past.go       history that has landed
//	start.go      where a tag or a new branch may start
package verify

import (
	"slices"

	"rein/gate/policy"
	"rein/notes"
)

// A Landing is the question: may these commits join that branch?
type Landing struct {
	Stage policy.Stage
	Kind  Kind
	// Commits come parents first, and end on the tip. One that is about to be
	// made has no ID.
	Commits []Commit
	// Branch is the protected branch that they are for, and Tip its tip.
	Branch string
	Tip    ID
	// Target is what they land on, which at a merge is Tip.
	Target ID
	// Rules and Attributes are the target's. Attributes names a commit or tree.
	Rules      *policy.Rules
	Attributes ID
	// Effort is lowered only for a forecast, which may then refuse what a verdict would pass.
	Effort Effort
	// IsOwn reports whether a key is the user's, which then counts even if it is
	// not listed. It is nil for the verdict on a merge.
	IsOwn func(notes.Key) bool
}

// A Kind says how the commits come to the branch.
type Kind int

// The kinds of landing.
const (
	Proposed Kind = iota // they are added to it at once
	Created              // they start a tag or a new branch, and Branch is the default one
	Shared               // they go to an ordinary branch, at the commit stage
	Past                 // they are its history: many landings, each with the rules of its time
)

// A State says how one commit stands.
type State string

// The states of a commit.
const (
	Approved   State = "approved"   // its change, or a range that ends on it, was approved
	Carried    State = "carried"    // approved changes, replayed or combined, give exactly it
	InRange    State = "in-range"   // a range around it was approved
	Late       State = "late"       // it was approved only after it had landed
	ByBot      State = "bot"        // a bot signed it, and it stays inside that bot's paths
	Overridden State = "overridden" // it passes on an override, and its review is still owed
	Merged     State = "merged"     // a clean merge
	Exempt     State = "exempt"     // it changes nothing that needs a review
	Rejected   State = "rejected"   // a rejection of it stands
	Unreviewed State = "unreviewed" // no approval of it counts
)

// A Result is the answer. The commits may land exactly when there is no gap.
type Result struct {
	Gaps     []Gap
	Findings []Finding // one for each commit, in the landing's order
}

// A Gap is a span that the records do not account for.
type Gap struct {
	Span Span
	// Verifier has the rules and the target by which the span failed.
	Verifier *Verifier

	bench bench
}

// Part returns the gap between two of its positions.
func (g Gap) Part(from, to int) Gap {
	s := g.Span.Part(from, to)
	return Gap{s, g.bench.verifierOf(s.first()), g.bench}
}

// A Finding is the state of one commit.
type Finding struct {
	*Commit
	State State
	// Reviews are the approvals that count for it, or the rejections that stand.
	Reviews []Review
	// Override is the one that let it land, whether or not it has been reviewed since.
	Override *Review
	// Disputes are the rejections of an overridden commit, which came after it had landed.
	Disputes []Review
	// Inside is set where the commit passes only as part of a range, in time or late.
	Inside bool
	// Since is set where a range that ends on the commit was approved as a whole.
	// It holds the commits that the range builds on.
	Since []ID
	// Rules are those by which it was judged, or nil where there were none.
	Rules *policy.Rules
}

// Fails reports whether the commit may not land, or should not have.
func (f Finding) Fails() bool { return f.State == Unreviewed || f.State == Rejected }

// A Review is a record, and the member whose judgement it states.
type Review struct {
	*notes.Entry
	Reviewer *policy.Member // nil for the user's own key, where that is not listed
	IsBot    bool
}

func (v *Verifier) reviewOf(e *notes.Entry) Review {
	m := v.Rules.Reviewer(e)
	return Review{e, m, e.Kind != notes.Reject && v.Rules.IsBot(m)}
}

// A Verifier answers questions about one landing. Its copies differ in their
// rules and target, and share the rest.
type Verifier struct {
	Landing
	history History
	*graph
	whole Span

	requirements   []policy.Requirement
	lateCounts     bool
	overridesCount bool
	searchesSides  bool // even those that were approved as a whole
	// Approvals for other protected branches count if they were given before this, in microseconds.
	elsewhereUntil int64
	stillListed    *policy.Team // if set, a reviewer must be on this later list too
	earlier        []step       // in past history, the steps before the landing
	judged         *node        // and the one that it ends on

	effects map[File]fileEffect
	tips    sightings
	met     map[Flaw]bool // the flaws that some approval has had, so that a second look may pay
}

// New prepares to judge a landing, which has at least one commit.
func New(history History, l Landing) (*Verifier, error) {
	v := &Verifier{Landing: l, history: history, graph: newGraph(l.Commits), effects: map[File]fileEffect{}, met: map[Flaw]bool{}}
	v.requirements = l.Rules.Requirements(l.Stage)
	var err error
	if v.whole, err = v.spanOf(v.branch(v.tip(), nil), l.Kind == Past); err != nil {
		return nil, err
	}
	v.whole.Effort = l.Effort
	return v, v.meetTarget()
}

// Whole returns the span of all the commits.
func (v *Verifier) Whole() Span { return v.whole }

// Decide gives the answer.
func (v *Verifier) Decide() (Result, error) {
	likely, err := v.likelyRecords()
	if err != nil {
		return Result{}, err
	}
	// The other cores check signatures ahead of the walk.
	notes.StartChecks(likely...)
	defer notes.CheckSignatures(likely...)
	result, err := v.decide()
	if err != nil || len(result.Gaps) == 0 {
		return result, err
	}
	if v.met[TooLate] {
		if result, err = v.withLateApprovals(result); err != nil {
			return Result{}, err
		}
	}
	return v.withOverrides(result)
}

// withLateApprovals marks as late what passes only once those count.
func (v *Verifier) withLateApprovals(inTime Result) (Result, error) {
	lenient := *v
	lenient.lateCounts = true
	final, err := lenient.decide()
	for i, f := range final.Findings {
		switch timely := inTime.Findings[i]; {
		case !timely.Fails():
			final.Findings[i].State, final.Findings[i].Reviews = timely.State, timely.Reviews
		case !f.Fails():
			final.Findings[i].State = Late
		}
	}
	return final, err
}

// Meeting returns the proofs of the commits that meet a requirement, alone or in a range, with approvals for any branch.
func (v *Verifier) Meeting(r policy.Requirement) (map[ID]*Proof, error) {
	by, err := v.bench()
	if err != nil {
		return nil, err
	}
	c, err := v.cross(v.whole, func(s Span) (*Proof, error) {
		if judge := by.verifierOf(s.first()); judge.Rules != nil {
			return judge.ForAnyBranch().meet(s, r, nil)
		}
		return nil, nil
	}, wholeWay)
	return c.Proofs, err
}

func (v *Verifier) bench() (bench, error) {
	if v.Kind == Past {
		return v.newPast()
	}
	return proposal{v}, nil
}

func (v *Verifier) decide() (Result, error) {
	by, err := v.bench()
	if err != nil {
		return Result{}, err
	}
	c, err := v.cross(v.whole, by.judge, wholeWay)
	if err != nil {
		return Result{}, err
	}
	result := Result{Findings: make([]Finding, 0, len(v.nodes))}
	for _, s := range c.Gaps {
		result.Gaps = append(result.Gaps, Gap{s, by.verifierOf(s.first()), by})
	}
	for _, n := range v.nodes {
		f, err := by.verifierOf(n).finding(n, c.Proofs[n.ID])
		if err != nil {
			return Result{}, err
		}
		result.Findings = append(result.Findings, f)
	}
	if v.Kind == Past || len(v.nodes) == 1 || len(v.requirements) == 0 {
		return result, nil
	}
	err = v.rejectWhole(&result)
	return result, err
}

// A bench says by which rules each part of the commits is judged.
type bench interface {
	judge(Span) (*Proof, error)
	verifierOf(*node) *Verifier
}

// A proposal is judged, all of it, by the rules of what it lands on. So it
// cannot loosen its own gate.
type proposal struct{ *Verifier }

// judge gives no say to someone whom an earlier commit of the proposal takes off the
// list. History would not, as it cannot tell that both came in one push.
func (p proposal) judge(s Span) (*Proof, error) {
	v := *p.Verifier
	if parents := s.Last().Parents; v.Rules.NeedsTwo(v.Stage) && len(parents) > 0 && v.byID[parents[0]] != nil {
		files, err := v.history.Diff(v.whole.From, v.whole.To)
		if err != nil {
			return nil, err
		}
		if _, changesList := Find(files, policy.SignersFile); changesList {
			if later, err := v.history.Rules(parents[0]); later != nil && err == nil {
				v.stillListed = &later.Team
			}
		}
	}
	return v.judge(s)
}

func (p proposal) verifierOf(*node) *Verifier { return p.Verifier }

func (v *Verifier) finding(n *node, p *Proof) (Finding, error) {
	f := Finding{Commit: &n.Commit, State: Unreviewed, Rules: v.Rules}
	if p != nil && p.State != InRange {
		f.State, f.Reviews, f.Since, f.Inside = p.State, v.withoutAuthor(p, n), p.since, p.inside
		return f, nil
	}
	own, err := v.Own(&n.Commit)
	if err != nil {
		return f, err
	}
	if p != nil {
		return v.findingInRange(f, own, p)
	}
	objections, err := v.Objections(own)
	f.reject(v, objections)
	return f, err
}

// findingInRange prefers the commit's own approval, so that its state does not
// depend on whether the range around it was looked at.
func (v *Verifier) findingInRange(f Finding, own Span, around *Proof) (Finding, error) {
	own.Effort = NoSearch
	p, err := v.meetAll(own)
	var objections []*notes.Entry
	if p != nil {
		objections, err = v.Objections(own)
	}
	if p == nil || len(objections) > 0 {
		p = around
	}
	f.State, f.Reviews, f.Inside = p.State, v.withoutAuthor(p, own.first()), p == around
	if f.Inside && slices.ContainsFunc(f.Reviews, func(r Review) bool { return r.IsBot }) {
		f.State = ByBot
	}
	return f, err
}

func (f *Finding) reject(v *Verifier, objections []*notes.Entry) {
	for _, e := range objections {
		if e.State != notes.Valid {
			continue
		}
		if f.State != Rejected {
			f.State, f.Reviews = Rejected, nil
		}
		if !slices.ContainsFunc(f.Reviews, func(r Review) bool { return r.Entry == e }) {
			f.Reviews = append(f.Reviews, v.reviewOf(e))
		}
	}
}

// rejectWhole finds the rejections that no single step completes.
func (v *Verifier) rejectWhole(result *Result) error {
	objections, err := v.Objections(v.whole)
	if err != nil || len(objections) == 0 {
		return err
	}
	result.Gaps = []Gap{{v.whole, v, proposal{v}}}
	if !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.State == Rejected }) {
		result.Findings[len(result.Findings)-1].reject(v, objections)
	}
	return nil
}

// likelyRecords returns those on the commits' own trees whose signatures the verdict is likely to need.
func (v *Verifier) likelyRecords() ([]*notes.Entry, error) {
	var likely []*notes.Entry
	for _, n := range v.nodes {
		entries, err := v.history.Note(n.Tree)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if v.mayHaveBeenRejection(e) {
				likely = append(likely, e)
			}
		}
	}
	return likely, nil
}
