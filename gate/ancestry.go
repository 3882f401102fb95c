package gate

import (
	"slices"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/verify"
	"rein/internal/git"
)

// An Ancestry answers for any of the commits that a tip holds. It gives each the
// state that Log does, without judging the history that lies well before them.
type Ancestry struct {
	gate *Gate
	tip  ID
	// floor is where the judging stops: the last commit before the policy or, if
	// isCutOff, the end of a shallow clone. It is empty where the policy came first.
	floor    ID
	isCutOff bool

	commits  []git.Commit // those above the floor, parents first
	position map[ID]int
	unlanded func(ID) bool
	judged   map[ID]verify.Finding
}

// CommitFacts are how a commit stands, and whose work it is.
type CommitFacts struct {
	Finding
	// Landed is set where a protected branch has the commit.
	Landed       bool `json:"landed"`
	BeforePolicy bool `json:"before_policy,omitempty"`
	// CutOff is set at the end of a shallow clone. Such a commit stands for all that is missing, and has no state.
	CutOff bool         `json:"cut_off,omitempty"`
	Work   []Authorship `json:"work,omitempty"`
}

// TooShallow says how to fetch the history that a commit which is cut off stands for.
func TooShallow() *Problem { return history.TooShallow() }

// AncestryOf finds the part of a tip's history that a policy governs.
func (g *Gate) AncestryOf(tip ID) (*Ancestry, error) {
	onto, err := g.logDestination(tip)
	if err != nil {
		return nil, err
	}
	adoptedBy := tip
	if governed, err := g.isGoverned(onto, tip); err != nil {
		return nil, err
	} else if governed {
		adoptedBy = onto.Tip
	}
	a := &Ancestry{gate: g, tip: tip, position: map[ID]int{}}
	exempt, err := a.findFloor(onto.Branch, adoptedBy)
	if err != nil {
		return nil, err
	}
	a.commits, err = g.added(tip, exempt)
	if err != nil {
		return nil, err
	}
	for i, c := range a.commits {
		a.position[c.ID] = i
	}
	var unlanded []git.Commit
	if tip != onto.Tip {
		unlanded, err = g.repo.Commits([]ID{tip}, []ID{onto.Tip})
	}
	a.unlanded = isAmong(unlanded)
	return a, err
}

// findFloor returns the commits whose history is not judged.
func (a *Ancestry) findFloor(onto Protected, adoptedBy ID) ([]ID, error) {
	if lender, err := a.gate.Lender(onto); lender != "" || err != nil {
		return []ID{lender}, err
	}
	adoption, err := a.gate.history.Adoption(adoptedBy, "")
	if err != nil {
		return nil, err
	}
	exempt := adoption.Before
	a.isCutOff, err = a.gate.repo.IsCutOff(adoption.Changes[0])
	if a.isCutOff {
		exempt = []ID{adoption.Changes[0].ID}
	}
	if len(exempt) > 0 {
		a.floor = exempt[0]
	}
	return exempt, err
}

// Expect says that the commits which made a file will soon be asked about. Where they
// are sure to need judging, and all of history is little work, it does that work now.
func (a *Ancestry) Expect(path string) error {
	const fewCommits = 1000
	if len(a.commits) == 0 || len(a.commits) > fewCommits {
		return nil
	}
	first, err := a.gate.history.Version(a.commits[0].Tree, path)
	if err != nil {
		return err
	}
	last, err := a.gate.history.Version(a.commits[len(a.commits)-1].Tree, path)
	if err != nil || first == last {
		return err
	}
	a.judged, err = a.findingsOf(a.commits, a.floor)
	return err
}

// Facts describes some of the commits that the tip holds, the newest first.
func (a *Ancestry) Facts(ids []ID) ([]CommitFacts, error) {
	commits, err := a.gate.repo.Describe(ids)
	if err != nil {
		return nil, err
	}
	judged, err := a.judge(slices.DeleteFunc(slices.Clone(commits), func(c git.Commit) bool { return !a.governs(c.ID) }))
	if err != nil {
		return nil, err
	}
	verdicts, findings := make([]verify.Finding, len(commits)), make([]Finding, len(commits))
	for i, c := range commits {
		f, ok := judged[c.ID]
		if !ok {
			f = verify.Finding{Commit: &c, State: Exempt}
		}
		verdicts[i], findings[i] = f, explain.FindingOf(f)
	}
	if err := a.gate.NoteReaders(findings, func(i int) Team { return teamThatJudged(verdicts[i]) }); err != nil {
		return nil, err
	}
	work, err := a.authorships(verdicts)
	if err != nil {
		return nil, err
	}
	facts := make([]CommitFacts, len(commits))
	for i, c := range commits {
		facts[i] = CommitFacts{Finding: findings[i], Landed: !a.unlanded(c.ID), Work: work[i]}
		if _, ok := judged[c.ID]; !ok && a.isCutOff {
			facts[i] = CommitFacts{Finding: Finding{ID: c.ID}, Landed: facts[i].Landed, CutOff: true}
		} else if !ok {
			facts[i].BeforePolicy = true
		}
	}
	return facts, nil
}

func teamThatJudged(f verify.Finding) Team {
	if f.Rules == nil {
		return Team{}
	}
	return f.Rules.Team
}

func (a *Ancestry) governs(id ID) bool {
	_, ok := a.position[id]
	return ok
}

func (a *Ancestry) judge(commits []git.Commit) (map[ID]verify.Finding, error) {
	if a.judged != nil || len(commits) == 0 {
		return a.judged, nil
	}
	return a.findingsOf(commits, a.below(commits))
}

func (a *Ancestry) findingsOf(commits []git.Commit, below ID) (map[ID]verify.Finding, error) {
	return a.gate.findingsOf(a.tip, func() (logged, error) { return logged{commits: commits, below: below}, nil })
}

// below returns a commit of the tip's first-parent line that comes before all of the commits.
func (a *Ancestry) below(commits []git.Commit) ID {
	if a.gate.repo.Shallow {
		return a.floor // there, nothing below it is read for context
	}
	first := len(a.commits)
	for _, c := range commits {
		first = min(first, a.position[c.ID])
	}
	id := a.tip
	for a.governs(id) && a.position[id] >= first {
		parents := a.commits[a.position[id]].Parents
		if len(parents) == 0 {
			return ""
		}
		id = parents[0]
	}
	return id
}
