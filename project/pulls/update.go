package pulls

import (
	"context"
	"errors"
	"maps"
	"slices"

	"rein/gate/forge/api"
	"rein/gate/history"
	"rein/project"
	"rein/project/comments"
)

// mostCommented is how many other people's pull requests have their comments fetched at a time. Each takes requests of its own.
const mostCommented = 30

// Update brings in the open pull requests, and the comments on the user's own and on those that have changed.
// With no forge it does nothing.
func Update(ctx context.Context, p *project.Project) error {
	if err := update(ctx, p, true); !errors.Is(err, api.ErrNoForge) {
		return err
	}
	return nil
}

// UpdateOwn is Update for only the pull requests of this clone's own branches. Someone who has set no
// token may make no use of the forge, and is told of no failure.
func UpdateOwn(ctx context.Context, p *project.Project) error {
	if err := update(ctx, p, false); !errors.Is(err, api.ErrNoForge) && p.Repo.Getenv(api.TokenVariable) != "" {
		return err
	}
	return nil
}

func update(ctx context.Context, p *project.Project, withOthers bool) error {
	forge, remote, err := p.Forge()
	if err != nil {
		return err
	}
	listing, err := forge.Open(ctx)
	if err != nil {
		return err
	}
	own, others, err := ownAndOthers(ctx, p, forge, listing.Pulls)
	if err != nil {
		return err
	}
	if !withOthers {
		others = nil
	}
	if err := fetchOpen(p, forge.Kind(), remote, slices.Concat(own, others), listing.Pulls); err != nil {
		return err
	}
	known := Recall(p)
	// Resolving a thread need not change a pull request's time, so the user's own are always asked about.
	for _, pull := range slices.Concat(own, changed(p, others)) {
		if err := importComments(ctx, p, forge, known[pull.Number]); err != nil {
			return err
		}
	}
	return comments.KeepForgeComments(p, func(number int) bool { return known[number].State == api.Open })
}

func ownAndOthers(ctx context.Context, p *project.Project, forge api.Forge, open []api.Pull) (own, others []api.Pull, err error) {
	branches, err := p.Repo.Refs(history.Heads)
	isLocal := map[string]bool{}
	for _, b := range branches {
		isLocal[b.Name] = true
	}
	me, _ := forge.Me(ctx) // with no token, no fork is the user's
	for _, pull := range open {
		if isLocal[history.Heads+pull.Source] && (!pull.IsFork || pull.Author.ID == me.ID) {
			own = append(own, pull)
		} else {
			others = append(others, pull)
		}
	}
	return own, others, err
}

// fetchOpen fetches the wanted pull requests, and notes which are no longer open.
func fetchOpen(p *project.Project, kind api.Kind, remote string, wanted, open []api.Pull) error {
	if err := fetchHeads(p, remote, wanted...); err != nil {
		return err
	}
	isOpen := map[int]bool{}
	for _, pull := range open {
		isOpen[pull.Number] = true
	}
	return editKnown(p, func(known map[int]Known) {
		maps.DeleteFunc(known, func(number int, k Known) bool { return !isOpen[number] && k.Read == reading{} })
		for number, k := range known {
			if !isOpen[number] {
				k.State = api.Closed
				known[number] = k
			}
		}
		for _, pull := range wanted {
			learn(known, Known{Pull: pull, Kind: kind, Remote: remote})
		}
	})
}

// changed returns the newest of the pull requests that have been updated since their comments were fetched.
func changed(p *project.Project, all []api.Pull) []api.Pull {
	fetched := comments.ForgeTimes(p)
	all = slices.DeleteFunc(slices.Clone(all), func(pull api.Pull) bool { return pull.Updated.Equal(fetched[pull.Number]) })
	slices.SortFunc(all, func(a, b api.Pull) int { return b.Updated.Compare(a.Updated) })
	return all[:min(len(all), mostCommented)]
}

func importComments(ctx context.Context, p *project.Project, forge api.Forge, k Known) error {
	if has, err := p.Repo.Has(k.Head); err != nil || !has {
		return err // it has moved since it was listed, and the next fetch will bring it
	}
	said, err := forge.Comments(ctx, k.Pull)
	if err != nil {
		return err
	}
	c, err := k.change(p)
	if err != nil {
		return err
	}
	return comments.Import(p, forge.Kind(), k.Remote, k.Pull, c, said)
}
