package forge

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/notes"
)

const (
	origin   = "origin"
	tracking = "refs/remotes/" + origin + "/"
)

// A Question is an event as the gate needs it.
type Question struct {
	// Branch is what the change lands on, and Target its tip before the change.
	Branch      string
	Target, Tip gate.ID
	// Revision is how the user named the target, where no event did.
	Revision string
	// IsProposal is set where the job is for a pull request.
	IsProposal bool

	landed bool
	// starts is set for a tag or a new protected branch. It holds the protected branches.
	starts   []gate.Protected
	enforced bool // whatever the change's own policy says
}

// Ask returns the gate's verdict.
func (q Question) Ask(g *gate.Gate) (gate.Verdict, error) {
	switch {
	case q.landed:
		v, err := g.Landed(gate.Update{Ref: heads + q.Branch, Old: q.Target, New: q.Tip})
		v.Enforced = v.Enforced || q.enforced
		return v, err
	case q.Tip == "":
		return gate.Verdict{Stage: gate.AtMerge, Problems: []gate.Problem{}, Commits: []gate.Finding{}}, nil
	case len(q.starts) > 0:
		return g.Starts(q.starts, q.Tip)
	case q.Branch != "":
		return g.Proposed(q.Branch, q.Target, q.Tip)
	default:
		return g.RangeOnto(gate.AtMerge, q.Revision, q.Target, q.Tip)
	}
}

// A job is an event and the clone that it is judged in.
type job struct {
	Event
	repo   *git.Repo
	gate   *gate.Gate
	online bool
	tips   map[string]gate.ID // the forge's branches, as they were before the event
}

// Question finds the protected branch that the event's change lands on. With
// fetch, it first brings in origin's branches and the commits that it needs.
func (e Event) Question(repo *git.Repo, g *gate.Gate, fetch bool) (Question, error) {
	j := &job{Event: e, repo: repo, gate: g}
	err := j.readBranches(fetch)
	if err == nil && j.Tip != "" {
		j.Tip, err = j.commit(j.Tip)
	}
	if err != nil {
		return Question{}, err
	}
	home, rules, err := j.home()
	if err != nil {
		return Question{}, err
	}
	protects := func(branch string) bool { return branch == home || rules != nil && rules.Protects(branch) }
	if branch, ok := j.branch(); ok && protects(branch) {
		if j.Kind == Started {
			return Question{}, unknown("no push started this job, so the old tip of " + branch + " is unknown")
		}
		if j.Kind == Proposed || j.tips[branch] != "" || j.Tip == "" {
			if q, err := j.onto(branch, home, rules); q.Target != "" || err != nil {
				return q, err
			}
		}
	}
	// Anyone may have written what other branches hold, their policy included.
	// A job's result also stays on its commit when a pull request is retargeted.
	holder, err := j.holder(protects)
	branch := cmp.Or(holder, home)
	q := Question{Branch: branch, Target: j.tips[branch], Tip: j.Tip}
	own, isBranch := j.branch()
	if rules != nil && j.Kind != Proposed && (!isBranch || (protects(own) && j.tips[own] == "")) {
		q.starts = j.protected(home, protects)
	}
	return q, err
}

// protected lists the protected branches, the home first.
func (j *job) protected(home string, protects func(string) bool) []gate.Protected {
	others := j.branches(func(name string) bool { return name != home && protects(name) })
	var branches []gate.Protected
	for _, name := range append([]string{home}, others...) {
		branches = append(branches, gate.Protected{Name: name, Tip: j.tips[name], Ref: tracking + name})
	}
	return branches
}

// onto asks about a change to a protected branch. Where the branch is older than the policy and the
// gate would not take the rules of the job's home, it returns no target: the change would supply its own.
func (j *job) onto(branch, homeName string, home *gate.Rules) (Question, error) {
	target, err := j.tip(branch)
	if err != nil {
		return Question{}, err
	}
	q := Question{Branch: branch, Target: target, Tip: j.Tip, landed: j.Kind == Pushed}
	if own, err := j.rulesOf(branch); own != nil || home == nil || err != nil {
		return q, err
	}
	q.enforced = home.Enforce
	lender, err := j.gate.Lender(gate.Protected{Name: branch, Tip: target, Ref: tracking + branch})
	if err != nil || (lender != "" && lender == j.tips[homeName]) {
		return q, err
	}
	if !q.landed {
		return Question{}, nil
	}
	if q.Tip != "" {
		if keeps, err := j.repo.IsAncestor(target, q.Tip); keeps || err != nil {
			return Question{}, err
		}
	}
	return q, nil
}

