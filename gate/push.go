package gate

import (
	"errors"
	"slices"
	"strings"

	"rein/internal/text"
	"rein/notes"
)

// An Update is one ref that a push moves. Old is empty for a new ref, and New
// for a deletion.
type Update struct {
	Ref      string
	Old, New ID
}

// An Outcome is the verdict on one update. Updates that no rule concerns have none.
type Outcome struct {
	Update
	Verdict
}

// Push judges a push from this clone to a remote, which may be a URL.
func (g *Gate) Push(remote string, updates []Update) ([]Outcome, error) {
	refs, err := g.repo.Refs(remotes)
	if err != nil {
		return nil, err
	}
	prefix := remotes + remote + "/"
	p := push{Gate: g, sending: true}
	if p.home, err = g.homeAmong(refs, prefix); err != nil {
		return nil, err
	}
	if p.names = p.home.rules; p.names == nil {
		local, err := g.localHome()
		if err != nil {
			return nil, err
		}
		p.names = local.rules
	}
	for _, ref := range refs {
		// What is protected on another remote, such as a fork's upstream, has
		// passed a stricter gate than this one.
		_, branch, _ := strings.Cut(strings.TrimPrefix(ref.Name, remotes), "/")
		if strings.HasPrefix(ref.Name, prefix) || p.names != nil && p.names.Protects(branch) {
			p.shared = append(p.shared, ref.ID)
		}
	}
	return p.judge(updates)
}

// Receive judges a push on the server. Ordinary branches pass, so that anyone
// can share unfinished work. Records that come in the same push count.
func (g *Gate) Receive(updates []Update) ([]Outcome, error) {
	refs, err := g.repo.Refs(heads)
	if err != nil {
		return nil, err
	}
	head, err := g.repo.SymbolicRef("HEAD")
	if err != nil {
		return nil, err
	}
	p := push{Gate: g}
	if p.home, err = g.homeAmong(refs, heads, strings.TrimPrefix(head, heads)); err != nil {
		return nil, err
	}
	p.names = p.home.rules
	for _, u := range updates {
		if store := map[notes.Ref]*notes.Store{notes.Reviews: g.reviews, notes.Evidence: g.evidence}[notes.Ref(u.Ref)]; store != nil && u.New != "" {
			if err := store.ReadAt(u.New); err != nil {
				return nil, err
			}
		}
	}
	return p.judge(updates)
}

// Landed judges a move of a protected branch after the fact, as CI sees it.
func (g *Gate) Landed(u Update) (Verdict, error) { return push{Gate: g}.protected(u) }

type push struct {
	*Gate
	sending bool
	home    home   // the receiving side's
	names   *Rules // says which branches are protected
	shared  []ID   // the tips that the remote is known to have
}

func (p push) judge(updates []Update) ([]Outcome, error) {
	// Tags go last, so that a branch in the same push can hold them.
	isTag := func(u Update) bool { return strings.HasPrefix(u.Ref, tags) }
	branches := slices.DeleteFunc(slices.Clone(updates), isTag)
	var outcomes []Outcome
	for _, u := range append(branches, slices.DeleteFunc(slices.Clone(updates), func(u Update) bool { return !isTag(u) })...) {
		v, err := p.judgeOne(u)
		if errors.Is(err, ErrNoPolicy) || err == nil && v.Stage == "" {
			continue
		}
		if err != nil {
			return nil, err
		}
		if v.Stage == AtMerge && v.OK() && strings.HasPrefix(u.Ref, heads) {
			p.home.protected = append(p.home.protected, u.New)
		}
		outcomes = append(outcomes, Outcome{u, v})
	}
	return outcomes, nil
}

func (p push) judgeOne(u Update) (Verdict, error) {
	switch {
	case strings.HasPrefix(u.Ref, notes.Prefix):
		return p.records(u)
	case strings.HasPrefix(u.Ref, "refs/notes/"), strings.HasPrefix(u.Ref, "refs/rein/"):
		return Verdict{}, nil
	case strings.HasPrefix(u.Ref, tags):
		return p.tag(u)
	}
	protected, err := p.isProtected(u)
	switch {
	case err != nil:
		return Verdict{}, err
	case protected:
		return p.protected(u)
	case p.sending && u.New != "":
		return p.ordinary(u)
	default:
		return Verdict{}, nil
	}
}

func (p push) isProtected(u Update) (bool, error) {
	branch, ok := strings.CutPrefix(u.Ref, heads)
	if !ok || p.names != nil && p.names.Protects(branch) {
		return ok, nil
	}
	own, err := p.RulesAt(u.Old)
	if own == nil && err == nil && p.home.tip == "" {
		own, err = p.RulesAt(u.New)
	}
	return own != nil && own.Protects(branch), unlessBroken(err)
}

