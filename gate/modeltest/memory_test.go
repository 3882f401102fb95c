package modeltest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"rein/gate/policy"
	"rein/gate/verify"
	"rein/notes"
)

// inMemory asks the verifier itself. It fills in records and questions as packages review and gate do.
type inMemory struct {
	*store
	game *game
}

func newInMemory(g *game) inMemory {
	m := inMemory{newStore(), g}
	m.move(g.main())
	return m
}

// must ends the game if rein cannot tell.
func must[T any](result T, err error) T {
	check(err)
	return result
}

func check(err error) {
	if err != nil {
		panic(fault("rein cannot tell: " + err.Error()))
	}
}

func (m inMemory) move(b *branch) { m.branches[b.name] = b.tip }

func (m inMemory) question(kind verify.Kind, b *branch, target *commit, commits run) verify.Landing {
	id := m.id(target)
	return verify.Landing{Stage: policy.AtMerge, Kind: kind, Commits: m.list(commits), Branch: b.name, Tip: id, Target: id, Rules: target.rules(), Attributes: id}
}

func (m inMemory) decide(l verify.Landing) (*verify.Verifier, verify.Result) {
	v := must(verify.New(m.store, l))
	return v, must(v.Decide())
}

func (m inMemory) sign(r *review) bool {
	e := &notes.Entry{State: notes.Valid, Key: signers[r.by].Key(), Namespace: r.kind.namespace(), Line: []byte(strconv.Itoa(r.time))}
	e.Record = notes.Record{
		Kind: r.kind.recordKind(), Base: m.tree(r.before), Tree: m.tree(r.after), By: r.by.email(), Time: clock(r.time),
		Branch: r.branch.name, Tip: m.id(r.branch.tip), Late: r.isLate, Reason: r.kind.reason(),
	}
	e.Files = must(m.Diff(e.Base, e.Tree))
	if r.kind == commitRecord {
		isSensitive := func(e edit) bool { return r.before.isSensitive(e.slot) || r.after.isSensitive(e.slot) }
		isBot := r.by == bot && r.base.content.edition().botPaths != nil
		isSecond := r.base.content.lists(r.by) && slices.ContainsFunc(r.change, isSensitive)
		if !isBot && !isSecond {
			return false
		}
	} else if r.kind != uncommitted {
		e.Makers = makers(r)
	}
	if e.Kind == notes.Approve || e.Kind == notes.Override {
		m.completeApproval(e, r)
	}
	m.add(e)
	return true
}

// makers uses listed addresses, except that only its owner can place a stray one.
func makers(r *review) (pairs [][2]string) {
	for _, c := range r.commits.steps() {
		place := func(p person) string {
			if c.address == strayAddress && p == c.author && p != r.by {
				return c.authorEmail()
			}
			return p.email()
		}
		if pair := [2]string{place(c.author), place(c.committer)}; !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// completeApproval says what the reviewer was shown, and which of their rejections they lift.
// An override gets that list too, which must count for nothing.
func (m inMemory) completeApproval(e *notes.Entry, r *review) {
	question := m.question(verify.Proposed, r.branch, r.base, r.commits)
	question.Tip, question.IsOwn = e.Tip, func(key notes.Key) bool { return key == e.Key }
	v := must(verify.New(m.store, question))
	for _, objection := range slices.Concat(must(v.Objections(v.Whole())), must(v.Against(e))) {
		if v.MayLift(e.Key, objection) {
			e.Supersedes = append(e.Supersedes, objection.ID())
		}
	}
	if len(r.commits) == 1 {
		return
	}
	e.Shown = verify.Marks(must(v.Transients(v.Whole())))
	seen := []content{r.before, r.after}
	for _, c := range slices.Concat(added(r.commits.last(), r.base), added(r.commits.last(), r.branch.tip)) {
		seen = append(seen, c.content)
	}
	for _, c := range r.commits {
		if !slices.Contains(seen, c.content) {
			seen, e.Via = append(seen, c.content), append(e.Via, m.tree(c.content))
		}
	}
}

func (m inMemory) mayLand(l *landing) bool {
	_, result := m.decide(m.question(verify.Proposed, l.branch, l.old, l.commits))
	return len(result.Gaps) == 0
}

func (m inMemory) refusesSettings(_, tip *commit) bool {
	_, err := tip.content.parsePolicy()
	return isSettingsError(err)
}

func isSettingsError(err error) bool {
	_, is := errors.AsType[*policy.ConfigError](err)
	return is
}

func (m inMemory) mayStart(_ string, at *commit) bool {
	main := m.game.main()
	isApproved := func(commits run) bool {
		_, result := m.decide(m.question(verify.Created, main, main.tip, commits))
		return len(result.Gaps) == 0
	}
	base, holder := at, main
	if i := slices.IndexFunc(m.game.branches, func(b *branch) bool { return b.tip.holds(at) }); i >= 0 {
		holder = m.game.branches[i]
	} else if base = main.tip; !isApproved(added(base, at)) {
		return false
	}
	if base == m.game.root {
		return true
	}
	v, past := m.decide(m.question(verify.Past, holder, m.game.root, added(m.game.root, holder.tip)))
	open := must(v.Unvouched(past, m.id(base), m.tree(at.content)))
	return len(open) == 0 || isApproved(added(m.commits[open[0].Parents[0]], at))
}

func (m inMemory) history(b *branch) findings { return m.historySince(b, m.game.root) }

func (m inMemory) historySince(b *branch, start *commit) findings {
	_, result := m.decide(m.question(verify.Past, b, start, added(start, b.tip)))
	found := findings{}
	for _, f := range result.Findings {
		one := finding{state: state(f.State)}
		for _, r := range f.Reviews {
			one.reviewers = append(one.reviewers, r.Reviewer.Name())
		}
		found[m.commits[f.ID]] = one
	}
	return found
}

// parts starts at a landing, where that is known not to cut a push, a topic or an approved range in two.
func (m inMemory) parts(b *branch) map[string]findings {
	later := b.landings[m.game.random.IntN(len(b.landings)):]
	start := later[0].old
	forksEarlier := slices.ContainsFunc(added(start, b.tip), func(c *commit) bool { return !c.holds(start) })
	if start == m.game.root || forksEarlier || slices.ContainsFunc(later, m.game.mayShareAPush) {
		return nil
	}
	return map[string]findings{fmt.Sprint("the history since ", start): m.historySince(b, start)}
}
