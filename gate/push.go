package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/gate/history"
	"rein/gate/verify"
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
	refs, err := g.repo.Refs(history.Remotes)
	if err != nil {
		return nil, err
	}
	prefix := history.Remotes + remote + "/"
	p := push{Gate: g, prefix: prefix, sending: true}
	if p.home, err = g.history.HomeAmong(refs, prefix); err != nil {
		return nil, err
	}
	p.starts = starts{Gate: g, protected: p.home.Protected(refs, prefix)}
	if p.names = p.home.Rules; p.names == nil {
		local, err := g.history.LocalHome()
		if err != nil {
			return nil, err
		}
		p.names = local.Rules
	}
	for _, ref := range refs {
		// What is protected on another remote, such as a fork's upstream, has
		// passed a stricter gate than this one.
		_, branch, _ := strings.Cut(strings.TrimPrefix(ref.Name, history.Remotes), "/")
		if strings.HasPrefix(ref.Name, prefix) || p.names != nil && p.names.Protects(branch) {
			p.shared = append(p.shared, ref.ID)
		}
	}
	return p.judge(updates)
}

// Receive judges a push on the server. Ordinary branches pass, so that anyone
// can share unfinished work. Records that come in the same push count.
func (g *Gate) Receive(updates []Update) ([]Outcome, error) {
	refs, err := g.repo.Refs(history.Heads)
	if err != nil {
		return nil, err
	}
	head, err := g.repo.SymbolicRef("HEAD")
	if err != nil {
		return nil, err
	}
	p := push{Gate: g, prefix: history.Heads}
	if p.home, err = g.history.HomeAmong(refs, history.Heads, strings.TrimPrefix(head, history.Heads)); err != nil {
		return nil, err
	}
	p.names = p.home.Rules
	p.starts = starts{Gate: g, protected: p.home.Protected(refs, history.Heads)}
	updates = slices.Clone(updates)
	for i := range updates {
		// A push to an alias, such as a renamed branch's old name, moves another ref.
		if updates[i].Ref, err = g.repo.RealRef(updates[i].Ref); err != nil {
			return nil, err
		}
	}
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
func (g *Gate) Landed(u Update) (Verdict, error) {
	usual, err := g.history.Default(u.Old)
	if err := history.UnlessBroken(err); err != nil {
		return Verdict{}, err
	}
	p := push{Gate: g, prefix: history.Remotes + "origin/"}
	p.home.Name = usual.Name
	return p.protected(u)
}

// Proposed judges what tip adds to a protected branch whose tip is target, as CI sees it.
func (g *Gate) Proposed(branch string, target, tip ID) (Verdict, error) {
	usual, err := g.history.Default(target)
	if err := history.UnlessBroken(err); err != nil {
		return Verdict{}, err
	}
	onto := history.Destination{Branch: Protected{Name: branch, Tip: target, Ref: history.Remotes + "origin/" + branch}, IsDefault: branch == usual.Name}
	return g.propose(history.Landing{Stage: AtMerge, Source: target, Onto: onto, Target: target}, tip, target)
}

type push struct {
	*Gate
	sending bool
	prefix  string       // under which the receiving side's branches are here
	home    history.Home // the receiving side's
	names   *Rules       // says which branches are protected
	shared  []ID         // the tips that the remote is known to have
	starts  starts
}

func (p *push) judge(updates []Update) ([]Outcome, error) {
	// Tags go last, so that a branch in the same push can hold them.
	isTag := func(u Update) bool { return strings.HasPrefix(u.Ref, history.Tags) }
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
		if v.Stage == AtMerge && v.OK() && strings.HasPrefix(u.Ref, history.Heads) {
			p.moved(u)
		}
		outcomes = append(outcomes, Outcome{u, v})
	}
	return outcomes, nil
}

// moved lets later updates of the push build on a protected branch's new tip.
func (p *push) moved(u Update) {
	b := p.branchOf(u)
	b.Tip = u.New
	if i := slices.IndexFunc(p.starts.protected, func(old Protected) bool { return old.Name == b.Name }); i >= 0 {
		p.starts.protected[i] = b
	} else {
		p.starts.protected = append(p.starts.protected, b)
	}
}

func (p *push) branchOf(u Update) Protected {
	name := strings.TrimPrefix(u.Ref, history.Heads)
	return Protected{Name: name, Tip: u.Old, Ref: p.prefix + name}
}

