package queue

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/verify"
	"rein/internal/git"
)

// dropLanded fills in the branches' files, and drops those whose work a target has taken by a rebase or a squash.
// The files at the target's tip settle some. For the rest its history is searched, since a landing may have been reverted.
func (s *survey) dropLanded(branches []*branch, m *memory) ([]*branch, error) {
	branches = slices.DeleteFunc(slices.Clone(branches), func(b *branch) bool { return b.pull == nil && m.hasLanded(b) })
	pairs := make([][2]gate.ID, len(branches))
	for i, b := range branches {
		pairs[i] = [2]gate.ID{b.base.Tree, b.tip().Tree}
	}
	diffs, err := s.Repo.Diffs(pairs)
	if err != nil {
		return nil, err
	}
	unsettled, isAsked := map[*target][]*branch{}, map[*branch]bool{}
	for i, b := range branches {
		b.files = diffs[i]
		wasGranted, err := s.isGrantedRequest(b)
		if err != nil {
			return nil, err
		}
		untouched, differs, err := s.compareWithTarget(b)
		switch {
		case err != nil:
			return nil, err
		case !differs, wasGranted:
			m.setLanded(b)
		case untouched && b.pull != nil: // the target lacks the work, and an open pull request asks for it
			isAsked[b] = true
		case b.base.ID != b.target.ref.ID:
			unsettled[b.target] = append(unsettled[b.target], b)
		}
	}
	for t, some := range unsettled {
		if err := s.searchTarget(t, some, m); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(branches, func(b *branch) bool { return !isAsked[b] && m.hasLanded(b) }), nil
}

// isGrantedRequest reports whether the branch is a request to join whose keys the target has listed, perhaps on other lines.
func (s *survey) isGrantedRequest(b *branch) (bool, error) {
	if len(b.names) == 0 || len(b.files) != 1 || b.files[0].Path != gate.SignersFile {
		return false, nil
	}
	email, isRequest := strings.CutPrefix(b.names[0], gate.JoinPrefix)
	if !isRequest {
		return false, nil
	}
	return s.WasGranted(email, b.tip().ID, b.target.ref.ID)
}

// compareWithTarget reports whether the target still has some file as the branch found it, and whether it has
// some file other than the branch leaves it. A file that the branch adds may have moved since, so it proves nothing.
func (s *survey) compareWithTarget(b *branch) (untouched, differs bool, err error) {
	_, tree, err := s.history.Start(b.target.ref.ID)
	if err != nil || tree == b.base.Tree {
		return true, len(b.files) > 0, err
	}
	for _, f := range b.files {
		now, err := s.Repo.VersionAt(tree, f.Path)
		if err != nil || (now == f.Old && f.Old != "") {
			return true, true, err
		}
		differs = differs || now != f.New
	}
	return false, differs, nil
}

// A lookalike is a commit of the target that may be the landing of a branch.
type lookalike struct {
	*branch
	landing   git.Commit
	isRebased bool // it has the author, date and subject of the branch's last commit
	isSame    bool // it changes the same files from and to the same versions, which needs no merge to prove
}

// searchTarget has git merge each branch into its lookalikes. One that this does not change holds the branch's work.
func (s *survey) searchTarget(t *target, branches []*branch, m *memory) error {
	since := map[*branch]int64{}
	for _, b := range branches {
		known := m.of(b)
		switch searched := s.holds(t.ref.ID, known.Searched); {
		case searched && known.Found:
			m.setLanded(b)
		case searched && known.Searched == t.ref.ID:
		case searched:
			since[b] = known.SearchedAt
		default:
			since[b] = min(b.tip().Time, b.tip().Committed)
		}
	}
	if len(since) == 0 {
		return nil
	}
	found, tipTime, err := s.lookalikes(t, since)
	if err != nil {
		return err
	}
	// Work that was put on top of its own revert is asked for again.
	found = slices.DeleteFunc(found, func(l lookalike) bool {
		return l.landing.Committed <= l.base.Committed && s.holds(l.base.ID, l.landing.ID)
	})
	landed := map[*branch]bool{}
	for _, l := range found {
		landed[l.branch] = landed[l.branch] || l.isSame
	}
	found = slices.DeleteFunc(found, func(l lookalike) bool { return landed[l.branch] })
	merges := make([]git.ThreeWay, len(found))
	for i, l := range found {
		merges[i] = git.ThreeWay{Base: l.base.Tree, Ours: l.landing.Tree, Theirs: l.tip().Tree}
	}
	merged, err := s.Repo.MergeTrees(merges...)
	if err != nil {
		return err
	}
	for i, l := range found {
		// A later version of the last commit has landed, with its conflicts resolved.
		isSuperseded := l.isRebased && !merged[i].Clean && l.landing.Committed > l.tip().Committed
		if isSuperseded || (merged[i].Clean && merged[i].Tree == l.landing.Tree) {
			landed[l.branch] = true
		}
	}
	for b := range since {
		m.setSearched(b, tipTime, landed[b])
	}
	return nil
}

// holds reports whether a commit is in the history of a tip.
func (s *survey) holds(tip, commit gate.ID) bool {
	holds, err := s.history.Holds(tip, commit)
	return holds && err == nil // git fails on a commit that it has collected
}

// lookalikes finds, among the target's commits since each branch's time, those that are its last commit rebased,
// or that change the same files by the same number of bytes. It also returns when the target's tip was made.
func (s *survey) lookalikes(t *target, since map[*branch]int64) (found []lookalike, tipTime int64, err error) {
	oldest := int64(1) << 62
	byPaths, byLastCommit := map[string][]*branch{}, map[authorship][]*branch{}
	for b, when := range since {
		oldest = min(oldest, when)
		byPaths[pathsOf(b.files)] = append(byPaths[pathsOf(b.files)], b)
		byLastCommit[authorshipOf(b.tip())] = append(byLastCommit[authorshipOf(b.tip())], b)
	}
	line, diffs, err := s.changesSince(t, oldest)
	if err != nil || len(line) == 0 {
		return nil, oldest, err
	}
	growths := map[*branch]int64{}
	for i, c := range line {
		for _, b := range byLastCommit[authorshipOf(c)] {
			found = append(found, lookalike{branch: b, landing: c, isRebased: true})
		}
		for _, b := range byPaths[pathsOf(diffs[i])] {
			if c.Committed < since[b] {
				continue
			}
			if slices.Equal(diffs[i], b.files) {
				found = append(found, lookalike{branch: b, landing: c, isSame: true})
				continue
			}
			if _, known := growths[b]; !known {
				if growths[b], err = s.Repo.Growth(b.files); err != nil {
					return nil, 0, err
				}
			}
			if growth, err := s.Repo.Growth(diffs[i]); err != nil {
				return nil, 0, err
			} else if growth == growths[b] {
				found = append(found, lookalike{branch: b, landing: c})
			}
		}
	}
	return found, line[0].Committed, nil
}

// changesSince lists the target's first-parent line back to a time, newest first, and what each commit changes.
func (s *survey) changesSince(t *target, when int64) ([]git.Commit, [][]git.Change, error) {
	line, err := s.Repo.FirstParentsSince(t.ref.ID, when)
	if err != nil || len(line) == 0 {
		return nil, nil, err
	}
	oldest := line[len(line)-1]
	_, before, err := s.history.Start(oldest.Parents[:min(1, len(oldest.Parents))]...)
	if err != nil {
		return nil, nil, err
	}
	pairs := make([][2]gate.ID, len(line))
	for i, c := range slices.Backward(line) {
		pairs[i], before = [2]gate.ID{before, c.Tree}, c.Tree
	}
	diffs, err := s.Repo.Diffs(pairs)
	return line, diffs, err
}

// An authorship is what a rebase keeps of a commit.
type authorship struct {
	author, subject string
	time            int64
}

func authorshipOf(c git.Commit) authorship { return authorship{c.Author, c.Subject, c.Time} }

func pathsOf(files []git.Change) string { return strings.Join(verify.Paths(files), "\x00") }