// source returns the first of the commits that has a policy, or else home's tip.
func (p push) source(commits ...ID) (ID, error) {
	for _, id := range commits {
		if rules, err := p.RulesAt(id); rules != nil || err != nil {
			return id, unlessBroken(err)
		}
	}
	return p.home.tip, nil
}

func (p push) protected(u Update) (Verdict, error) {
	source, err := p.source(u.Old)
	if err != nil {
		return Verdict{}, err
	}
	if u.Old == "" {
		return p.judgeRange(AtMerge, source, p.home.tip, u.New, p.home.protected)
	}
	problem, err := p.rewrite(u)
	if err != nil {
		return Verdict{}, err
	}
	if problem == nil {
		return p.judgeRange(AtMerge, source, u.Old, u.New, []ID{u.Old})
	}
	rules, err := p.firstRules(source, u.New)
	if rules == nil && err == nil {
		rules = p.names
	}
	if rules == nil {
		return Verdict{}, errors.Join(ErrNoPolicy, err)
	}
	return Verdict{Stage: AtMerge, Enforced: rules.Enforce, Problems: []Problem{*problem}, Commits: []Finding{}}, nil
}

// rewrite returns the problem with an update that loses commits, or nil.
func (p push) rewrite(u Update) (*Problem, error) {
	branch := strings.TrimPrefix(u.Ref, heads)
	if u.New == "" {
		return &Problem{Code: BranchDeleted, Summary: "the protected branch " + branch + " cannot be deleted",
			Fixes: []Fix{{"first land a change that takes it out of `protected`", "git grep -n protected -- " + PolicyFile}}}, nil
	}
	keeps, err := p.repo.Has(u.Old)
	if keeps {
		keeps, err = p.repo.IsAncestor(u.Old, u.New)
	}
	switch {
	case keeps || err != nil:
		return nil, err
	case p.repo.Shallow && !p.sending:
		return nil, tooShallow()
	}
	return &Problem{Code: BranchRewound, Summary: "the protected branch " + branch + " has commits that this push does not hold",
		Details: []Detail{{"its tip", u.Old.Short()}},
		Fixes:   []Fix{{"bring them in first", "git pull --rebase origin " + text.Shell(branch)}}}, nil
}

func (p push) tag(u Update) (Verdict, error) {
	if u.New == "" {
		return Verdict{}, nil
	}
	commit, err := p.repo.Resolve(string(u.New) + "^{commit}")
	if err != nil || commit == "" {
		return Verdict{}, err
	}
	if p.home.tip == "" {
		// The policy may have come with a branch in this same push.
		if commits, err := p.repo.Commits([]ID{commit}, p.home.protected); err != nil || len(commits) == 0 {
			return Verdict{}, err
		}
	}
	return p.judgeRange(AtMerge, p.home.tip, p.home.tip, commit, p.home.protected)
}

// ordinary passes what is covered from the commits that the remote has, or from
// the protected branch: an approval of the whole branch starts there.
func (p push) ordinary(u Update) (Verdict, error) {
	tip, err := p.repo.Resolve(string(u.New) + "^{commit}")
	if err != nil || tip == "" {
		return Verdict{}, err
	}
	old, err := p.repo.Resolve(string(u.Old))
	if err != nil {
		return Verdict{}, err
	}
	commits, err := p.commits([]ID{tip}, append(slices.Clip(p.shared), old))
	if err != nil || len(commits) == 0 {
		return Verdict{}, err
	}
	source, err := p.source(slices.Concat([]ID{old, p.home.tip}, commits[0].Parents)...)
	if err != nil {
		return Verdict{}, err
	}
	if source == "" {
		return p.sinceAdoption(AtCommit, old, tip, append(slices.Clip(p.shared), old))
	}
	target := p.home.tip
	if target == "" {
		target = source
	}
	v, err := p.decide(trial{AtCommit, source, target, commits})
	if err != nil || v.Reviewed() {
		return v, err
	}
	if whole, err := p.decideRange(AtCommit, source, target, tip, []ID{target}); err == nil && whole.Reviewed() {
		return whole, nil
	}
	return v, nil
}

// records refuses a notes update that loses a line.
func (p push) records(u Update) (Verdict, error) {
	known, err := p.repo.Has(u.Old)
	if err != nil || u.Old == "" {
		return Verdict{}, err
	}
	if known {
		if dropped, err := notes.New(p.repo, notes.Ref(u.Ref)).Dropped(u.Old, u.New); err != nil || dropped == 0 {
			return Verdict{}, err
		}
	}
	return Verdict{Stage: AtMerge, Enforced: p.names == nil || p.names.Enforce, Commits: []Finding{}, Problems: []Problem{{
		Code: RecordsDropped, Summary: "this update of " + u.Ref + " would lose records",
		Fixes: []Fix{{"merge the records and send them", "rein sync"}},
	}}}, nil
}
