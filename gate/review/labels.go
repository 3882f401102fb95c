package review

import (
	"cmp"
	"slices"

	"rein/gate/history"
	"rein/internal/git"
	"rein/notes"
)

// A Label says in a person's terms what a record is about. What this clone cannot tell is empty.
type Label struct {
	// Branch is the default branch if that has the commit, and otherwise the nearest one that has.
	Branch  string `json:"on_branch,omitempty"`
	Commit  ID     `json:"commit,omitempty"` // the last of those that the record is about
	Subject string `json:"subject,omitempty"`
	// Rebased is set where the commit had the record's tree before it was rebased or squashed.
	Rebased bool `json:"rebased,omitempty"`
}

// Labels returns one for each listing. It looks at the commits of a change and at those since, or with
// the zero Change at all of history.
func (d *Desk) Labels(listings []Listing, c Change) ([]Label, error) {
	if len(listings) == 0 {
		return nil, nil
	}
	commits, branches, err := d.commitsAndBranches(c)
	if err != nil {
		return nil, err
	}
	trees, byTree := map[ID]ID{}, map[ID][]git.Commit{}
	for _, commit := range commits {
		trees[commit.ID], byTree[commit.Tree] = commit.Tree, append(byTree[commit.Tree], commit)
	}
	rebased := map[ID]git.Commit{}
	if slices.ContainsFunc(listings, func(l Listing) bool { return byTree[l.On] == nil }) {
		if rebased, err = d.byEarlierTree(commits); err != nil {
			return nil, err
		}
	}
	labels := make([]Label, len(listings))
	for i, l := range listings {
		commit, isRebased := rebased[l.On]
		if same := byTree[l.On]; len(same) > 0 {
			// A revert has the tree of an older commit, and another base.
			onBase := slices.IndexFunc(same, func(c git.Commit) bool { return len(c.Parents) > 0 && trees[c.Parents[0]] == l.Base })
			commit, isRebased = same[max(0, onBase)], false
		}
		labels[i] = Label{branches[commit.ID], commit.ID, commit.Subject, isRebased}
		if l.State == notes.Valid && l.Work != nil {
			labels[i].Branch = cmp.Or(labels[i].Branch, l.Work.Branch)
		}
	}
	return labels, nil
}

func (d *Desk) byEarlierTree(commits []git.Commit) (map[ID]git.Commit, error) {
	earlier, err := d.history.TreesAsCommitted(commits)
	byTree := map[ID]git.Commit{}
	for i, trees := range earlier {
		for _, tree := range trees {
			byTree[tree] = commits[i]
		}
	}
	return byTree, err
}

// commitsAndBranches lists the commits that the change's target lacks, parents first, and names a branch for each.
func (d *Desk) commitsAndBranches(c Change) ([]git.Commit, map[ID]string, error) {
	refs, err := d.repo.Refs(history.Heads, history.Remotes)
	if err != nil {
		return nil, nil, err
	}
	home, err := d.history.LocalHome()
	if err != nil {
		return nil, nil, err
	}
	head, err := d.repo.Resolve("HEAD")
	if err != nil {
		return nil, nil, err
	}
	tips, branches := []ID{head, c.Tip}, map[ID]string{}
	for _, ref := range refs {
		if ref.Target == "" {
			tips, branches[ref.ID] = append(tips, ref.ID), cmp.Or(branches[ref.ID], BranchName(ref.Name))
		}
	}
	if tips = slices.DeleteFunc(tips, func(id ID) bool { return id == "" }); len(tips) == 0 {
		return nil, nil, nil
	}
	commits, err := d.repo.Commits(tips, []ID{c.target})
	landed := map[ID]bool{home.Tip: true}
	for _, commit := range slices.Backward(commits) {
		if landed[commit.ID] {
			branches[commit.ID] = home.Name
		}
		for _, parent := range commit.Parents {
			landed[parent] = landed[parent] || landed[commit.ID]
			branches[parent] = cmp.Or(branches[parent], branches[commit.ID])
		}
	}
	// The change's own commits go first, so that they win where another has the same tree.
	return slices.Concat(c.Committed(), commits), branches, err
}
