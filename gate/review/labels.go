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
	// Earlier is set where the commit came before the change, and only has the same tree as one of the change's.
	Earlier bool `json:"earlier,omitempty"`
}

// Labels returns one for each listing. It looks at the commits of a change, at those since, and as far back as
// the records may reach. With the zero Change it looks at all of history.
func (d *Desk) Labels(listings []Listing, c Change) ([]Label, error) {
	if len(listings) == 0 {
		return nil, nil
	}
	commits, branches, err := d.commitsAndBranches(c, d.reach(listings, c))
	if err != nil {
		return nil, err
	}
	byID, isEarlier := map[ID]git.Commit{}, map[ID]bool{c.target: true}
	for _, commit := range slices.Backward(commits) {
		byID[commit.ID] = commit
		for _, parent := range commit.Parents {
			isEarlier[parent] = isEarlier[parent] || isEarlier[commit.ID]
		}
	}
	// The change's own commits go first, so that they win where another has the same tree.
	commits = slices.Concat(c.Committed(), commits)
	byTree := map[ID][]git.Commit{}
	for _, commit := range commits {
		byTree[commit.Tree] = append(byTree[commit.Tree], commit)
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
			commit, isRebased = d.subjectOf(l, same, byID, isEarlier), false
		}
		labels[i] = Label{branches[commit.ID], commit.ID, commit.Subject, isRebased, commit.ID != "" && isEarlier[commit.ID]}
		if l.State == notes.Valid && l.Work != nil {
			labels[i].Branch = cmp.Or(labels[i].Branch, l.Work.Branch)
		}
	}
	return labels, nil
}

// reach returns a commit whose history holds nothing that the records are about, or "".
func (d *Desk) reach(listings []Listing, c Change) ID {
	isChangesTree := func(tree ID) bool {
		return tree == c.Base || slices.ContainsFunc(c.commits, func(commit git.Commit) bool { return commit.Tree == tree })
	}
	reach := c.target
	for _, l := range listings {
		switch {
		case l.State != notes.Valid:
		case l.Late, l.Tip == "" && !isChangesTree(l.Base):
			return ""
		case d.holds(reach, l.Tip):
			reach = l.Tip
		}
	}
	return reach
}

// holds takes a commit that this clone lacks to be in no history.
func (d *Desk) holds(tip, commit ID) bool {
	holds, _ := d.history.Holds(tip, commit)
	return holds
}

// subjectOf picks the commit that a record is about, among those with its tree. A revert has the
// tree of an older commit and another base, and work that lands a second time has both the same.
func (d *Desk) subjectOf(l Listing, same []git.Commit, byID map[ID]git.Commit, isEarlier map[ID]bool) git.Commit {
	if len(same) == 1 || l.State != notes.Valid {
		return same[0]
	}
	fitting := slices.DeleteFunc(slices.Clone(same), func(c git.Commit) bool {
		isOnOtherSide := l.Tip != "" && d.holds(l.Tip, c.ID) != l.Late
		return d.treeBefore(c, max(1, l.Commits), byID) != l.Base || isOnOtherSide
	})
	if len(fitting) == 0 {
		return same[0]
	}
	// The first landing uses a record up.
	return fitting[max(0, slices.IndexFunc(fitting, func(c git.Commit) bool { return isEarlier[c.ID] }))]
}

// treeBefore returns the tree that lies some first parents before a commit, or "" if that is out of reach.
func (d *Desk) treeBefore(c git.Commit, steps int, byID map[ID]git.Commit) ID {
	for range steps - 1 {
		c = byID[cmp.Or(c.Parents...)]
	}
	if c.ID == "" {
		return ""
	}
	_, tree, _ := d.history.Start(c.Parents[:min(1, len(c.Parents))]...)
	return tree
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

// commitsAndBranches lists the commits that are not in reach's history, parents first, and names a branch for each.
func (d *Desk) commitsAndBranches(c Change, reach ID) ([]git.Commit, map[ID]string, error) {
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
	commits, err := d.repo.Commits(tips, []ID{reach})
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
	return commits, branches, err
}
