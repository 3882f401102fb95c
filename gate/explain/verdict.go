// Package explain puts the verifier's answer into words, with the command that mends
// each refusal. It decides nothing: whether there is a problem is the verifier's word.
package explain

import (
	"slices"
	"time"

	"rein/gate/policy"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/notes"
)

// An ID is a git object id.
type ID = verify.ID

// A Verdict is the answer about one change.
type Verdict struct {
	Stage policy.Stage `json:"stage"`
	// Enforced is false where the policy asks for reports alone.
	Enforced bool `json:"enforced"`
	// Needs is how much of the change had to be reviewed; "" is none of it.
	Needs    policy.Scope      `json:"needs"`
	Base     ID                `json:"base,omitempty"`
	Tree     ID                `json:"tree,omitempty"`
	Problems []problem.Problem `json:"problems"`
	Commits  []Finding         `json:"commits"` // oldest first
	// Tests are the comparisons of the change's tests with its base's.
	Tests []*notes.Comparison `json:"tests,omitempty"`
	// Unmet is set where required checks are among the problems.
	Unmet *Unmet `json:"-"`
}

// Unmet is the checks that a verdict still wants, and the settings to run them by.
type Unmet struct {
	Checks policy.Checks
	Team   policy.Team
	Needs  []policy.Need
	Tip    ID // the commit, if there is one
	// Base is the tree to compare the tests with, and Judge adds what new comparisons say to a verdict.
	Base  ID
	Judge func(Verdict, []*notes.Comparison) (Verdict, error)
}

// NewVerdict returns the verdict on no commits.
func NewVerdict(stage policy.Stage, rules *policy.Rules) Verdict {
	return Verdict{Stage: stage, Enforced: rules.Enforce, Needs: rules.Needs(stage), Problems: []problem.Problem{}, Commits: []Finding{}}
}

// OK reports whether nothing is missing.
func (v Verdict) OK() bool { return len(v.Problems) == 0 }

// Reviewed reports whether nothing is missing but, perhaps, checks or what follows from them.
func (v Verdict) Reviewed() bool {
	isAboutReview := func(p problem.Problem) bool { return p.Code != problem.TestsWeakened && p.Code != problem.DoDUnmet }
	return !slices.ContainsFunc(v.Checked().Problems, isAboutReview)
}

// Blocks reports whether the change must be stopped.
func (v Verdict) Blocks() bool { return v.Enforced && !v.OK() }

// Checked returns the verdict as it stands once its unmet checks have been run
// on the spot. The problems, if any, are those of that run.
func (v Verdict) Checked(problems ...problem.Problem) Verdict {
	isAboutChecks := func(p problem.Problem) bool { return p.Code == problem.ChecksMissing || p.Code == problem.ChecksFailed }
	v.Problems = append(slices.DeleteFunc(slices.Clone(v.Problems), isAboutChecks), problems...)
	v.Unmet = nil
	return v
}

// Then joins the verdicts on two stretches of history. Problems from a time
// when the policy only reported do not block later.
func (v Verdict) Then(next Verdict) Verdict {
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

// A Finding is the state of one commit. The commit that is about to be made has
// no ID.
type Finding struct {
	ID        ID           `json:"commit"`
	Subject   string       `json:"subject"`
	Author    string       `json:"author"`
	State     verify.State `json:"state"`
	Reviewers []Reviewer   `json:"reviewers,omitempty"`
	// Override is the one that let it land, whether or not it has been reviewed since.
	Override *Override `json:"override,omitempty"`
	// Unshown is set inside a range whose approvals are of format 1. Their
	// reviewers were shown its result, and not what its commits hold.
	Unshown bool `json:"unshown,omitempty"`
	// Weakened are the tests that the commit weakens. Only a log and a report fill them in.
	Weakened []notes.Weakened `json:"weakened,omitempty"`
	Tree     ID               `json:"-"`
}

// FindingOf names the people behind one of the verifier's findings.
func FindingOf(f verify.Finding) Finding {
	shown := slices.ContainsFunc(f.Reviews, func(r verify.Review) bool { return r.Branch != "" })
	named := Finding{ID: f.ID, Tree: f.Tree, Subject: f.Subject, Author: f.Author, State: f.State, Reviewers: Reviewers(f.Reviews),
		Unshown: f.State == verify.InRange && !shown}
	if o := f.Override; o != nil {
		named.Override = &Override{By: ReviewerOf(*o).Email, Reason: o.Reason, Time: o.Time}
		if len(f.Disputes) > 0 {
			named.Override.RejectedBy = ReviewerOf(f.Disputes[0]).String()
		}
	}
	return named
}

// An Override is a person's signed decision to land a change without a colleague.
type Override struct {
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Time   time.Time `json:"time"`
	// RejectedBy is set where a colleague has since reviewed the change, and said no.
	RejectedBy string `json:"rejected_by,omitempty"`
}

// Signer names who gave it and, if anyone has, who rejected the change afterwards.
func (o Override) Signer() string {
	if o.RejectedBy != "" {
		return o.By + " (since rejected by " + o.RejectedBy + ")"
	}
	return o.By
}

// A Reviewer is the person behind an approval or a rejection.
type Reviewer struct {
	Email  string `json:"email"`
	ByHand bool   `json:"by_hand"`
	// Witnessed is set where they gave it on a forge, and a witness signed for that.
	Witnessed bool `json:"witnessed,omitempty"`
	// Bot is set where a bot signed for its own change, which nobody reviewed.
	Bot bool `json:"bot,omitempty"`
}

func (r Reviewer) String() string {
	switch {
	case r.Witnessed:
		return r.Email + " (witnessed)"
	case r.ByHand:
		return r.Email
	case r.Bot:
		return r.Email + " (bot)"
	default:
		return r.Email + " (model)"
	}
}

// ReviewerOf goes by the signer's own word only where the key is not listed.
func ReviewerOf(r verify.Review) Reviewer {
	if r.Reviewer != nil {
		return Reviewer{Email: r.Reviewer.Name(), ByHand: r.ByHand(), Witnessed: r.IsWitnessed(), Bot: r.IsBot}
	}
	return Reviewer{Email: r.By, ByHand: r.ByHand(), Witnessed: r.IsWitnessed()}
}

// Reviewers names each person once.
func Reviewers(reviews []verify.Review) []Reviewer {
	var all []Reviewer
	for _, r := range reviews {
		all = WithReviewer(all, ReviewerOf(r))
	}
	return all
}

// WithReviewer adds one who is not there yet. Someone who has signed with their own key is not also named as witnessed.
func WithReviewer(all []Reviewer, r Reviewer) []Reviewer {
	i := slices.IndexFunc(all, func(other Reviewer) bool {
		other.Witnessed = r.Witnessed
		return other == r
	})
	if i < 0 {
		return append(all, r)
	}
	all[i].Witnessed = all[i].Witnessed && r.Witnessed
	return all
}
