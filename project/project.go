package project

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rein/gate"
	"rein/internal/generated"
	"rein/internal/git"
	"rein/notes"
	"rein/project/identity"
	"rein/trail"
	"rein/trail/dod"
)

// A Project is an open repository and the user who works in it.
type Project struct {
	Place
	Repo *git.Repo
	Gate *gate.Gate
	User *identity.User
}

// Of returns the project of an open repository.
func Of(repo *git.Repo) *Project {
	p := &Project{Place{repo.WorkTree, repo.GitDir, IsPrivate(repo)}, repo, gate.New(repo), identity.Of(repo)}
	p.Gate.IsLocal = p.User.Owns
	return p
}

// IsPrivate reports whether a repository is a folder's private store.
func IsPrivate(repo *git.Repo) bool { return repo.GitDir == filepath.Join(repo.WorkTree, StoreDir) }

// Here opens the repository that git finds from the current folder, or else a
// private store.
func Here() (*Project, error) {
	repo, err := git.Open(".")
	if err == nil {
		return Of(repo), nil
	}
	if dir, _ := os.Getwd(); errors.Is(err, git.ErrNoRepository) {
		if place, ok := Find(dir); ok && place.Private {
			return place.Open()
		}
	}
	return nil, err
}

// Close releases the repository.
func (p *Project) Close() {
	p.tidy()
	p.Repo.Close()
}

// Rules returns the rules in force or, until any are committed, the work tree's.
func (p *Project) Rules() (gate.Rules, error) {
	rules, err := p.Gate.Current()
	if rules == nil && err == nil || p.Private {
		rules, err = p.DraftRules()
	}
	if rules == nil && err == nil {
		err = gate.ErrNoPolicy
	}
	if err != nil {
		return gate.Rules{}, err
	}
	return *rules, nil
}

// IsListed reports whether the user is a person or a bot in the rules or, as after joining, in those of the protected branch.
func (p *Project) IsListed(rules gate.Rules) bool {
	if p.User.Member(rules.Team) != nil || p.User.Bot(rules) != nil {
		return true
	}
	_, tip, _ := p.Gate.Upstream() // without one, the rules alone decide
	theirs, _ := p.Gate.RulesAt(tip)
	return theirs != nil && p.User.Member(theirs.Team) != nil
}

// DraftRules reads the work tree's policy and keys, and returns nil if it has none.
func (p *Project) DraftRules() (*gate.Rules, error) {
	if p.Top == "" {
		return nil, nil
	}
	policy, err := p.ReadFile(gate.PolicyFile)
	if policy == nil || err != nil {
		return nil, err
	}
	signers, err := p.ReadFile(gate.SignersFile)
	if err != nil {
		return nil, err
	}
	rules, err := gate.ParseRules(policy, signers)
	if err != nil {
		return rules, err
	}
	for _, location := range rules.OwnersFiles() {
		if data, err := os.ReadFile(filepath.Join(p.Top, location)); err == nil {
			return rules.WithOwners(location, data)
		}
	}
	return rules, nil
}

// Signer returns the key and email for automatic records.
func (p *Project) Signer() (notes.Signer, string, error) {
	signer, err := p.User.Automatic()
	email, _ := p.User.Email()
	return signer, email, err
}

// Trail opens the trail. Its folder is the one that the work tree's policy names,
// which is all that a tool call's hook can know.
func (p *Project) Trail(rules gate.Rules) *trail.Trail {
	policy := rules.Policy
	if own, err := p.Policy(); own != nil && err == nil {
		policy = *own
	}
	return &trail.Trail{
		Repo: p.Repo, Store: notes.New(p.Repo, notes.Trail), Files: p.TrailFiles(policy), Tasks: p.Tasks(policy), Signer: p.Signer,
		Place: p.placeTrail,
		Trusts: func(key notes.Key) bool {
			return rules.Member(key, notes.Auto) != nil || p.User.Owns(key)
		},
	}
}

// Task returns the branch's definition of done, or nil, after noting whether
// work on it has begun and what it promises.
func (p *Project) Task(rules gate.Rules, tasks dod.Folder) (*dod.Task, error) {
	task, err := tasks.Active()
	if !task.Counts() || err != nil {
		return task, err
	}
	if !task.Begun {
		if begun, err := p.workedSince(rules.Policy, task.Started); err != nil {
			return nil, err
		} else if begun {
			return task, tasks.Begin(task)
		}
	}
	return task, tasks.Observe(task, false)
}

// ChangedSince lists the uncommitted source that was written after a time, or has been deleted.
func (p *Project) ChangedSince(policy gate.Policy, when time.Time) (files []string, err error) {
	changed, err := p.Changed(p.Repo.StartStatus())
	// A file's time comes from a coarser clock, which may lag by a tick.
	when = when.Add(-10 * time.Millisecond)
	for file, stamp := range changed {
		if policy.IsSource(file) && (stamp == 0 || stamp >= when.UnixNano()) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files, err
}

// workedSince reports whether source was changed or committed after a time.
func (p *Project) workedSince(policy gate.Policy, when time.Time) (bool, error) {
	if files, err := p.ChangedSince(policy, when); err != nil || len(files) > 0 {
		return err == nil, err
	}
	head, err := p.Repo.Resolve("HEAD")
	if err != nil || head == "" {
		return false, err
	}
	last, err := p.Repo.FirstParents(head, "", 1)
	return err == nil && last[0].Time > when.Unix(), err
}

// Changes maps each uncommitted file to the time of its last write, in Unix
// nanoseconds. That is 0 for a deleted one.
type Changes map[string]int64

// Changed lists the files that differ from HEAD, untracked ones included.
func (p *Project) Changed(asked func() (git.Status, error)) (Changes, error) {
	status, err := asked()
	if err != nil {
		return nil, err
	}
	paths := slices.Clone(status.Unmerged)
	if len(status.Untracked) > 0 {
		untracked, err := p.Repo.Untracked(generated.Excludes(), status.Untracked...)
		if paths = append(paths, untracked...); err != nil {
			return nil, err
		}
	}
	for _, c := range slices.Concat(status.Staged, status.Unstaged) {
		paths = append(paths, c.Path)
	}
	changes := make(Changes, len(paths))
	for _, file := range paths {
		changes[file] = 0
		if info, err := os.Lstat(filepath.Join(p.Top, file)); err == nil {
			changes[file] = info.ModTime().UnixNano()
		}
	}
	return changes, nil
}
