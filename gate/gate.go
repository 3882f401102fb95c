package gate

import (
	"errors"
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/internal/git"
	"rein/notes"
)

// ErrNoPolicy means that rein is not set up for the change in question.
var ErrNoPolicy = errors.New("there is no " + PolicyFile + " here; set rein up with: rein init")

// A Gate judges changes in one repository. It is not safe for concurrent use.
type Gate struct {
	// IsLocal reports whether a key is the user's own, whose records count at the
	// commit stage even if it is not listed. It may be nil.
	IsLocal func(notes.Key) bool

	repo     *git.Repo
	reviews  *notes.Store
	evidence *notes.Store
	owned    bool
	walking  *listing
	rules    map[[2]ID]loaded // by the two files' ids
	rulesAt  map[ID]loaded    // by the id of a commit or tree that holds them
}

type loaded struct {
	rules *Rules
	err   error
}

// Open opens the repository that holds dir. Close the gate when done.
func Open(dir string) (*Gate, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	g := New(repo)
	g.owned = true
	return g, nil
}

// New makes a gate for a repository that the caller keeps open.
func New(repo *git.Repo) *Gate {
	return &Gate{repo: repo, reviews: notes.New(repo, notes.Reviews), evidence: notes.New(repo, notes.Evidence),
		rules: map[[2]ID]loaded{}, rulesAt: map[ID]loaded{}}
}

// Close releases what Open started.
func (g *Gate) Close() {
	if g.owned {
		g.repo.Close()
	}
}

// Reviews is the store that the gate reads approvals from.
func (g *Gate) Reviews() *notes.Store { return g.reviews }

// Runs is the store that the gate reads evidence from.
func (g *Gate) Runs() *notes.Store { return g.evidence }

func (g *Gate) isLocal(key notes.Key) bool {
	return g.IsLocal != nil && g.IsLocal(key)
}

// RulesAt returns the rules in a commit or tree, or nil if it has no policy.
// With a *ConfigError it returns the defaults in place of what is broken.
func (g *Gate) RulesAt(id ID) (*Rules, error) {
	if id == "" {
		return nil, nil
	}
	if l, ok := g.rulesAt[id]; ok {
		return l.rules, l.err
	}
	settings, err := g.repo.Read(string(id) + ":" + PolicyFile)
	if err != nil || settings.ID == "" {
		return nil, err
	}
	signers, err := g.repo.Read(string(id) + ":" + SignersFile)
	if err != nil {
		return nil, err
	}
	key := [2]ID{settings.ID, signers.ID}
	l, ok := g.rules[key]
	if !ok {
		l.rules, l.err = ParseRules(settings.Data, signers.Data)
		g.rules[key] = l
	}
	if _, fixed := git.ParseID(string(id)); fixed {
		g.rulesAt[id] = l
	}
	return l.rules, l.err
}

// ParseRules reads both files, as RulesAt does.
func ParseRules(settings, signers []byte) (*Rules, error) {
	p, err := ParsePolicy(settings)
	if err != nil {
		p = DefaultPolicy(Standard)
	}
	team, teamErr := ParseTeam(signers)
	if err == nil {
		err = teamErr
	}
	return &Rules{p, team}, err
}

// firstRules returns the rules of the first commit or tree that has any.
func (g *Gate) firstRules(ids ...ID) (*Rules, error) {
	for _, id := range ids {
		if rules, err := g.RulesAt(id); rules != nil || err != nil {
			return rules, err
		}
	}
	return nil, nil
}

// Current returns the rules for the next commit: HEAD's, or else the protected
// branch's. It returns nil where there are none.
func (g *Gate) Current() (*Rules, error) {
	head, err := g.repo.Resolve("HEAD")
	if err != nil {
		return nil, err
	}
	source, err := g.policySource(head)
	if err != nil {
		return nil, err
	}
	return g.RulesAt(source)
}

// policySource returns the commit itself if it has a policy, or else the
// protected branch's tip, or else nothing.
func (g *Gate) policySource(commit ID) (ID, error) {
	if rules, err := g.RulesAt(commit); rules != nil || err != nil {
		return commit, unlessBroken(err)
	}
	h, err := g.localHome()
	return h.tip, err
}

// unlessBroken drops a *ConfigError, for callers that meet it again when it matters.
func unlessBroken(err error) error {
	if _, broken := errors.AsType[*ConfigError](err); broken {
		return nil
	}
	return err
}

// A trial is one set of commits, the stage, and whose rules apply.
type trial struct {
	stage   Stage
	source  ID // the commit or tree that holds the rules
	target  ID
	commits []git.Commit
}

