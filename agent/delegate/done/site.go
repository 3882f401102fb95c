package done

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

const heads = "refs/heads/"

// A site is one look at a part's repository.
type site struct {
	*project.Project
	part     *Part
	rules    gate.Rules
	target   target
	branch   git.ID // empty if there is none
	trees    []git.Worktree
	home     string // the main checkout
	started  git.ID // what the work was built on
	facts    Facts
	problems []gate.Problem
}

// A target is the branch that work lands on.
type target struct {
	remote, branch string
	tip            git.ID
}

func (t target) String() string { return strings.TrimPrefix(t.remote+"/"+t.branch, "/") }

func (t target) ref() string {
	if t.remote == "" {
		return heads + t.branch
	}
	return "refs/remotes/" + t.String()
}

// block adds a problem whose fixes are for the part's checkout.
func (s *site) block(p gate.Problem) { s.problems = append(s.problems, p.In(s.Top)) }

// inspect gathers a part's facts. Close the site when done.
func (w *Work) inspect(part *Part, o Options, fetch bool) (_ *site, err error) {
	p, err := open(part.Top)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	s := &site{Project: p, part: part, facts: Facts{Top: part.Top, Branch: part.Branch, Finished: true}}
	if err := s.findTarget(fetch, o); err != nil {
		return nil, err
	}
	if found, err := s.findTip(); !found || err != nil {
		return s, err
	}
	s.requireAtRest(s.Place)
	if err := s.examineWorktrees(w, o); err != nil {
		return nil, err
	}
	s.facts.Cleaned = s.branch == "" && len(s.trees) == 0
	if err := s.proveIntegrated(); err != nil {
		return nil, err
	}
	return s, s.proveValidated(w.Archive)
}

func (s *site) findTarget(fetch bool, o Options) (err error) {
	if s.rules, err = s.Rules(); err != nil {
		return err
	}
	name := s.part.Target
	if name == "" && s.part.From != "" && s.rules.Protects(s.part.From) {
		name = s.part.From
	}
	if name == "" {
		if name, err = s.Gate.OtherTarget(s.part.Branch); err != nil {
			return err
		}
	}
	if name == "" {
		if name, _, err = s.Gate.Upstream(); err != nil {
			return err
		}
	}
	if name == "" {
		return Error("no protected branch of " + s.Top + " has a policy, so there is nothing for the work to land on")
	}
	remotes, err := s.Repo.Remotes()
	if err != nil {
		return err
	}
	t := target{branch: name}
	if remote, branch, ok := strings.Cut(name, "/"); ok && slices.Contains(remotes, remote) {
		t = target{remote: remote, branch: branch}
	} else if len(remotes) > 0 {
		tracked, _ := s.Repo.Config("branch." + name + ".remote")
		choices := []string{"origin", tracked, remotes[0]}
		t.remote = choices[slices.IndexFunc(choices, func(r string) bool { return slices.Contains(remotes, r) })]
	}
	if !s.Repo.IsRefName(t.ref()) {
		return Error("the target " + name + " is not a branch's name")
	}
	if fetch && t.remote != "" {
		if err := fetchBranch(s.Project, t, o); err != nil {
			return err
		}
		if !o.DryRun {
			if err := s.Gate.Fetch(s.rules.Policy); err != nil {
				return err
			}
		}
	}
	if t.tip, err = s.Repo.Resolve(t.ref()); t.tip == "" {
		return cmp.Or(err, error(Error(s.Top+" has no branch "+t.String())))
	}
	s.target, s.facts.Target = t, t.String()
	return nil
}

func fetchBranch(p *project.Project, t target, o Options) error {
	err := p.Repo.Fetch(t.remote, "+"+heads+t.branch+":"+t.ref())
	return stopped(err, problem(gate.RemoteUnreachable, t.String()+" could not be fetched in "+p.Top, "try again", o.Again))
}

// stopped turns git's failure into the problem, with what git said.
func stopped(err error, p gate.Problem) error {
	failed, ok := errors.AsType[*git.Error](err)
	if !ok {
		return err
	}
	for line := range strings.Lines(failed.Stderr) {
		if line = strings.TrimSpace(line); line != "" {
			p.Details = append(p.Details, gate.Detail{Label: "git said", Text: line})
		}
	}
	return &p
}

// findTip finds the work's last commit, and reports whether there is one to judge.
func (s *site) findTip() (found bool, err error) {
	name := s.part.Branch
	if name == "" {
		s.facts.Commit, err = s.Repo.Resolve(cmp.Or(string(s.part.Tip), "HEAD"))
		return true, err
	}
	theirs, err := s.Gate.RulesAt(s.target.tip)
	if err != nil {
		return false, err
	}
	if name == s.target.branch || s.rules.Protects(name) || theirs != nil && theirs.Protects(name) {
		s.block(problem(BranchProtected, name+" is protected or the target, so it is never removed; name the work's plan or its own branch", "list the branches", "git branch"))
		return false, nil
	}
	if name, err = branchAmong(s.Repo, name); err != nil {
		return false, err
	}
	if name != "" {
		if s.branch, err = s.Repo.Resolve(heads + name); err != nil {
			return false, err
		}
	}
	if s.facts.Commit, err = s.Repo.Resolve(string(cmp.Or(s.branch, s.part.Tip))); s.facts.Commit == "" {
		s.block(problem(BranchMissing, "there is no branch "+s.part.Branch+" in "+s.Top, "list the branches", "git branch"))
	}
	return s.facts.Commit != "", err
}

func (s *site) requireAtRest(place project.Place) {
	if p := underway(place); p != nil {
		s.facts.Finished, s.problems = false, append(s.problems, *p)
	}
}

func underway(place project.Place) *gate.Problem {
	command := git.Underway(place.GitDir)
	if command == "" {
		return nil
	}
	p := problem(GitUnderway, "git "+command+" is under way in "+place.Top, "finish it", "git "+command+" --continue")
	if command == "bisect" {
		p.Fixes[0].Command = "git bisect reset"
	}
	return new(p.In(place.Top))
}

func (s *site) proveIntegrated() error {
	s.facts.Integrated = true
	judged := map[git.ID]bool{"": true}
	require := func(commit git.ID, what, rev string) error {
		if judged[commit] {
			return nil
		}
		judged[commit] = true
		if landed, err := s.Repo.Absorbs(s.target.tip, commit); landed || err != nil {
			return err
		}
		p := problem(NotIntegrated, what+" has work that "+s.target.String()+" lacks", "see it", "git diff "+text.Shell(s.target.String()+"..."+rev))
		land := gate.Fix{Label: "on " + s.target.branch + ", land it", Command: "git merge " + text.Shell(rev)}
		if local, _ := s.Repo.Resolve(heads + s.target.branch); s.target.remote != "" && local != "" {
			push := gate.Fix{Label: "send it", Command: "git push " + text.Shell(s.target.remote) + " " + text.Shell(s.target.branch)}
			if merged, _ := s.Repo.Absorbs(local, commit); !merged {
				p.Fixes = append(p.Fixes, land)
			}
			land = push
		}
		p.Fixes, p.Commits, s.facts.Integrated = append(p.Fixes, land), []git.ID{commit}, false
		s.block(p)
		return nil
	}
	what, rev := s.Top, s.facts.Commit.Short()
	if s.branch != "" {
		what, rev = s.part.Branch, s.part.Branch
	}
	err := require(s.facts.Commit, what, rev)
	for _, tree := range s.trees {
		err = cmp.Or(err, require(tree.Head, tree.Dir, tree.Head.Short()))
	}
	return err
}
