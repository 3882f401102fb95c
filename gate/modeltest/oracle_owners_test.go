package modeltest

import "slices"

// A demand is a rule, with those of its owners whom a policy lists.
type demand struct {
	paths  paths
	owners []person
	count  int
}

func (c content) demands() (all []demand) {
	for _, r := range c.edition().rules {
		d := demand{paths: r.paths, count: max(1, r.approvals)}
		for p := range people {
			if c.lists(p) && (r.owners == nil || slices.Contains(r.owners, p)) {
				d.owners = append(d.owners, p)
			}
		}
		all = append(all, d)
	}
	return all
}

func (d demand) isOwner(p person) bool { return slices.Contains(d.owners, p) }

func (d demand) hasTooFewOwners() bool { return len(d.owners) <= d.count }

// standsIn asks whether an approval makes up the number for one of too few owners, who wrote all that it covers.
func (d demand) standsIn(r *review, owner person) answer {
	result := sure(d.hasTooFewOwners() && r.by != owner)
	for _, c := range r.commits.steps() {
		isPlaced := c.address != strayAddress // only its owner can place that
		result = min(result, sure(c.author == owner && c.committer == owner), max(maybe, sure(isPlaced)))
	}
	return result
}

// hasOwners asks whether every rule that matches a changed path is met.
func (t trial) hasOwners() answer {
	return t.byPolicy(func(policy content) answer {
		result := yes
		for _, d := range policy.demands() {
			result = min(result, t.meets(d))
		}
		return result
	})
}

func (t trial) meets(d demand) answer {
	mayMatch := func(e edit) bool { return t.touches(e, d.paths.match) != no }
	if !slices.ContainsFunc(t.steps.edits(), mayMatch) {
		return yes
	}
	for _, e := range slices.Concat(t.change(), t.steps.inner(t.old.content, t.tip.content)) {
		if t.touches(e, d.paths.match) == yes && !t.mayBeExcused(e) && !t.mayHaveOwners(d, e) {
			return no
		}
	}
	part := t.part(mayMatch)
	for _, counts := range t.standardsOf(d) {
		if !t.isCovered(mayMatch, counts) && !part.isCovered(mayMatch, counts) {
			return maybe
		}
	}
	return yes
}

// standardsOf returns the standards that, if each is met, give every edit its owners.
// No rule in the game asks for more than two.
func (t trial) standardsOf(d demand) (all []standard) {
	add := func(isWanted func(*review) answer) {
		all = append(all, func(r *review, applied change) answer {
			if r.whole != nil {
				r = r.whole
			}
			return min(isWanted(r), t.isColleagues(r), t.isForThisLanding(r, applied))
		})
	}
	for _, owner := range d.owners {
		if !d.hasTooFewOwners() {
			add(func(r *review) answer { return sure(d.isOwner(r.by) && (d.count == 1 || r.by != owner)) })
		} else {
			add(func(r *review) answer {
				return max(sure(r.by == owner), min(sure(!d.isOwner(r.by)), d.standsIn(r, owner)))
			})
		}
		if d.count == 1 {
			break
		}
	}
	if len(d.owners) == 2 && d.count == 2 {
		for p := range eve {
			add(func(r *review) answer { return sure(r.by != p) }) // one colleague cannot stand in for both
		}
	}
	return all
}

// mayHaveOwners reports whether enough people who had no hand in an edit may have approved it. Where
// the owners are too few, each must have signed, or have written all that a colleague approved.
func (t trial) mayHaveOwners(d demand, e edit) bool {
	areTooFew := d.hasTooFewOwners()
	voters, heard := map[person]bool{}, map[person]bool{}
	for _, r := range t.reviews {
		if (r.kind != byHand && r.kind != uncommitted) || !t.mayVouchFor(r, e) || !t.mayBeForIt(r) {
			continue
		}
		heard[r.by] = true
		if r.isByAuthorOf(e) || t.isColleagues(r) == no || (!areTooFew && !d.isOwner(r.by)) {
			continue
		}
		voters[r.by] = true
		for _, owner := range d.owners {
			heard[owner] = heard[owner] || d.standsIn(r, owner) != no
		}
	}
	isMissing := func(owner person) bool { return areTooFew && !heard[owner] }
	return len(voters) >= d.count && !slices.ContainsFunc(d.owners, isMissing)
}

// mayBeForIt is false for a review that would land whole, and is used up or was reverted on its own branch.
func (t trial) mayBeForIt(r *review) bool {
	return !t.change().includes(r.change) || max(t.isForThisLanding(r, r.change), t.isForAnotherBranch(r, r.change)) != no
}

// mayVouchFor reports whether a review saw an edit, or is about a range in which that passes by with no text to show.
func (t trial) mayVouchFor(r *review, e edit) bool {
	isUnseen := !t.change().writes(e) && !e.isNewText() && r.concerns(t.commits)
	return !r.isBroken && (isUnseen || r.change.writes(e) || r.commits.edits().writes(e))
}

// isByAuthorOf reports whether the reviewer alone wrote an edit, in the commits that they signed for.
func (r *review) isByAuthorOf(e edit) bool {
	writers := slices.DeleteFunc(slices.Clone(r.commits), func(c *commit) bool { return !c.own.writes(e) })
	return len(writers) > 0 && !slices.ContainsFunc(writers, func(c *commit) bool { return c.author != r.by })
}
