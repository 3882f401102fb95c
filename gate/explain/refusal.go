package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rein/gate/history"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/internal/text"
	"rein/notes"
)

// MaxListed bounds the files or commits that a problem spells out.
const MaxListed = 10

// A Refusal is a span that the verifier did not pass.
type Refusal struct {
	*verify.Verifier
	History *history.Repo
	Span    verify.Span
	// Findings are those of the span's commits.
	Findings []verify.Finding
	// Onto is how a command names the branch that the span is for. It is empty for
	// the default branch, which a command means by itself.
	Onto string
}

// Problems says why, and what mends it. It returns at least one.
func (r Refusal) Problems() ([]problem.Problem, error) {
	objections, err := r.Objections(r.Span)
	if err != nil || len(objections) > 0 {
		return r.objected(objections), err
	}
	wanted, err := r.Wanted()
	if err != nil {
		return nil, err
	}
	problems, err := r.lacking(len(wanted) > 0)
	if err != nil {
		return nil, err
	}
	r.nameWanted(&problems[0], wanted)
	if err := r.markUsersTurn(&problems[0]); err != nil {
		return nil, err
	}
	return problems, r.nameExceptions(&problems[0])
}

// lacking explains a span against which no objection stands.
func (r Refusal) lacking(lacksOwners bool) ([]problem.Problem, error) {
	// Ask ever less of the approvals until they cover the span. What had to be given
	// up is what is missing.
	for _, requirement := range r.Rules.Requirements(r.Stage) {
		met, err := r.ForAnyBranch().Meets(r.Span, requirement)
		if err != nil {
			return nil, err
		}
		if met {
			continue
		}
		if requirement.Count > 1 {
			p, err := r.tooFew(requirement)
			return []problem.Problem{p}, err
		}
		return r.unmet(requirement)
	}
	if lacksOwners {
		return []problem.Problem{r.needsOwners()}, nil
	}
	if rejections := r.stepsRejected(); len(rejections) > 0 {
		return r.reworked(rejections), nil
	}
	p, err := r.forOtherBranch()
	return []problem.Problem{p}, err
}

// Name returns the argument that makes a review command take the whole span.
func (r Refusal) Name() string {
	tip := r.Span.Last()
	if tip.ID == "" {
		return tip.Tree.Short()
	}
	from := r.Target
	switch len(r.Span.Onto) {
	case 0:
		from = r.History.Git().EmptyTree
	case 1:
		from = r.Span.Onto[0]
	}
	return text.Shell(cmp.Or(r.Onto, from.Short()) + ".." + tip.ID.Short())
}

func (r Refusal) review(see, approve string) []problem.Fix {
	return []problem.Fix{
		{Label: see, Command: "rein review diff " + r.Name()},
		{Label: approve, Command: "rein review approve " + r.Name()},
	}
}

const byColleague = "a colleague reads it"

// needsReview returns a problem that whoever counts mends by reviewing the whole span.
func (r Refusal) needsReview(code problem.Code, summary string) problem.Problem {
	p := problem.Problem{Code: code, Summary: summary, Fixes: r.review("see the change", "approve it")}
	if r.Rules.NeedsTwo(r.Stage) {
		p.Fixes, p.NeedsOthers = r.review(byColleague, "and approves it"), true
	}
	return p
}

func (r Refusal) reviewer(e *notes.Entry) Reviewer {
	return ReviewerOf(verify.Review{Entry: e, Reviewer: r.Rules.Reviewer(e)})
}

func (r Refusal) objected(objections []*notes.Entry) []problem.Problem {
	var problems []problem.Problem
	rejections := slices.DeleteFunc(slices.Clone(objections), func(e *notes.Entry) bool { return e.State == notes.Damaged })
	if len(rejections) > 0 {
		problems = append(problems, r.rejected(rejections))
	}
	if len(rejections) < len(objections) {
		p := problem.Problem{Code: problem.RecordDamaged, Summary: "a review record was edited or cut short, and may have been a rejection"}
		p.Offer("see the records", "rein review list "+r.Name())
		p.Offer("approve afresh", "rein review approve "+r.Name())
		problems = append(problems, p)
	}
	return problems
}

func (r Refusal) rejected(rejections []*notes.Entry) problem.Problem {
	p := problem.Problem{Code: problem.ReviewRejected, Summary: "the change was rejected", NeedsOthers: true}
	var who []string
	for _, e := range rejections {
		by := r.reviewer(e)
		unsaid := "no reason given"
		if e.Model != nil {
			unsaid = "on the machine that asked it, its findings are shown by: rein review run " + r.Name()
		}
		p.Add("by "+by.String(), cmp.Or(e.Reason, unsaid))
		p.Files = append(p.Files, verify.Paths(e.Files)...)
		if by.ByHand && !slices.Contains(who, by.Email) {
			who = append(who, by.Email)
		}
		if !by.ByHand || r.History.IsOwn(e.Key) {
			p.NeedsOthers = false
		}
	}
	p.Offer("change it, or ask "+cmp.Or(strings.Join(who, " and "), "a person")+" to run", "rein review approve "+r.Name())
	return p
}

// stepsRejected returns the rejections of single commits, which the span has moved on from.
func (r Refusal) stepsRejected() []*notes.Entry {
	var rejections []*notes.Entry
	for _, f := range r.Findings {
		for _, review := range f.Reviews {
			if f.State == verify.Rejected && !slices.Contains(rejections, review.Entry) {
				rejections = append(rejections, review.Entry)
			}
		}
	}
	return rejections
}

// reworked explains a change that builds on a rejected one. The rejection no longer
// stands against it, but no approval of that earlier step counts.
func (r Refusal) reworked(objections []*notes.Entry) []problem.Problem {
	problems := r.objected(objections)
	if problems[0].Code == problem.ReviewRejected {
		p := r.needsReview(problem.ReviewRejected, "the change has been reworked since it was rejected, and needs an approval as a whole")
		p.Details, p.Files = problems[0].Details, problems[0].Files
		problems[0] = p
	}
	return problems
}

// culprits are the commits that keep a coverage from reaching the tip.
func culprits(c verify.Coverage) []*verify.Commit {
	var commits []*verify.Commit
	for _, gap := range c.Gaps {
		commits = append(commits, gap.Commits()...)
	}
	return slices.DeleteFunc(commits, func(commit *verify.Commit) bool { return c.Proofs[commit.ID] != nil })
}

// NameCommits lists commits in a problem, under a label.
func NameCommits(p *problem.Problem, label string, commits []*verify.Commit) {
	named := 0
	for _, c := range commits {
		if c.ID == "" {
			continue
		}
		p.Commits = append(p.Commits, c.ID)
		if named++; named <= MaxListed {
			p.Add(label, c.ID.Short()+" "+c.Subject)
		}
	}
	if named > MaxListed {
		p.Add(label, fmt.Sprintf("and %d more", named-MaxListed))
	}
}

// sensitivePaths lists the sensitive files that the span changes.
func (r Refusal) sensitivePaths() ([]string, error) {
	files, err := r.History.Diff(r.Span.From, r.Span.To)
	return r.Span.LandingPaths(files, r.Rules.IsSensitive), err
}
