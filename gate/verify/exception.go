package verify

import (
	"slices"

	"rein/gate/policy"
	"rein/notes"
)

// excepted proves that a span may land with no reviewer: a bot has signed it and it stays
// inside that bot's paths or, where overrides count, someone whom the policy names has overridden it.
func (v *Verifier) excepted(s Span) (*Proof, error) {
	bots := v.Rules.Bots()
	if len(bots) == 0 && !v.overridesCount {
		return nil, nil
	}
	paths, err := v.Touched(s)
	if err != nil || slices.ContainsFunc(paths, v.Rules.IsOwnFile) {
		return nil, err
	}
	for _, bot := range bots {
		if slices.ContainsFunc(paths, func(path string) bool { return !v.Rules.Grants(bot, path) }) {
			continue
		}
		if v.isCommitting(bot, s) {
			return &Proof{State: ByBot}, nil
		}
		p, err := v.signedBy(s, []*policy.Member{bot}, policy.BotSignature, ByBot)
		if p != nil || err != nil {
			return p, err
		}
	}
	if !v.overridesCount {
		return nil, nil
	}
	return v.signedBy(s, v.Rules.Overriders(), policy.Override, Overridden)
}

// isCommitting reports whether the user is the bot, and is about to commit the span. Its hook then signs.
func (v *Verifier) isCommitting(bot *policy.Member, s Span) bool {
	isBotsOwn := func(signer policy.Signer) bool { return v.Rules.BotWith(signer.Key) == bot && v.isOwn(signer.Key) }
	return v.Stage == policy.AtCommit && s.isOneCommit() && s.Last().ID == "" && slices.ContainsFunc(v.Rules.Signers, isBotsOwn)
}

func (v *Verifier) signedBy(s Span, signers []*policy.Member, grade policy.Grade, state State) (*Proof, error) {
	r := policy.Requirement{People: signers, Count: 1, Grade: grade}
	p, err := v.Prove(s, v.Question(r))
	if p == nil {
		return nil, err
	}
	p.State = state
	return p, v.addReviews(p, r)
}

// withOverrides looks again at what did not pass in time. Overrides count only in this last
// look, so that a change which has had its review never shows as owing one.
func (v *Verifier) withOverrides(result Result) (Result, error) {
	mayBeOverridden := func(f Finding) bool {
		return (f.Fails() || f.State == Late) && f.Rules != nil && len(f.Rules.Review.Override) > 0
	}
	if !slices.ContainsFunc(result.Findings, mayBeOverridden) {
		return result, nil
	}
	urgent := *v
	urgent.overridesCount = true
	overridden, err := urgent.decide()
	if err != nil || (v.Kind != Past && len(overridden.Gaps) > 0) {
		return result, err
	}
	failing := map[ID]bool{}
	for i, f := range overridden.Findings {
		final := &result.Findings[i]
		if final.Since == nil {
			final.Since = f.Since
		}
		at := slices.IndexFunc(f.Reviews, func(r Review) bool { return r.Kind == notes.Override })
		switch {
		case at >= 0 && final.Fails():
			if final.State == Rejected {
				final.Disputes = final.Reviews
			}
			final.State, final.Override, final.Reviews, final.Inside = Overridden, &f.Reviews[at], nil, f.Inside
		case at >= 0 && final.State == Late:
			final.Override = &f.Reviews[at]
		case final.Fails() && !f.Fails():
			*final = f
		}
		failing[f.ID] = final.Fails()
	}
	result.Gaps = slices.DeleteFunc(result.Gaps, func(g Gap) bool {
		return !slices.ContainsFunc(g.Span.Commits(), func(c *Commit) bool { return failing[c.ID] })
	})
	return result, nil
}
