// Package blame says, for each line of a file, how the commit that last changed it was reviewed and whose work it is.
// Git traces the lines and the gate judges the commits, so it agrees with both git blame and rein log.
package blame

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

// A Query names the lines to trace, as a user typed them.
type Query struct {
	File     string
	Revision string   // empty for the work tree
	Ranges   []string // as for git's -L
}

// A Result is a file's lines, and the commits that they come from.
type Result struct {
	Path    string   `json:"path"`
	Lines   []Line   `json:"lines"`
	Commits []Commit `json:"commits"`
	Summary []Count  `json:"summary"`
	// Unlanded counts the committed lines that no protected branch has yet.
	Unlanded int `json:"unlanded"`
}

// A Line is one line of the file.
type Line struct {
	Number int     `json:"line"`
	Commit gate.ID `json:"commit,omitempty"` // empty where it is not committed
	// FormerPath is the file's name in that commit, if it has been renamed since.
	FormerPath string `json:"former_path,omitempty"`
	Text       string `json:"text"` // without its line ending
}

// A Commit is what rein knows of a line's commit.
type Commit struct {
	gate.CommitFacts
	Standing Standing `json:"standing"`
}

// File answers a query.
func File(p *project.Project, q Query) (Result, error) {
	path, err := p.PathFromTop(q.File)
	if err != nil {
		return Result{}, err
	}
	tip, err := tipOf(p, q.Revision)
	if err != nil {
		return Result{}, err
	}
	if tree, err := p.Repo.TreeOf(tip); err == nil {
		committed, _ := p.SpellingIn(path, tree) // git names a file that it cannot find
		path = cmp.Or(committed, path)
	}
	from := tip
	if q.Revision == "" && p.Repo.WorkTree != "" {
		from = ""
	}
	// The gate does what it can while git traces the lines.
	var tracing sync.WaitGroup
	var traced []git.BlamedLine
	var traceErr error
	tracing.Go(func() { traced, traceErr = p.Repo.Blame(from, path, q.Ranges) })
	ancestry, err := p.Gate.AncestryOf(tip)
	if err == nil {
		err = ancestry.Expect(path)
	}
	tracing.Wait()
	if traceErr != nil {
		return Result{}, explainFailure(p, q, tip, path, traceErr)
	}
	if err != nil {
		return Result{}, err
	}
	if slices.ContainsFunc(traced, func(l git.BlamedLine) bool { return strings.Contains(l.Text, "\x00") }) {
		return Result{}, gate.Usagef("%s is binary or UTF-16, so git cannot trace its lines", q.File)
	}
	facts, err := factsOf(p, ancestry, tip, commitsOf(traced))
	if err != nil {
		return Result{}, err
	}
	return newResult(path, traced, facts), nil
}

func tipOf(p *project.Project, revision string) (gate.ID, error) {
	if revision != "" {
		return p.Gate.Commit(revision)
	}
	head, err := p.Repo.Resolve("HEAD")
	if head == "" && err == nil {
		err = gate.Usagef("this branch has no commits yet")
	}
	return head, err
}

func commitsOf(lines []git.BlamedLine) []gate.ID {
	var ids []gate.ID
	for _, l := range lines {
		if l.Commit != "" {
			ids = append(ids, l.Commit)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// factsOf describes the commits. During a merge, git traces the work tree's lines into the incoming branches too.
func factsOf(p *project.Project, own *gate.Ancestry, tip gate.ID, ids []gate.ID) ([]gate.CommitFacts, error) {
	heads, err := p.Repo.MergeHeads()
	if err != nil {
		return nil, err
	}
	var all []gate.CommitFacts
	for _, head := range heads {
		added, err := p.Repo.Commits([]gate.ID{head}, []gate.ID{tip})
		if err != nil {
			return nil, err
		}
		var incoming []gate.ID
		for _, c := range added {
			if at, found := slices.BinarySearch(ids, c.ID); found {
				incoming, ids = append(incoming, c.ID), slices.Delete(ids, at, at+1)
			}
		}
		if len(incoming) == 0 {
			continue
		}
		theirs, err := p.Gate.AncestryOf(head)
		if err != nil {
			return nil, err
		}
		facts, err := theirs.Facts(incoming)
		if err != nil {
			return nil, err
		}
		all = append(all, facts...)
	}
	facts, err := own.Facts(ids)
	return append(all, facts...), err
}

func newResult(path string, traced []git.BlamedLine, facts []gate.CommitFacts) Result {
	r := Result{Path: path, Lines: make([]Line, len(traced)), Commits: make([]Commit, len(facts))}
	for i, l := range traced {
		r.Lines[i] = Line{Number: l.Number, Commit: l.Commit, Text: strings.TrimSuffix(l.Text, "\r")}
		if l.Number == 1 {
			r.Lines[i].Text = string(text.WithoutBOM([]byte(r.Lines[i].Text)))
		}
		if l.Path != path {
			r.Lines[i].FormerPath = l.Path
		}
	}
	for i, f := range facts {
		r.Commits[i] = Commit{f, standingOf(f)}
	}
	r.count()
	return r
}

// explainFailure names the user's mistake, where one made git fail.
func explainFailure(p *project.Project, q Query, tip gate.ID, path string, failure error) error {
	if bad, ok := errors.AsType[git.LineRangeError](failure); ok {
		return gate.Usagef("%s", bad)
	}
	committed, err := p.Repo.Stat(string(tip) + ":" + path)
	if err != nil {
		return failure
	}
	isInWorkTree := q.Revision == "" && p.Repo.WorkTree != ""
	info, err := os.Lstat(filepath.Join(p.Repo.WorkTree, path))
	isOnDisk := isInWorkTree && err == nil
	switch {
	case committed.Type == "tree", isOnDisk && info.IsDir():
		return gate.Usagef("%s is a folder; name a file", q.File)
	case committed.Type == "blob" && isInWorkTree && !isOnDisk:
		return gate.Usagef("%s has been deleted; see its last version with: rein blame HEAD -- %s", q.File, text.Shell(q.File))
	case committed.Type == "blob":
		return failure
	case isOnDisk:
		return gate.Usagef("%s is not tracked, so none of its lines has been committed", q.File)
	case isInWorkTree:
		return gate.Usagef("there is no file %s", q.File)
	default:
		return gate.Usagef("%s has no file %s", tip.Short(), q.File)
	}
}
