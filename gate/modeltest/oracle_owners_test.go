package modeltest

import "slices"

// A demand is a rule, with those of its owners whom a policy lists.
type demand struct {
	paths  paths
	owners []person
	count  int
	// hasUnlisted is set where the rule names someone else too, whom it does not do without.
	hasUnlisted bool
}

func (c content) demands() (all []demand) {
	for _, r := range c.edition().rules {
		d := demand{paths: r.paths, count: max(1, r.approvals)}
		for p := range people {
			if c.lists(p) && (r.owners == nil || slices.Contains(r.owners, p)) {
				d.owners = append(d.owners, p)
			}
		}
		d.hasUnlisted = len(d.owners) < len(r.owners)
		all = append(all, d)
	}
	return all
}

func (d demand) isOwner(p person) bool { return slices.Contains(d.owners, p) }

func (d demand) hasTooFewOwners() bool { return len(d.owners) <= d.count && !d.hasUnlisted }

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
	addAny := func(isWanted func(*review) answer) {
		all = append(all, func(r *review, applied change) answer {
			if r.whole != nil {
				r = r.whole
			}
			return min(isWanted(r), t.isForThisLanding(r, applied))
		})
	}
	add := func(isWanted func(*review) answer) {
		addAny(func(r *review) answer { return min(isWanted(r), t.isColleagues(r)) })
	}
	for _, owner := range d.owners {
		if d.hasTooFewOwners() {
			// An owner signs for their own work with an approval too.
			addAny(func(r *review) answer {
				return min(sure(r.by == owner && (r.kind == byHand || r.kind == uncommitted)), t.hasSay(r))
			})
			add(func(*review) answer { return yes })
		} else {
			add(func(r *review) answer { return sure(d.isOwner(r.by) && (d.count == 1 || r.by != owner)) })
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
// the owners are too few, each must have signed, if only as its author.
func (t trial) mayHaveOwners(d demand, e edit) bool {
	areTooFew := d.hasTooFewOwners()
	voters, heard := map[person]bool{}, map[person]bool{}
	for _, r := range t.reviews {
		if r.kind == rejection || !t.mayVouchFor(r, e) || !t.mayBeForIt(r) {
			continue
		}
		heard[r.by] = true
		if r.isByAuthorOf(e) || t.isColleagues(r) == no || (!areTooFew && !d.isOwner(r.by)) {
			continue
		}
		voters[r.by] = true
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
