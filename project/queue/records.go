package queue

import (
	"bytes"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// leadFiles is the number of a branch's files by which the records of its earlier versions are looked for.
const leadFiles = 8

// agentTrailer names the coding agent that made a commit.
const agentTrailer = "Rein-Agent"

// readRecords gives each branch the review records that are about it, as it is or as it was.
func (s *survey) readRecords(branches []*branch) error {
	own, err := s.readCommits(branches)
	if err != nil {
		return err
	}
	inBranches := map[gate.ID]bool{}
	for _, tree := range slices.Concat(own...) {
		inBranches[tree] = true
	}
	near := make([][]gate.ID, len(branches))
	for i, b := range branches {
		if near[i], err = s.treesNear(b, inBranches); err != nil {
			return err
		}
	}
	store := s.Gate.Reviews()
	if _, err := store.Peek(slices.Concat(slices.Concat(own...), slices.Concat(near...))...); err != nil {
		return err
	}
	for i, b := range branches {
		found, err := store.Peek(slices.Concat(own[i], near[i])...)
		if err != nil {
			return err
		}
		b.work = &gate.Work{Branches: b.names, Start: b.base.Tree, Commits: b.commits, IsOwn: s.User.Owns}
		for n, entries := range found {
			for _, e := range entries {
				isRecord := (e.State == notes.Unchecked || e.State == notes.Valid) && e.Kind.IsEdge() && !e.Late
				if isRecord && (n < len(own[i]) || b.resembles(e)) && !s.isUsedUp(e, own[i]) {
					b.records = append(b.records, e)
				}
			}
		}
		slices.SortStableFunc(b.records, func(x, y *notes.Entry) int { return x.Time.Compare(y.Time) })
	}
	return nil
}

// readCommits notes each branch's agents. It returns the trees that each branch's commits have, or had when they were made.
func (s *survey) readCommits(branches []*branch) ([][]gate.ID, error) {
	messages := map[gate.ID][]byte{}
	var ids []gate.ID
	for _, b := range branches {
		for _, c := range b.commits {
			if _, listed := messages[c.ID]; !listed {
				messages[c.ID], ids = nil, append(ids, c.ID)
			}
		}
	}
	err := s.Repo.ReadAll(ids, func(_ int, o git.Object) error { messages[o.ID] = o.Data; return nil })
	trees := make([][]gate.ID, len(branches))
	for i, b := range branches {
		for _, c := range b.commits {
			trees[i] = append(trees[i], c.Tree)
			for _, value := range trailers(messages[c.ID], gate.TreeTrailer) {
				if tree, _ := git.ParseID(value); tree != "" {
					trees[i] = append(trees[i], tree)
				}
			}
			b.agents = append(b.agents, trailers(messages[c.ID], agentTrailer)...)
		}
		trees[i], b.agents = sortedSet(trees[i]), sortedSet(b.agents)
	}
	return trees, err
}

func trailers(message []byte, key string) (values []string) {
	for line := range bytes.Lines(message) {
		if value, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte(key+":")); ok {
			values = append(values, string(bytes.TrimSpace(value)))
		}
	}
	return values
}

func sortedSet[S ~string](items []S) []S {
	slices.Sort(items)
	return slices.Compact(items)
}

// treesNear returns the trees that may hold records about an earlier version of a branch: those, of no open
// branch, with a record that is newer than its first commit and touches one of its files.
func (s *survey) treesNear(b *branch, inBranches map[gate.ID]bool) (trees []gate.ID, err error) {
	const newest = 16
	for _, f := range b.files[:min(len(b.files), leadFiles)] {
		approvals, err := s.Gate.Reviews().Leads(f.Path)
		if err != nil {
			return nil, err
		}
		rejections, err := s.Gate.Reviews().Objections(f.Path)
		if err != nil {
			return nil, err
		}
		for _, leads := range [][]notes.Lead{approvals, rejections} {
			for _, l := range leads[:min(len(leads), newest)] {
				if int64(l.Time) >= b.commits[0].Time && !inBranches[l.Tree] {
					trees = append(trees, l.Tree)
				}
			}
		}
	}
	return sortedSet(trees), nil
}

// resembles reports whether a record on another tree is about an earlier version of the branch. A rejection
// says so itself. An approval must be of the same author's commits, and mostly of files that the branch changes too.
func (b *branch) resembles(e *notes.Entry) bool {
	if e.Work != nil {
		return b.work.Continues(e)
	}
	isAuthor := func(makers [2]string) bool {
		rules := b.target.rules
		m := rules.Named(makers[0])
		return slices.ContainsFunc(b.commits, func(c git.Commit) bool {
			return strings.EqualFold(c.Author, makers[0]) || (m != nil && rules.Uses(m, "", c.Author))
		})
	}
	shared := 0
	for _, f := range e.Files {
		mine, ok := verify.Find(b.files, f.Path)
		if ok && mine.Old == f.New {
			return false // the branch builds on that change
		}
		if ok {
			shared++
		}
	}
	return 2*shared >= len(e.Files) && slices.ContainsFunc(e.Makers, isAuthor)
}

// isUsedUp reports whether an approved change has been reverted since, other than by the branch itself.
func (s *survey) isUsedUp(e *notes.Entry, own []gate.ID) bool {
	if e.Kind == notes.Reject || len(e.Files) == 0 {
		return false
	}
	f := e.Files[0]
	before, after := notes.DigestOf(f.Old), notes.DigestOf(f.New)
	leads, _ := s.Gate.Reviews().Leads(f.Path) // treesNear has reported any fault
	for _, l := range leads {
		if int64(l.Time) < e.Time.Unix() {
			break
		}
		if l.Old == after && l.New == before && !slices.Contains(own, l.Tree) && s.isNewerThan(l.Tree, e) {
			return true
		}
	}
	return false
}

// isNewerThan is exact, where a lead's time is in whole seconds.
func (s *survey) isNewerThan(tree gate.ID, e *notes.Entry) bool {
	entries, _ := s.history.Note(tree)
	return slices.ContainsFunc(entries, func(other *notes.Entry) bool { return other.Time.After(e.Time) })
}
