package review

import (
	"slices"

	"rein/gate/policy"
	"rein/gate/problem"
	"rein/internal/text"
	"rein/notes"
)

// Override drafts the records with which the holder of key lands the change without a colleague.
// It returns a *problem.Refusal where they would not count.
func (d *Desk) Override(c Change, key notes.Key) ([]notes.Record, error) {
	w, err := d.drafter(policy.AtMerge, c, key)
	if err != nil {
		return nil, err
	}
	if err := w.mayOverride(); err != nil {
		return nil, err
	}
	spans, err := w.spansToApprove()
	if err != nil {
		return nil, err
	}
	records := make([]notes.Record, len(spans))
	for i, s := range spans {
		if records[i], err = w.draft(notes.Override, s); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func (w drafter) mayOverride() error {
	rules, err := w.rulesOfBranch()
	if err != nil {
		return err
	}
	paths, err := w.Touched(w.span)
	if err != nil {
		return err
	}
	objections, err := w.Objections(w.span)
	if err != nil {
		return err
	}
	p := problem.Problem{Code: problem.OverrideRefused, NeedsOthers: true}
	allowed := rules.Overriders()
	p.Files = slices.DeleteFunc(paths, func(path string) bool { return !rules.IsOwnFile(path) })
	switch {
	case rules.Member(w.key, notes.Hand) == nil:
		p.Summary = "your key is not listed on " + w.blank.Branch
	case !slices.Contains(allowed, rules.Member(w.key, notes.Hand)):
		p.Summary = "review.override in " + policy.PolicyFile + " does not name you"
		for _, m := range allowed {
			p.Add("who may", m.Name())
		}
	case len(p.Files) > 0:
		p.Summary = "no override covers a change to the policy's own files"
		p.Add("changed", text.Some(p.Files, 5))
	case w.blank.Late:
		p.Summary = "the change is on " + w.blank.Branch + " already, so only a review can settle it"
	case len(objections) > 0:
		p.Summary = "a rejection stands against the change, and no override lifts one"
		p.Offer("see it", "rein review list "+w.change.Name)
	default:
		return nil
	}
	p.Offer("a colleague approves it", "rein review approve "+w.change.Name)
	return &problem.Refusal{Outcome: "not overridden", Problem: p}
}

// rulesOfBranch returns those that will judge the merge, which may be newer than the change's base.
func (w drafter) rulesOfBranch() (*policy.Rules, error) {
	rules, err := w.history.Rules(w.blank.Tip)
	if rules == nil && err == nil {
		return w.Rules, nil
	}
	return rules, err
}
