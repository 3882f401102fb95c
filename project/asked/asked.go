// Package asked keeps what a person asked of a coding agent, and finds the prompts that led to a change.
//
// A prompt leads to the files that its session then edits, and a commit takes over the prompts of its files.
// No branch's name or commit's id comes into that, so it holds through a new branch, a rebase and a second worktree.
// The prompts stay in one private file of the repository's state folder. No verdict depends on them.
package asked

import (
	"slices"
	"time"

	"rein/gate"
	"rein/internal/git"
	"rein/project"
)

// A Prompt is one thing that a person said to an agent.
type Prompt struct {
	Time  time.Time `json:"time"`
	Agent string    `json:"agent"`
	Text  string    `json:"text"`
}

// For returns the prompts that led to a change, oldest first. Where there are none to be had, it starts no process.
func For(p *project.Project, c gate.Change) ([]Prompt, error) {
	return ForCommits(p, c, c.Commits())
}

// ForCommits is For for some of a change's commits.
func ForCommits(p *project.Project, c gate.Change, commits []git.Commit) ([]Prompt, error) {
	events, err := logOf(p.Repo.StateDir()).read(time.Now())
	if err != nil || len(events) == 0 || len(commits) == 0 {
		return nil, err
	}
	files, err := filesOf(p, c)
	if err != nil {
		return nil, err
	}
	h := replay(events)
	found, changed := set{}, lookup(files)
	for _, commit := range commits {
		if commit.ID == "" {
			found.add(h.commit(draft(p, c, files)))
		} else {
			found.add(h.promptsOf(commit, changed))
		}
	}
	// A prompt that was given again counts where it first stood.
	var prompts []Prompt
	said := map[string]bool{}
	for _, e := range found.inOrder() {
		if !said[e.Text] {
			said[e.Text], prompts = true, append(prompts, Prompt{e.Time, e.Agent, e.Text})
		}
	}
	return prompts, nil
}

func filesOf(p *project.Project, c gate.Change) (files []string, err error) {
	changes, err := p.Repo.Diff(c.Base, c.Tree)
	for _, change := range changes {
		files = append(files, change.Path)
	}
	return files, err
}

// draft describes the commit that would be made of an uncommitted change.
func draft(p *project.Project, c gate.Change, files []string) *event {
	return &event{
		Kind: committed, Time: time.Now(), Session: digest(p.User.Session()), WorkTree: digest(p.Top), Files: files,
		Commit: &commit{Branch: p.Branch(), Parent: c.Target(), Tree: c.Tree, Replaces: resetAway(p.Repo, c.Target())},
	}
}

const maxReset = 200

// resetAway returns the authorships of the commits that git reset has just taken off a branch.
func resetAway(repo *git.Repo, head git.ID) (authorships []string) {
	before, errBefore := repo.Read("ORIG_HEAD")
	now, errNow := repo.Read(string(head))
	if errBefore != nil || errNow != nil || before.ID == "" || before.ID == now.ID {
		return nil
	}
	// After any later commit, merge or rebase the dates settle it, with no walk.
	was, _ := before.Summary()
	if is, _ := now.Summary(); was.Before(is) {
		return nil
	}
	commits, _ := repo.FirstParents(before.ID, head, maxReset)
	if !slices.ContainsFunc(commits, func(c git.Commit) bool { return slices.Contains(c.Parents, head) }) {
		return nil
	}
	for _, c := range commits {
		authorships = append(authorships, authorship(c.Author, c.Time))
	}
	return authorships
}
