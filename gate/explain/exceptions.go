package explain

import (
	"slices"

	"rein/gate/policy"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/internal/text"
	"rein/notes"
)

// nameExceptions says why a bot's change does not land alone, and tells someone who may override that they can.
func (r Refusal) nameExceptions(p *problem.Problem) error {
	if len(r.Rules.Review.Bots) == 0 && len(r.Rules.Review.Override) == 0 {
		return nil
	}
	paths, err := r.Touched(r.Span)
	if err != nil {
		return err
	}
	entries, err := r.History.Note(r.Span.To)
	for _, bot := range r.Rules.Bots() {
		hasSigned := slices.ContainsFunc(entries, func(e *notes.Entry) bool { return r.Rules.Reviewer(e) == bot })
		if hasSigned || r.isUser(bot) || r.Rules.OnlyAuthorOf(r.Span.Commits()) == bot {
			r.nameBot(p, bot, paths)
		}
	}
	isPolicy := slices.ContainsFunc(paths, r.Rules.IsOwnFile)
	if r.Kind == verify.Proposed && p.NeedsOthers && !isPolicy && slices.ContainsFunc(r.Rules.Overriders(), r.isUser) {
		p.Add("in an emergency", "rein review override -m REASON "+r.Name())
	}
	return err
}

func (r Refusal) nameBot(p *problem.Problem, bot *policy.Member, paths []string) {
	outside := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return r.Rules.Grants(bot, path) })
	if len(outside) > 0 {
		p.Add("outside the paths of "+bot.Name(), text.Some(outside, MaxListed))
	} else {
		p.Add("or, with the key of "+bot.Name(), "rein review approve "+r.Name())
	}
}

func (r Refusal) isUser(m *policy.Member) bool {
	return slices.ContainsFunc(r.Rules.Signers, func(s policy.Signer) bool { return r.Rules.Holder(s.Key) == m && r.History.IsOwn(s.Key) })
}