func (p *push) judgeOne(u Update) (Verdict, error) {
	switch {
	case strings.HasPrefix(u.Ref, notes.Prefix):
		return p.records(u)
	case strings.HasPrefix(u.Ref, "refs/notes/"), strings.HasPrefix(u.Ref, "refs/rein/"):
		return Verdict{}, nil
	case strings.HasPrefix(u.Ref, history.Tags):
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

func (p *push) isProtected(u Update) (bool, error) {
	branch, ok := strings.CutPrefix(u.Ref, history.Heads)
	if !ok || p.names != nil && p.names.Protects(branch) {
		return ok, nil
	}
	own, err := p.RulesAt(u.Old)
	if own == nil && err == nil && p.home.Tip == "" {
		own, err = p.RulesAt(u.New)
	}
	return own != nil && own.Protects(branch), history.UnlessBroken(err)
}

// source returns the first of the commits that has a policy, or else home's tip.
func (p *push) source(commits ...ID) (ID, error) {
	for _, id := range commits {
		if rules, err := p.RulesAt(id); rules != nil || err != nil {
			return id, history.UnlessBroken(err)
		}
	}
	return p.home.Tip, nil
}

func (p *push) protected(u Update) (Verdict, error) {
	source, err := p.source(u.Old)
	if err != nil {
		return Verdict{}, err
	}
	onto := history.Destination{Branch: p.branchOf(u), IsNamed: true}
	onto.IsDefault = onto.Name == p.home.Name
	l := history.Landing{Stage: AtMerge, Source: source, Onto: onto, Target: u.Old}
	if u.Old == "" && len(p.starts.protected) > 0 {
		return p.starts.judge(u.New)
	}
	if u.Old == "" {
		return p.propose(l, u.New)
	}
	problem, err := p.rewrite(u)
	if err != nil {
		return Verdict{}, err
	}
	if problem == nil {
		return p.propose(l, u.New, u.Old)
	}
	rules, err := p.RulesAt(source)
	if rules == nil && err == nil {
		rules, err = p.RulesAt(u.New)
	}
	if rules == nil && err == nil {
		rules = p.names
	}
	if rules == nil {
		return Verdict{}, errors.Join(ErrNoPolicy, err)
	}
	return Verdict{Stage: AtMerge, Enforced: rules.Enforce, Problems: []Problem{*problem}, Commits: []Finding{}}, nil
}

// rewrite returns the problem with an update that loses commits, or nil.
func (p *push) rewrite(u Update) (*Problem, error) {
	branch := strings.TrimPrefix(u.Ref, history.Heads)
	if u.New == "" {
		return &Problem{Code: BranchDeleted, Summary: "the protected branch " + branch + " cannot be deleted",
			Fixes: []Fix{{Label: "first land a change that takes it out of `protected`", Command: "git grep -n protected -- " + PolicyFile}}}, nil
	}
	keeps, err := p.repo.Has(u.Old)
	if keeps {
		keeps, err = p.repo.IsAncestor(u.Old, u.New)
	}
	switch {
	case keeps || err != nil:
		return nil, err
	case p.repo.Shallow && !p.sending:
		return nil, history.TooShallow()
	}
	return &Problem{Code: BranchRewound, Summary: "the protected branch " + branch + " has commits that this push does not hold",
		Details: []Detail{{Label: "its tip", Text: u.Old.Short()}},
		Fixes:   []Fix{{Label: "bring them in first", Command: "git pull --rebase origin " + text.Shell(branch)}}}, nil
}

func (p *push) tag(u Update) (Verdict, error) {
	if u.New == "" {
		return Verdict{}, nil
	}
	commit, err := p.repo.Resolve(string(u.New) + "^{commit}")
	if err != nil || commit == "" {
		return Verdict{}, err
	}
	v, err := p.starts.judge(commit)
	if err != nil || !v.OK() || v.Stage == "" {
		return v, err
	}
	failure, err := p.FailedChecks(commit)
	if failure != nil {
		v.Problems = append(v.Problems, *failure)
	}
	return v, err
}

// ordinary passes what is covered from the commits that the remote has, or from
// the protected branch: an approval of the whole branch starts there.
func (p *push) ordinary(u Update) (Verdict, error) {
	tip, err := p.repo.Resolve(string(u.New) + "^{commit}")
	if err != nil || tip == "" {
		return Verdict{}, err
	}
	old, err := p.repo.Resolve(string(u.Old))
	if err != nil {
		return Verdict{}, err
	}
	commits, err := p.history.Added([]ID{tip}, append(slices.Clip(p.shared), old))
	if err != nil || len(commits) == 0 {
		return Verdict{}, err
	}
	source, err := p.source(slices.Concat([]ID{old, p.home.Tip}, commits[0].Parents)...)
	if err != nil {
		return Verdict{}, err
	}
	l := history.Landing{Stage: AtCommit, Kind: verify.Shared, Source: source, Onto: history.Destination{Branch: p.home.Branch, IsDefault: true}, Target: old}
	if source == "" {
		return p.propose(l, tip, append(slices.Clip(p.shared), old)...)
	}
	l.Commits, l.Target = commits, cmp.Or(p.home.Tip, source)
	v, err := p.decide(l)
	if err != nil || v.Reviewed() {
		return v, err
	}
	if whole, err := p.propose(l, tip, l.Target); err == nil && whole.Reviewed() {
		return whole, nil
	}
	return v, nil
}

// records refuses a notes update that loses a line.
func (p *push) records(u Update) (Verdict, error) {
	// A trail that the policy does not share may be taken off a remote, as `git push --mirror` does.
	if u.Ref == string(notes.Trail) && u.New == "" && (p.names == nil || !p.names.Sync.Trail) {
		return Verdict{}, nil
	}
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
		Fixes: []Fix{{Label: "merge the records and send them", Command: "rein sync"}},
	}}}, nil
}
