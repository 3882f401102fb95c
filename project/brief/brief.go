// Package brief gathers what a reviewer should know before they read a change, and
// says where to look first. It reads records and git, runs no check and asks no model.
package brief

import (
	"errors"
	"fmt"
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/project/approval"
	"rein/project/asked"
	"rein/project/comments"
)

// A Brief is the facts about one change.
type Brief struct {
	Change  gate.Change `json:"change"`
	Branch  string      `json:"branch,omitempty"` // the work's own
	Authors []string    `json:"authors"`
	Added   int         `json:"added"`
	Removed int         `json:"removed"`

	// Asked is the prompts that led to the change, where they were given in this clone.
	Asked       []asked.Prompt `json:"asked"`
	Definitions []Definition   `json:"definitions"`
	Checks      []Check        `json:"checks"`
	// Work holds the weakened tests, and the criteria that an approval would pass over.
	Work       approval.Work     `json:"work"`
	Findings   []comments.Thread `json:"findings"`
	Rejections []gate.Rejection  `json:"rejections"`
	Threads    []comments.Thread `json:"threads"` // the resolved ones too
	Approval   Approval          `json:"approval"`

	// Files and Commits come riskiest first.
	Files   []File   `json:"files"`
	Commits []Commit `json:"commits"`
	// OnlyInHistory is what the commits hold and the difference does not show.
	OnlyInHistory []gate.Transient `json:"only_in_history"`
}

// An Approval says who has approved a change, and what it still lacks.
type Approval struct {
	// Stage is a merge for what is committed, and a commit for what is not.
	Stage gate.Stage      `json:"stage"`
	By    []gate.Reviewer `json:"by"`
	// Part says how many of the commits they have approved, if that is not all.
	Part     string         `json:"part,omitempty"`
	Problems []gate.Problem `json:"problems"`
	// Owners says, for each owner rule that is not met, who is still needed.
	Owners []string `json:"owners,omitempty"`
	// Candidates are the listed people whose approval would help, where that must be a colleague's.
	Candidates []string `json:"candidates,omitempty"`
}

// Of returns the brief of a change that is not empty.
func Of(p *project.Project, c gate.Change) (Brief, error) {
	diffs := p.Repo.StartFileDiffs(c.Base, c.Tree)
	b := Brief{Change: c}
	rules, err := p.Gate.RulesFor(c)
	if err == nil {
		err = b.readRecords(p, rules)
	}
	files, diffErr := diffs()
	if err := errors.Join(err, diffErr); err != nil {
		return Brief{}, err
	}
	if err := b.rankFiles(p.Repo, rules, files); err != nil {
		return Brief{}, err
	}
	if err := b.rankCommits(p); err != nil {
		return Brief{}, err
	}
	b.fillLists()
	return b, nil
}

func (b *Brief) readRecords(p *project.Project, rules gate.Rules) error {
	c := b.Change
	work, err := p.Gate.WorkOf(c)
	if err != nil {
		return err
	}
	b.Branch = work.Origin().Branch
	for _, commit := range c.Committed() {
		if !slices.Contains(b.Authors, commit.Author) {
			b.Authors = append(b.Authors, commit.Author)
		}
	}
	b.Asked, err = asked.For(p, c)
	if err != nil {
		return err
	}
	if err := b.readVerdict(p, rules); err != nil {
		return err
	}
	if err := b.readEvidence(p, rules); err != nil {
		return err
	}
	b.Work, err = approval.WorkOf(p, c, rules)
	if err != nil {
		return err
	}
	b.Findings, err = comments.Findings(p, c)
	if err != nil {
		return err
	}
	b.Rejections, err = p.Gate.Rejections(c)
	if err != nil {
		return err
	}
	b.Threads, err = comments.On(p, c)
	if err != nil {
		return err
	}
	b.OnlyInHistory, err = p.Gate.OnlyInHistory(c)
	return err
}

func (b *Brief) readVerdict(p *project.Project, rules gate.Rules) error {
	a := &b.Approval
	a.Stage = gate.AtMerge
	if b.Change.Tip == "" {
		a.Stage = gate.AtCommit
	}
	v, err := p.Check(a.Stage, b.Change)
	if problem, ok := errors.AsType[*gate.Problem](err); ok {
		v.Problems, err = []gate.Problem{*problem}, nil
	}
	a.Problems = v.Problems
	lacksApproval := func(c gate.Finding) bool { return len(c.Reviewers) == 0 || c.State == gate.Rejected }
	approved := slices.DeleteFunc(slices.Clone(v.Commits), lacksApproval)
	isOpen := func(c gate.Finding) bool { return c.State == gate.Unreviewed && len(c.Reviewers) == 0 }
	if len(approved) > 0 && slices.ContainsFunc(v.Commits, isOpen) {
		a.Part = fmt.Sprintf("%d of %d commits", len(approved), len(v.Commits))
	}
	for _, commit := range v.Commits {
		b.Commits = append(b.Commits, Commit{Finding: commit})
		for _, r := range commit.Reviewers {
			if commit.State != gate.Rejected && !slices.Contains(a.By, r) {
				a.By = append(a.By, r)
			}
		}
	}
	if slices.ContainsFunc(v.Problems, func(p gate.Problem) bool { return p.NeedsOthers }) {
		a.Candidates = b.candidates(rules)
	}
	for _, problem := range v.Problems {
		for _, w := range problem.Wanted {
			a.Owners = append(a.Owners, w.Rule+": "+w.String())
			a.Candidates = nil // the rules say it more exactly
		}
	}
	return err
}

// candidates are the people who neither wrote all of the change nor have approved all of it.
func (b *Brief) candidates(rules gate.Rules) (names []string) {
	for _, m := range rules.Without(nil) {
		helps := func(c Commit) bool {
			hasApproved := c.State != gate.Rejected && slices.Contains(c.Reviewers, gate.Reviewer{Email: m.Name(), ByHand: true})
			return !hasApproved && rules.Place("", c.Author) != m
		}
		if m.IsPerson && slices.ContainsFunc(b.Commits, helps) {
			names = append(names, m.Name())
		}
	}
	return names
}

// fillLists has JSON say [] for what there is none of.
func (b *Brief) fillLists() {
	fill(&b.Authors)
	fill(&b.Asked)
	fill(&b.Definitions)
	fill(&b.Checks)
	fill(&b.Findings)
	fill(&b.Rejections)
	fill(&b.Threads)
	fill(&b.Files)
	fill(&b.Commits)
	fill(&b.OnlyInHistory)
	fill(&b.Approval.By)
	fill(&b.Approval.Problems)
}

func fill[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
}

// readBlobs calls each with the text of every version that is a file of at most 4 MB.
func readBlobs(repo *git.Repo, versions []git.Version, each func(i int, content string)) error {
	var ids []git.ID
	var places []int
	for i, v := range versions {
		if v.IsBlob() {
			ids, places = append(ids, v.ID()), append(places, i)
		}
	}
	return repo.ReadBlobs(ids, 4<<20, func(i int, data []byte, ok bool) error {
		if ok {
			each(places[i], text.Decode(data))
		}
		return nil
	})
}
