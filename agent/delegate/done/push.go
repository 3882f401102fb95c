package done

import (
	"slices"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/text"
)

// upstream returns where the current branch is pushed, or has no remote if that is
// not a branch of the same name.
func (m *move) upstream() target {
	branch := m.Branch()
	remote, _ := m.Repo.Config("branch." + branch + ".remote")
	if theirs, _ := m.Repo.Config("branch." + branch + ".merge"); theirs != heads+branch || remote == "." {
		remote = ""
	}
	return target{remote: remote, branch: branch}
}

// examinePush makes sure that a push would send the archive's commit and no other.
func (m *move) examinePush(o Options, r *Report) error {
	rules, err := m.Rules()
	if err != nil {
		return err
	}
	t := m.upstream()
	if rules.Protects(t.branch) {
		r.Archive.NotPushed = t.branch + " is protected"
		return nil
	}
	missing := problem(PushUpstream, t.branch+" has no upstream of the same name", "give it one", "git push --set-upstream origin "+text.Shell(t.branch)).In(m.Top)
	if t.remote == "" {
		r.block(missing)
		return nil
	}
	if err := fetchBranch(m.Project, t, o); err != nil {
		if has, unreachable := m.Repo.RemoteHas(t.remote, heads+t.branch); has || unreachable != nil {
			return err
		}
		r.block(missing)
		return nil
	}
	_, others, err := m.ahead(t)
	if len(others) > 0 {
		p := problem(PushOtherCommits, t.branch+" is "+text.Count(len(others), "commit")+" ahead of "+t.String()+", and --push sends the archive's alone", "push those first", "git push "+text.Shell(t.remote)+" "+text.Shell(t.branch))
		p.Commits = others
		r.block(p.In(m.Top))
	}
	return err
}

// ahead sorts the commits that the upstream lacks into the archive's and the rest.
func (m *move) ahead(t target) (own git.ID, others []git.ID, err error) {
	theirs, err := m.Repo.Resolve(t.ref())
	if err != nil {
		return "", nil, err
	}
	head, err := m.Repo.Resolve("HEAD")
	if err != nil {
		return "", nil, err
	}
	commits, err := m.Repo.Commits([]git.ID{head}, []git.ID{theirs})
	for _, c := range commits {
		if own == "" && m.isArchiving(c) {
			own = c.ID
		} else {
			others = append(others, c.ID)
		}
	}
	return own, others, err
}

func (m *move) isArchiving(c git.Commit) bool {
	if len(c.Parents) != 1 {
		return false
	}
	before, err := m.Repo.TreeOf(c.Parents[0])
	if err != nil {
		return false
	}
	changes, _ := m.Repo.Diff(before, c.Tree)
	return slices.ContainsFunc(changes, func(c git.Change) bool { return disk.Holds(m.to, c.Path) }) &&
		!slices.ContainsFunc(changes, func(c git.Change) bool { return !disk.Holds(m.from, c.Path) && !disk.Holds(m.to, c.Path) })
}

func (m *move) push(o Options, r *Report) error {
	t := m.upstream()
	if r.Archive.Staged {
		r.Archive.NotPushed = "the move is not committed yet"
		r.Next = append(r.Next, problem("", "", "push it", "git push "+text.Shell(t.remote)+" "+text.Shell(t.branch)).In(m.Top).Fixes...)
		return nil
	}
	if t.remote == "" {
		return nil
	}
	own, others, err := m.ahead(t)
	if own == "" || err != nil {
		return err
	}
	rejected := problem(PushRejected, "the work is closed, but its archive's commit did not reach "+t.String(), "put that right, and run", o.Again)
	if len(others) > 0 {
		rejected.Summary += ", as it is no longer alone"
		return &rejected
	}
	err = m.Repo.PushWithHooks(t.remote, string(own)+":"+heads+t.branch)
	r.Archive.Commit, r.Archive.Pushed = own, err == nil
	return stopped(err, rejected)
}
