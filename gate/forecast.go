package gate

import "rein/gate/history"

// Forecast returns the verdict that a merge of the commit would get now, on the protected branch
// that its work is for. It is empty where that branch is not here.
func (g *Gate) Forecast(tip ID) (Verdict, error) {
	onto, err := g.logDestination(tip)
	if err != nil || onto.Tip == "" {
		return Verdict{}, err
	}
	return g.propose(history.Landing{Stage: AtMerge, Source: onto.Tip, Onto: onto, Target: onto.Tip}, tip, onto.Tip)
}
