package review

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/gate/history"
	"rein/internal/git"
	"rein/notes"
)

// A Work is a change as it lasts through amends and rebases. It says which comments and rejections are
// about it, which its tree alone cannot. No verdict depends on it.
type Work struct {
	// Branches are the names under which it goes, without a remote's. The first is the likeliest.
	Branches []string
	// Start is the tree at which it leaves its protected branch.
	Start ID
	// Commits are its commits, parents first. One that is about to be made has only a tree.
	Commits []git.Commit
	// IsOwn reports the user's keys.
	IsOwn func(notes.Key) bool

	digests map[string]bool
}

// WorkOf returns the work that a change belongs to. For an uncommitted change that is all of its branch.
func (d *Desk) WorkOf(c Change) (*Work, error) {
	w := &Work{Start: c.Base, Commits: c.commits, IsOwn: d.history.IsOwn}
	head, err := d.repo.SymbolicRef("HEAD")
	if err != nil {
		return nil, err
	}
	if c.Pull != nil {
		w.Branches = slices.Compact([]string{cmp.Or(c.Pull.Branch, PullBranch(c.Pull.Number)), PullBranch(c.Pull.Number)})
		return w, nil
	}
	if c.Tip != "" {
		w.Branches, err = d.branchesAt(c.Tip, head)
		return w, err
	}
	if head != "" {
		w.Branches = []string{BranchName(head)}
	}
	branch, err := d.Branch()
	if len(branch.commits) > 0 {
		w.Start, w.Commits = branch.Base, slices.Concat(branch.commits, c.commits)
	}
	if errors.Is(err, history.ErrNoPolicy) {
		err = nil
	}
	return w, err
}

// branchesAt names the branches that end at a commit or, if none does, the current one if it holds the commit.
func (d *Desk) branchesAt(commit ID, head string) (names []string, err error) {
	refs, err := d.repo.Refs("refs/heads/", "refs/remotes/", PullRefs)
	if err != nil {
		return nil, err
	}
	var headTip ID
	var pulls []string
	for _, ref := range refs {
		if ref.Name == head {
			headTip = ref.ID
		}
		switch {
		case ref.ID != commit || ref.Target != "":
		case strings.HasPrefix(ref.Name, PullRefs):
			pulls = append(pulls, BranchName(ref.Name))
		case ref.Name == head:
			names = slices.Insert(names, 0, BranchName(head))
		default:
			names = append(names, BranchName(ref.Name))
		}
	}
	if len(names) > 0 || headTip == "" {
		return append(names, pulls...), nil
	}
	if holds, err := d.history.Holds(headTip, commit); err != nil || !holds {
		return pulls, err
	}
	return append([]string{BranchName(head)}, pulls...), nil
}

// BranchName gives a local branch and its twin on a remote the same name.
func BranchName(ref string) string {
	if number, ok := strings.CutPrefix(ref, PullRefs); ok {
		return "pull/" + strings.TrimSuffix(number, "/head")
	}
	if remote, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		_, name, _ := strings.Cut(remote, "/")
		return name
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

// Origin is what a record about the work says of it.
func (w *Work) Origin() *notes.Origin {
	o := &notes.Origin{Start: w.Start}
	if len(w.Branches) > 0 {
		o.Branch = w.Branches[0]
	}
	if n := len(w.Commits); n > 0 && w.Commits[n-1].ID != "" {
		o.Author = w.Commits[n-1].Author
	}
	for _, c := range w.Commits {
		if c.ID != "" {
			o.Commit = commitDigest(c)
		}
	}
	return o
}

func commitDigest(c git.Commit) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s %d %s", c.Author, c.Time, c.Subject)))
}

// Continues reports whether a record is about this work, as it is or as it was.
func (w *Work) Continues(e *notes.Entry) bool {
	if w.digests == nil {
		w.digests = map[string]bool{}
		for _, c := range w.Commits {
			w.digests[string(c.Tree)], w.digests[commitDigest(c)] = true, true
		}
	}
	if w.digests[string(e.Tree)] {
		return true
	}
	if e.Work != nil && w.digests[e.Work.Commit] {
		return true
	}
	// A name may be used again. An amend and a rebase keep the date at which this use of it began.
	hadBegun := func(c git.Commit) bool { return c.ID != "" && c.Time <= e.Time.Unix() }
	return w.SharesBranch(e) && (e.Work.Start == w.Start || slices.ContainsFunc(w.Commits, hadBegun))
}

// SharesBranch reports whether a record is about this work's branch. That may be work which has
// landed since. A colleague's branch of the same name is another branch.
func (w *Work) SharesBranch(e *notes.Entry) bool {
	if e.Work == nil || !slices.Contains(w.Branches, e.Work.Branch) {
		return false
	}
	isAuthor := func(c git.Commit) bool { return c.ID != "" && strings.EqualFold(c.Author, e.Work.Author) }
	isHere := len(w.Commits) == 0 || w.Commits[len(w.Commits)-1].ID == ""
	return slices.ContainsFunc(w.Commits, isAuthor) || (w.IsOwn(e.Key) && (isHere || e.Work.Author == ""))
}
