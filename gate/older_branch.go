package gate

import (
	"strings"

	"rein/gate/history"
)

// A protected branch may be older than the policy, as last year's release branch is. Until it
// has a policy of its own, the default branch's judges what lands on it.

// Lender returns the default branch's tip, if its policy protects a branch whose own tip has none. Otherwise it returns "".
func (g *Gate) Lender(b Protected) (ID, error) {
	if has, err := g.history.HasPolicy(b.Tip); has || err != nil || b.Tip == "" {
		return "", err
	}
	home, err := g.history.LocalHome()
	if err != nil || home.Tip == "" || home.Name == b.Name || !home.Rules.Protects(b.Name) {
		return "", err
	}
	isBesideHome := b.Ref == strings.TrimSuffix(home.Ref, home.Name)+b.Name
	if !isBesideHome && !strings.HasPrefix(b.Ref, history.Heads) {
		return "", nil // another remote may be about to adopt rein
	}
	return home.Tip, nil
}

// judgeLentPast judges all that such a branch has and the default one has not. Git does not
// record since when it has been protected, so its commits from before rein are among them.
func (g *Gate) judgeLentPast(onto history.Destination, lender ID) (past, error) {
	p, err := g.judgePast(history.Landing{Stage: AtMerge, Source: lender, Onto: onto}, "", lender)
	p.isWhole = true
	return p, err
}

// sourceFor returns the commit that holds a landing's rules: its own source, its branch's lender, or "".
func (g *Gate) sourceFor(l history.Landing) (ID, error) {
	if has, err := g.history.HasPolicy(l.Source); has || err != nil {
		return l.Source, err
	}
	return g.Lender(l.Onto.Branch)
}
