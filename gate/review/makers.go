package review

import (
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// makers returns each distinct pair of an author and someone else with a hand in
// their commit: its committer or, where no listed person is the author, a co-author.
// The authors that git lists in a squash count too. It returns none for work that is not committed yet.
func (w drafter) makers(s verify.Span) ([][2]string, error) {
	if s.Last().ID == "" {
		return nil, nil
	}
	spans, credits, err := w.credits(s)
	if err != nil {
		return nil, err
	}
	var pairs [][2]string
	add := func(author, hand string) {
		if pair := [2]string{author, hand}; !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	for i, credit := range credits {
		author, committer := w.address(credit.Author), w.address(credit.Committer)
		if rebased, err := w.isOnlyRebased(spans[i], author, committer); err != nil {
			return nil, err
		} else if rebased {
			committer = author
		}
		hands := []string{committer}
		if m := w.Rules.Named(author); m == nil || !m.IsPerson {
			for _, coAuthor := range credit.CoAuthors {
				hands = append(hands, w.address(coAuthor))
			}
		}
		for _, hand := range hands {
			add(author, hand)
		}
		for _, original := range credit.Squashed {
			add(w.address(original), committer)
		}
	}
	return pairs, nil
}

// credits returns the commits that change something of their own, and who made each.
func (w drafter) credits(s verify.Span) ([]verify.Span, []git.Credit, error) {
	var spans []verify.Span
	var ids []ID
	for _, c := range s.Commits() {
		own, err := w.Own(c)
		if err != nil {
			return nil, nil, err
		}
		if !own.IsEmpty() && c.ID != "" {
			spans, ids = append(spans, own), append(ids, c.ID)
		}
	}
	credits, err := w.repo.People(ids)
	return spans, credits, err
}

// address returns the listed address of whoever a commit names, or else the commit's own.
// Only here is the reviewer's own name known, so this is where it is recognised.
func (w drafter) address(p git.Person) string {
	email := strings.ToLower(p.Email)
	if w.Rules.People() < 2 || w.Rules.Named(email) != nil {
		return email
	}
	if me := w.Rules.Holder(w.key); me != nil && w.isUser(me, p) {
		return me.Name()
	}
	if m := w.Rules.Place(p.Name, email); m != nil {
		return m.Name()
	}
	return email
}

func (w drafter) isUser(me *policy.Member, p git.Person) bool {
	if w.Rules.Named(w.Rules.Mailmap.Proper(p.Name, p.Email)) != nil {
		return w.Rules.Uses(me, p.Name, p.Email)
	}
	return w.Rules.Uses(me, p.Name, p.Email) || slices.ContainsFunc(w.reviewersNames(), func(name string) bool {
		return policy.SameName(name, p.Name) || policy.SameName(name, policy.Login(p.Email))
	})
}

func (w drafter) reviewersNames() []string {
	if click := w.blank.Click; click != nil {
		return []string{click.Login}
	}
	names := []string{w.repo.Getenv("GIT_AUTHOR_NAME")}
	for _, setting := range []string{"user.name", "author.name", "github.user"} {
		name, _ := w.repo.Config(setting) // a failure shows when the user's email is read
		names = append(names, name)
	}
	return names
}

// isOnlyRebased reports whether a listed committer has only rebased what its author signed for.
func (w drafter) isOnlyRebased(own verify.Span, author, committer string) (bool, error) {
	m, other := w.Rules.Named(author), w.Rules.Named(committer)
	if m == nil || other == nil || m == other || len(own.Onto) != 1 {
		return false, nil
	}
	p, err := w.Prove(own, verify.Question{Considers: func(e *notes.Entry) bool {
		return e.Kind != notes.Reject && w.Rules.Reviewer(e) == m
	}})
	return p != nil, err
}

// isOutsider reports whether the user had no hand in some of the span.
func (w drafter) isOutsider(s verify.Span) (bool, error) {
	pairs, err := w.makers(s)
	me := w.Rules.Holder(w.key)
	return slices.ContainsFunc(pairs, func(pair [2]string) bool { return w.Rules.Named(pair[0]) != me && w.Rules.Named(pair[1]) != me }), err
}

// Unplaced lists the authors of a team's change who are not known to be any member. One
// of them may be the reviewer, whose approval would then count as a colleague's.
func (d *Desk) Unplaced(c Change, key notes.Key) ([]string, error) {
	v, s, err := d.verifier(policy.AtMerge, c)
	if err != nil || v.Rules.People() < 2 {
		return nil, err
	}
	w := drafter{Desk: d, Verifier: v, key: key}
	_, credits, err := w.credits(s)
	var authors []string
	for _, credit := range credits {
		author := credit.Author.Name + " <" + credit.Author.Email + ">"
		if v.Rules.Named(w.address(credit.Author)) == nil && !slices.Contains(authors, author) {
			authors = append(authors, author)
		}
	}
	return authors, err
}

// SeemsOwn reports whether the holder of key approved a team's change before it was
// committed, as its author would, though the commits name only others.
func (d *Desk) SeemsOwn(c Change, key notes.Key) (bool, error) {
	v, s, err := d.verifier(policy.AtMerge, c)
	if err != nil || v.Rules.People() < 2 || c.Tip == "" {
		return false, err
	}
	w := drafter{Desk: d, Verifier: v, key: key}
	pairs, err := w.makers(s)
	me := v.Rules.Holder(key)
	if err != nil || me == nil || slices.ContainsFunc(pairs, func(pair [2]string) bool { return v.Rules.Named(pair[0]) == me || v.Rules.Named(pair[1]) == me }) {
		return false, err
	}
	own, err := v.Prove(s.Squashed(), verify.Question{Considers: func(e *notes.Entry) bool {
		return e.Kind == notes.Approve && len(e.Makers) == 0 && w.isUsers(e)
	}})
	return own != nil && len(own.Edges) > 0, err
}