func (j *job) readBranches(fetch bool) error {
	remotes, err := j.repo.Remotes()
	if err != nil {
		return err
	}
	prefix := heads
	if slices.Contains(remotes, origin) {
		prefix, j.online = tracking, fetch
	}
	if j.online {
		if err := j.repo.Fetch(origin, "+"+heads+"*:"+tracking+"*"); err != nil {
			return unreachable(err)
		}
	}
	refs, err := j.repo.Refs(prefix)
	j.tips = make(map[string]gate.ID, len(refs))
	for _, ref := range refs {
		j.tips[strings.TrimPrefix(ref.Name, prefix)] = ref.ID
	}
	// A proposal lands on the branch as it is now, so a key that was removed
	// since the event no longer counts.
	if branch, ok := j.branch(); ok && (j.Kind == Pushed || j.tips[branch] == "" && !j.online) {
		j.tips[branch] = j.Old
	}
	return err
}

func unreachable(err error) error {
	err = gate.Unreachable(&notes.RemoteError{Remote: origin, Err: err})
	if p, ok := errors.AsType[*gate.Problem](err); ok {
		p.Summary = "the branches could not be fetched from " + origin
		p.Fixes = []gate.Fix{{Label: "give the job read access, so that this works", Command: "git fetch " + origin}}
	}
	return err
}

// commit peels an id, after fetching it if no branch holds it: a fork's commit,
// or the tip that a push threw away.
func (j *job) commit(id gate.ID) (gate.ID, error) {
	has, err := j.repo.Has(id)
	if err != nil {
		return "", err
	}
	if !has && j.online {
		_ = j.repo.Fetch(origin, string(id)) // a failure shows as the commit's absence
	}
	return j.gate.Commit(string(id))
}

func (j *job) tip(branch string) (gate.ID, error) {
	if j.tips[branch] == "" {
		p := unknown("the tip of " + branch + " is not in this clone")
		p.Fixes = slices.Insert(p.Fixes, 0, gate.Fix{Label: "fetch the branches", Command: "git fetch " + origin + " '+" + heads + "*:" + tracking + "*'"})
		return "", p
	}
	return j.commit(j.tips[branch])
}

// home returns the branch whose policy says which are protected: the first that
// protects itself, of the default branch and the usual names. Failing that, it
// is the default branch. The rules are nil until rein has landed there.
func (j *job) home() (string, *gate.Rules, error) {
	own, _ := j.branch()
	fallback := j.Default
	if fallback == "" {
		fallback = j.guessDefault()
	}
	if created := j.Kind == Pushed && own == fallback && j.Old == ""; !created {
		if _, err := j.tip(fallback); err != nil {
			return "", nil, err
		}
	}
	first, err := j.rulesOf(fallback)
	if err != nil {
		return "", nil, err
	}
	candidates := []string{fallback, "main", "master"}
	if first != nil {
		candidates = append(candidates, j.branches(first.Protects)...)
	}
	for _, name := range candidates {
		rules, err := j.rulesOf(name)
		if err != nil {
			return "", nil, err
		}
		if rules == nil || !rules.Protects(name) {
			continue
		}
		if removed, err := j.gate.HasRemovedPolicy(j.tips[fallback], j.tips[name]); removed || err != nil {
			return fallback, nil, err
		}
		return name, rules, nil
	}
	return fallback, first, nil
}

func (j *job) guessDefault() string {
	if j.tips["main"] == "" && j.tips["master"] != "" {
		return "master"
	}
	return "main"
}

// rulesOf lets a broken policy protect its own branch. The gate reports the
// fault, or passes the change that mends it.
func (j *job) rulesOf(branch string) (*gate.Rules, error) {
	if j.tips[branch] == "" {
		return nil, nil
	}
	tip, err := j.tip(branch)
	if err != nil {
		return nil, err
	}
	rules, err := j.gate.RulesAt(tip)
	if _, broken := errors.AsType[*gate.ConfigError](err); broken {
		mended := *rules
		mended.Protected = append(slices.Clip(rules.Protected), gate.Branch(branch))
		return &mended, nil
	}
	return rules, err
}

func (j *job) branches(keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(j.tips)), func(name string) bool { return j.tips[name] == "" || !keep(name) })
}

// holder returns a protected branch that has the event's commit already, if any.
func (j *job) holder(protects func(string) bool) (string, error) {
	if j.Tip == "" {
		return "", nil
	}
	for _, name := range j.branches(protects) {
		if held, err := j.repo.IsAncestor(j.Tip, j.tips[name]); held || err != nil {
			return name, err
		}
	}
	return "", nil
}
