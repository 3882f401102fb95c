package gate

import (
	"errors"
	"slices"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/verify"
)

// A Protected is a protected branch and its tip.
type Protected = history.Branch

// Starts judges a commit as the start of a tag or a new protected branch, given the
// branches that are protected already, the default one first.
func (g *Gate) Starts(protected []Protected, commit ID) (Verdict, error) {
	return (&starts{Gate: g, protected: protected}).judge(commit)
}

// starts judges any number of commits against the same branches.
type starts struct {
	*Gate
	protected []Protected
	pasts     map[ID]past // by a branch's tip
}

// judge asks for the approval of what no protected branch has. Being in such a branch's
// history is no approval, so the trees that the rest builds on must be covered too.
func (s *starts) judge(commit ID) (Verdict, error) {
	l := history.Landing{Stage: AtMerge, Kind: verify.Created}
	var tips []ID
	for _, b := range s.protected {
		tips = append(tips, b.Tip)
	}
	if len(tips) > 0 {
		l.Source, l.Target = tips[0], tips[0]
		l.Onto = history.Destination{Branch: s.protected[0], IsDefault: true}
	} else if usual, err := s.history.Default(commit); history.UnlessBroken(err) != nil {
		return Verdict{}, err
	} else {
		l.Onto.Name, l.Onto.IsDefault = usual.Name, true // it has yet to take the policy there
	}
	v, err := s.propose(l, commit, tips...)
	if err != nil || !v.Reviewed() || v.Needs == "" {
		return v, err
	}
	bases := []ID{commit}
	if commits, err := s.added(commit, tips); err != nil {
		return v, err
	} else if len(commits) > 0 {
		bases = verify.Bases(commits)
	}
	for _, base := range bases {
		problems, err := s.unvouched(l, base, commit)
		if err != nil || len(problems) > 0 {
			v.Problems = append(problems, v.Problems...)
			return v, err
		}
	}
	return v, nil
}

// unvouched returns why a base's own tree is not covered, or nothing.
func (s *starts) unvouched(l history.Landing, base, commit ID) ([]Problem, error) {
	holder, err := s.history.HolderAmong(s.protected, base)
	if err != nil || holder.Tip == "" {
		return nil, err
	}
	p, err := s.pastOf(holder)
	if err != nil || p.verifier == nil {
		return nil, err
	}
	_, tree, err := s.history.Start(commit)
	if err != nil {
		return nil, err
	}
	open, err := p.verifier.Unvouched(p.result, base, tree)
	if err != nil || len(open) == 0 {
		return nil, err
	}
	// An approval of everything from the first such commit on mends it.
	whole, err := s.propose(l, commit, open[0].Parents...)
	if err != nil || whole.Reviewed() {
		return nil, err
	}
	if slices.ContainsFunc(open, func(f verify.Finding) bool { return f.Inside }) {
		problem := whole.Problems[0]
		problem.Code, problem.Summary = ReviewMissing, "this commit is inside a range that was approved only as a whole, so no approval saw its tree"
		problem.Details, problem.Commits = nil, nil
		var commits []*verify.Commit
		for _, f := range open {
			commits = append(commits, f.Commit)
		}
		explain.NameCommits(&problem, "not approved by itself", commits)
		return []Problem{problem}, nil
	}
	return s.explainPast(p, func(f verify.Finding) bool {
		return slices.ContainsFunc(open, func(other verify.Finding) bool { return other.ID == f.ID })
	})
}

func (s *starts) pastOf(b Protected) (past, error) {
	if p, ok := s.pasts[b.Tip]; ok {
		return p, nil
	}
	p, err := s.judgePast(history.Landing{Stage: AtMerge, Onto: history.Destination{Branch: b}}, b.Tip)
	if errors.Is(err, ErrNoPolicy) {
		err = nil // all of it is older than the policy
	}
	if s.pasts == nil {
		s.pasts = map[ID]past{}
	}
	s.pasts[b.Tip] = p
	return p, err
}
