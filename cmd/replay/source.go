package main

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"rein/internal/git"
)

// A source is the stretch of a real main that is replayed.
type source struct {
	objects string                // the folder to borrow them from
	steps   []step                // oldest first
	commits map[git.ID]git.Commit // those of the pull requests

	judgesAll bool // and not only those under which main had moved
}

// A step is a commit on main's first-parent line.
type step struct {
	git.Commit
	pull *pull // nil unless it merges a pull request that can be rebuilt
}

// A pull is a pull request.
type pull struct {
	number   string
	commits  []git.Commit // parents first
	base     int          // the newest step that it builds on
	approved int          // the step that was main's tip when its last commit was made
}

func (p *pull) tip() git.Commit { return p.commits[len(p.commits)-1] }

// pullNumber finds the number by which a forge names a pull request in its merge.
var pullNumber = regexp.MustCompile(`[#!]\d+`)

// readSource takes enough of HEAD's history that main had moved under count pull requests.
func readSource(dir string, count int) (source, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return source{}, err
	}
	defer repo.Close()
	head, err := repo.Resolve("HEAD")
	if err != nil {
		return source{}, err
	}
	line, err := repo.FirstParents(head, "", -1)
	if err != nil {
		return source{}, err
	}
	slices.Reverse(line)
	all, err := readSteps(repo, line)
	if err != nil {
		return source{}, err
	}
	src := source{objects: filepath.Join(repo.CommonDir, "objects"), commits: map[git.ID]git.Commit{}}
	for _, s := range all {
		if s.pull != nil {
			for _, c := range s.pull.commits {
				src.commits[c.ID] = c
			}
		}
	}
	for start := len(all) - 1; start >= 0 && src.moved() < count; start-- {
		src.steps = placed(all[start:])
	}
	if src.moved() == 0 {
		return src, errors.New("no merge commit here brings a pull request onto a main that had moved")
	}
	return src, nil
}

func readSteps(repo *git.Repo, line []git.Commit) ([]step, error) {
	steps := make([]step, len(line))
	for i, c := range line {
		steps[i].Commit = c
		if len(c.Parents) != 2 {
			continue
		}
		message, err := repo.Message(c.ID)
		if err != nil {
			return nil, err
		}
		commits, err := repo.Commits(c.Parents[1:], c.Parents[:1])
		if err != nil {
			return nil, err
		}
		if number := pullNumber.FindString(message); number != "" && len(commits) > 0 {
			steps[i].pull = &pull{number: number, commits: commits}
		}
	}
	return steps, nil
}

// placed gives each pull request its place among the steps. It leaves out those that
// build on anything but these steps and their pull requests.
func placed(steps []step) []step {
	steps = slices.Clone(steps)
	bases := map[git.ID]int{}
	for i, s := range steps {
		bases[s.ID], steps[i].pull = i, nil
		if s.pull == nil || !findBases(s.pull.commits, bases) {
			continue
		}
		p := *s.pull
		p.base = bases[p.tip().ID]
		p.approved = p.base
		for p.approved+1 < i && steps[p.approved+1].Committed <= p.tip().Committed {
			p.approved++
		}
		steps[i].pull = &p
	}
	return steps
}

// findBases adds the newest step that each commit builds on, if all their parents have one.
func findBases(commits []git.Commit, bases map[git.ID]int) bool {
	for _, c := range commits {
		base, known := 0, len(c.Parents) > 0
		for _, parent := range c.Parents {
			at, ok := bases[parent]
			base, known = max(base, at), known && ok
		}
		if !known {
			for _, c := range commits {
				delete(bases, c.ID)
			}
			return false
		}
		bases[c.ID] = base
	}
	return true
}

// hasMoved reports whether step i merges a pull request onto more than it builds on.
func (s source) hasMoved(i int) bool { return s.steps[i].pull != nil && s.steps[i].pull.base < i-1 }

func (s source) moved() (count int) {
	for i := range s.steps {
		if s.hasMoved(i) {
			count++
		}
	}
	return count
}
