package gate

import (
	"errors"
	"slices"
	"strings"

	"rein/notes"
)

// Exchange prepares to share with a remote the records that the policy shares.
func (g *Gate) Exchange(p Policy, remote string) *notes.Exchange {
	stores := []*notes.Store{g.reviews, g.evidence, g.comments}
	if p.Sync.Trail {
		stores = append(stores, notes.New(g.repo, notes.Trail))
	}
	x := notes.With(remote, stores...)
	x.AfterFetch = func() { g.noteFetched(remote, p) }
	return x
}

// SendsTo lists the configured remotes that the policy lets records go to.
func (g *Gate) SendsTo(p Policy) ([]string, error) {
	names, err := g.repo.Remotes()
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(p.Sync.Remotes, name) }), err
}

// Fetch brings in the records that a verdict could depend on. Fetching gives
// nothing away, so no policy can turn it off and hide a rejection: it reads from
// origin and the policy's remotes or, where the clone has none of those, from all.
func (g *Gate) Fetch(p Policy) error {
	all, err := g.repo.Remotes()
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return name != "origin" && !slices.Contains(p.Sync.Remotes, name) })
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if err := g.Exchange(p, name).Fetch(); err != nil {
			return Unreachable(err)
		}
	}
	return nil
}

// Unreachable turns a *notes.RemoteError into a *Problem, and returns any other
// error as it is.
func Unreachable(err error) error {
	remote, ok := errors.AsType[*notes.RemoteError](err)
	if !ok {
		return err
	}
	reason, _, _ := strings.Cut(remote.Err.Error(), "\n\n")
	p := &Problem{
		Code: RemoteUnreachable, Summary: "records could not be exchanged with " + remote.Remote + "; none are lost",
		Fixes: []Fix{{Label: "try again later", Command: "rein sync"}},
	}
	for line := range strings.Lines(reason) {
		p.Details = append(p.Details, Detail{Label: "git said", Text: strings.TrimSpace(line)})
	}
	return p
}

// FetchFor fetches the records for a range: from where its target's policy says or, failing that, its tip's.
func (g *Gate) FetchFor(target, tip ID) error {
	for _, id := range []ID{target, tip} {
		if rules, _ := g.RulesAt(id); rules != nil {
			return g.Fetch(rules.Policy)
		}
	}
	return g.Fetch(DefaultPolicy(Standard))
}