func (g *Gate) judgeFor(t trial) (*judge, error) {
	rules, err := g.RulesAt(t.source)
	if rules == nil {
		if err == nil {
			err = ErrNoPolicy
		}
		return nil, err
	}
	j := &judge{facts: newFacts(g.repo, g.reviews, t.commits), Rules: *rules, stage: t.stage, sensitive: map[string]bool{}, overrules: map[ID][]*notes.Entry{}}
	j.isLocal = g.isLocal
	if len(t.commits) == 0 {
		return j, err
	}
	// A broken policy must not land, and one that did must be mendable.
	if _, landing := g.RulesAt(j.tip().Tree); landing != nil {
		return nil, landing
	}
	if err != nil && !j.onlyMendsPolicy() {
		return nil, err
	}
	return j, j.err
}

func (j *judge) onlyMendsPolicy() bool {
	b := j.branch(j.tip(), nil)
	files := paths(j.diff(j.settle(&b), j.tip().Tree))
	return len(files) > 0 && !slices.ContainsFunc(files, func(path string) bool { return !policy.InDir(path) })
}

func (g *Gate) decide(t trial) (Verdict, error) {
	j, err := g.judgeFor(t)
	if err != nil {
		return Verdict{}, err
	}
	v, err := j.decide(t.target)
	if err != nil || len(t.commits) == 0 {
		return v, err
	}
	err = g.demandChecks(&v, j.Rules, t, j.tip().ID)
	return v, err
}

// commits lists what the tips add to the exempt commits, and makes sure that
// a shallow clone has hidden none of it.
func (g *Gate) commits(tips, exempt []ID) ([]git.Commit, error) {
	commits, err := g.repo.Commits(tips, exempt)
	if err != nil || !g.repo.Shallow {
		return commits, err
	}
	for _, c := range commits {
		cut, err := g.repo.IsCutOff(c)
		if err != nil {
			return nil, err
		}
		// A true root shows up too when it is the target's history that is cut.
		if cut || len(c.Parents) == 0 && slices.ContainsFunc(exempt, func(id ID) bool { return id != "" }) {
			return nil, tooShallow()
		}
	}
	return commits, nil
}

func tooShallow() *Problem {
	return &Problem{
		Code: CloneShallow, Summary: "this clone is too shallow to show where the change starts",
		Details: []Detail{{"in CI, check out all history", "fetch-depth: 0 (GitHub, Gitea) or GIT_DEPTH: 0 (GitLab)"}},
		Fixes:   []Fix{{"here, fetch the rest", "git fetch --unshallow"}},
	}
}

// A RevisionError is an argument that names nothing that rein can review.
type RevisionError struct{ Name, Want string }

func (e *RevisionError) Error() string { return e.Name + " does not name " + e.Want }

// Commit resolves a revision. An id that is not here is "cannot tell", since it
// may exist elsewhere; any other unknown name is a *RevisionError.
func (g *Gate) Commit(name string) (ID, error) {
	id, err := g.repo.Resolve(name)
	if err == nil && id != "" {
		id, err = g.repo.Resolve(string(id) + "^{commit}")
		if err == nil && id == "" {
			err = &RevisionError{name, "a commit"}
		}
	}
	switch {
	case id != "" || err != nil:
		return id, err
	case g.repo.Shallow:
		p := tooShallow()
		p.Summary = "this clone is too shallow: it does not hold " + name
		return "", p
	case looksLikeID(name):
		return "", &Problem{Code: CommitUnknown, Summary: "commit " + name + " is not in this clone", Fixes: []Fix{{"once its author has pushed it, fetch it", "git fetch --all"}}}
	default:
		return "", &RevisionError{name, "a commit"}
	}
}

// Tree resolves a tree, or a commit and its tree.
func (g *Gate) Tree(name string) (tree, commit ID, err error) {
	if o, err := g.repo.Stat(name); err != nil || o.Type == "tree" {
		return o.ID, "", err
	}
	if g.isEmptyTree(name) {
		return g.repo.EmptyTree, "", nil
	}
	if commit, err = g.Commit(name); err != nil {
		return "", "", err
	}
	tree, err = g.repo.TreeOf(commit)
	return tree, commit, err
}

// isEmptyTree knows the abbreviations of a tree that git need not have stored.
func (g *Gate) isEmptyTree(name string) bool {
	return looksLikeID(name) && strings.HasPrefix(string(g.repo.EmptyTree), name)
}

func looksLikeID(name string) bool {
	return len(name) >= 7 && !slices.ContainsFunc([]byte(name), func(c byte) bool { return (c < '0' || c > '9') && (c < 'a' || c > 'f') })
}
