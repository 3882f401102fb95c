package brief

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/suite"
	"rein/internal/git"
	"rein/project"
)

// A Commit is one commit of the change, with the reasons of its files that it gave.
type Commit struct {
	gate.Finding
	Files   int      `json:"files"`
	Reasons []Reason `json:"reasons,omitempty"`
}

// A touch is what one commit did to a file.
type touch struct {
	commit *Commit
	git.Change
}

// rankCommits finishes the files too, since a commit's tests count for all of its code.
func (b *Brief) rankCommits(p *project.Project) error {
	touches, withTests, err := b.readCommits(p.Repo)
	if err != nil {
		return err
	}
	b.noteUntested(withTests)
	b.sortFiles()
	if err := b.blame(p.Repo, touches); err != nil {
		return err
	}
	for _, c := range b.Commits {
		slices.SortStableFunc(c.Reasons, compareKinds)
	}
	slices.SortStableFunc(b.Commits, func(x, y Commit) int { return cmp.Or(compareRisk(x.Reasons, y.Reasons), y.Files-x.Files) })
	return nil
}

// readCommits returns each file's touches, oldest first, and the files that were committed together with a test.
// A merge touches nothing.
func (b *Brief) readCommits(repo *git.Repo) (touches map[string][]touch, withTests map[string]bool, err error) {
	judged, trees := map[gate.ID]gate.Finding{}, map[gate.ID]gate.ID{}
	for _, c := range b.Commits {
		judged[c.ID] = c.Finding
	}
	commits := b.Change.Committed()
	b.Commits = make([]Commit, len(commits))
	pairs := make([][2]gate.ID, len(commits))
	for i, c := range commits {
		trees[c.ID], b.Commits[i].Finding = c.Tree, judged[c.ID]
		b.Commits[i].ID, b.Commits[i].Subject, b.Commits[i].Author = c.ID, c.Subject, c.Author
		switch len(c.Parents) {
		case 0:
			pairs[i] = [2]gate.ID{repo.EmptyTree, c.Tree}
		case 1:
			if trees[c.Parents[0]] == "" {
				if trees[c.Parents[0]], err = repo.TreeOf(c.Parents[0]); err != nil {
					return nil, nil, err
				}
			}
			pairs[i] = [2]gate.ID{trees[c.Parents[0]], c.Tree}
		}
	}
	diffs, err := repo.Diffs(pairs)
	touches, withTests = map[string][]touch{}, map[string]bool{}
	for i, changes := range diffs {
		b.Commits[i].Files = len(changes)
		hasTest := slices.ContainsFunc(changes, func(c git.Change) bool { return c.New != "" && suite.RoleOf(c.Path) == suite.Test })
		for _, c := range changes {
			touches[c.Path] = append(touches[c.Path], touch{&b.Commits[i], c})
			withTests[c.Path] = withTests[c.Path] || hasTest
		}
	}
	return touches, withTests, err
}

// blame gives each reason to the commit that added or removed its text or, where it has none, to each that touches its file.
func (b *Brief) blame(repo *git.Repo, touches map[string][]touch) error {
	for _, f := range b.Files {
		for _, r := range f.Reasons {
			culprits, err := r.culprits(repo, touches[f.Path])
			if err != nil {
				return err
			}
			for _, t := range culprits {
				t.commit.Reasons = append(t.commit.Reasons, r)
			}
		}
	}
	return nil
}

func (r Reason) culprits(repo *git.Repo, touches []touch) ([]touch, error) {
	touches = slices.DeleteFunc(slices.Clone(touches), func(t touch) bool { return r.commit != "" && t.commit.ID != r.commit })
	switch {
	case len(touches) < 2:
		return touches, nil
	case r.Kind == DeletedTest || r.Kind == Finding || r.Kind == OpenComment:
		return touches[len(touches)-1:], nil
	case r.Kind == Unreadable:
		hasOtherForm := func(t touch) bool { return t.Old.Mode() != t.New.Mode() }
		at := max(0, slices.IndexFunc(touches, hasOtherForm))
		return touches[at : at+1], nil
	case r.adds+r.removes == "":
		return touches, nil
	}
	for i := len(touches) - 1; i > 0; i-- {
		t := touches[i]
		var counts [2]int
		count := func(side int, content string) { counts[side] = strings.Count(content, r.adds+r.removes) }
		if err := readBlobs(repo, []git.Version{t.Old, t.New}, count); err != nil {
			return nil, err
		}
		if gain := counts[1] - counts[0]; (gain > 0 && r.adds != "") || (gain < 0 && r.removes != "") {
			return touches[i : i+1], nil
		}
	}
	return touches[:1], nil
}
