package project

import "rein/gate"

// NothingToReview is what to say of an empty change.
const NothingToReview = "there is no change to review"

// RulesToReview returns the rules that judge a change. An empty change gets no verdict, and
// the error shows how to give the command another.
func (p *Project) RulesToReview(c gate.Change, command string) (gate.Rules, error) {
	rules, err := p.Gate.RulesFor(c)
	if err == nil && c.Empty() {
		err = gate.UsageError(NothingToReview + "; name a commit or a range, as in: " + command + " HEAD")
	}
	return rules, err
}
