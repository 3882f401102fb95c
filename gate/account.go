package gate

import (
	"fmt"
	"slices"
	"strings"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/verify"
)

// An Account is the verdict on a release, with what the verifier found on the way to it.
type Account struct {
	Verdict Verdict
	// Branch is the protected branch that the release was judged for.
	Branch Protected
	// Commits are all of the release's, parents first.
	Commits []Judged
}

// A Judged is one commit of an account.
type Judged struct {
	Finding
	// Rules are those that judged it, or nil where there were none. RulesFrom is a commit that holds them.
	Rules     *Rules
	RulesFrom ID
	// IsLanded is set where the branch has it. Landing is the same for the commits that came
	// in one merge, or in one range that was approved as a whole.
	IsLanded bool
	Landing  ID
	// PolicyChanges are the files of the policy that it changes.
	PolicyChanges []string
	// IsReadByPerson is set where people's approvals cover all that approvals do.
	// IsIndependent adds that the verifier made sure that they had no hand in it.
	IsReadByPerson, IsIndependent bool
}

// Team returns the people who were listed for the commit.
func (j Judged) Team() Team {
	if j.Rules == nil {
		return Team{}
	}
	return j.Rules.Team
}

// An observer is given each of the verifier's answers, while the facts behind it are at hand.
type observer func(history.Landing, *verify.Verifier, verify.Result) error

// Account returns what Released does, and how each commit stands in that very verdict.
func (g *Gate) Account(r Release) (Account, error) {
	commits, err := g.added(r.Tip, []ID{r.Target})
	if err != nil {
		return Account{}, err
	}
	a := Account{Commits: make([]Judged, len(commits))}
	byID := make(map[ID]*Judged, len(commits))
	for i, c := range commits {
		// The verifier is not asked about those that are older than the policy.
		a.Commits[i].Finding = explain.FindingOf(verify.Finding{Commit: &c, State: Exempt})
		byID[c.ID] = &a.Commits[i]
	}
	observe := func(l history.Landing, v *verify.Verifier, result verify.Result) error {
		return g.noteAnswer(byID, l.Source, v, result)
	}
	a.Verdict, err = g.released(r, observe)
	if err != nil {
		return Account{}, err
	}
	if err := g.noteLanded(&a, r); err != nil {
		return Account{}, err
	}
	return a, g.noteReadersAndTests(a.Commits)
}

// noteAnswer fills in the wanted commits from one answer. The source holds the rules at its start.
func (g *Gate) noteAnswer(wanted map[ID]*Judged, source ID, v *verify.Verifier, result verify.Result) error {
	findings := make(map[ID]verify.Finding, len(result.Findings))
	for _, f := range result.Findings {
		findings[f.ID] = f
	}
	whole, sources := v.Whole(), map[*Rules]ID{nil: ""}
	landings := landingsOf(whole, findings)
	before := source
	for i := range whole.Len() {
		step := whole.Part(i, i+1)
		rules := findings[step.Last().ID].Rules
		if _, known := sources[rules]; !known {
			from, err := g.holderOf(rules, before, source, step.Last().ID)
			if err != nil {
				return err
			}
			sources[rules] = from
		}
		for _, c := range step.Commits() {
			if j := wanted[c.ID]; j != nil {
				*j = Judged{RulesFrom: sources[rules], Landing: landings[i]}
				if err := g.noteFinding(j, v, findings[c.ID]); err != nil {
					return err
				}
			}
		}
		before = step.Last().ID
	}
	return nil
}

// landingsOf returns, for each step, the commit that ends its landing.
func landingsOf(whole verify.Span, findings map[ID]verify.Finding) []ID {
	ends := make([]ID, whole.Len())
	for i := range slices.Backward(ends) {
		ends[i] = whole.Part(i, i+1).Last().ID
		if findings[ends[i]].Inside && i+1 < len(ends) {
			ends[i] = ends[i+1]
		}
	}
	return ends
}

// holderOf returns the first of the commits that has these very rules.
func (g *Gate) holderOf(rules *Rules, commits ...ID) (ID, error) {
	for _, id := range commits {
		held, err := g.RulesAt(id)
		if err = history.UnlessBroken(err); held == rules || err != nil {
			return id, err
		}
	}
	return "", fmt.Errorf("the policy that judged %s was not found", commits[len(commits)-1].Short())
}

func (g *Gate) noteFinding(j *Judged, v *verify.Verifier, f verify.Finding) error {
	j.Finding, j.Rules = explain.FindingOf(f), f.Rules
	j.IsReadByPerson = isReadByPerson(f.Reviews)
	// A record of format 1 may not say who made the change.
	isOld := func(r verify.Review) bool { return r.Branch == "" }
	j.IsIndependent = j.IsReadByPerson && j.Team().People() > 1 && !slices.ContainsFunc(f.Reviews, isOld)

	own, err := v.Own(f.Commit)
	if err != nil {
		return err
	}
	var policy Policy
	if f.Rules != nil {
		policy = f.Rules.Policy
	}
	sources := policy.Files()
	files, err := g.history.Diff(own.From, own.To)
	for _, file := range files {
		if slices.Contains(sources, file.Path) {
			j.PolicyChanges = append(j.PolicyChanges, file.Path)
		}
	}
	return err
}

// isReadByPerson reports whether a person approved each of the changes that the reviews are of.
// In a squash, a person may have read one part and a model another.
func isReadByPerson(reviews []verify.Review) bool {
	read := map[[2]ID]bool{}
	for _, r := range reviews {
		change := [2]ID{r.Base, r.Tree}
		read[change] = read[change] || explain.ReviewerOf(r).ByHand
	}
	for _, byPerson := range read {
		if !byPerson {
			return false
		}
	}
	return len(read) > 0
}

// noteLanded names the branch, and marks the commits that it has.
func (g *Gate) noteLanded(a *Account, r Release) error {
	onto, err := g.releaseBranch(r)
	if err != nil {
		return err
	}
	a.Branch, err = g.asOthersSee(onto.Branch)
	if err != nil {
		return err
	}
	unlanded, err := g.repo.Commits([]ID{r.Tip}, []ID{a.Branch.Tip, r.Target})
	isUnlanded := isAmong(unlanded)
	for i, c := range a.Commits {
		a.Commits[i].IsLanded = !isUnlanded(c.ID)
	}
	return err
}

// asOthersSee returns a remote's copy of a branch. The clone's own will do only where there is no remote.
func (g *Gate) asOthersSee(b Protected) (Protected, error) {
	remotes, err := g.repo.Remotes()
	if err != nil || len(remotes) == 0 || b.Tip == "" || g.history.IsShared(b) {
		return b, err
	}
	for _, remote := range remotes {
		ref := history.Remotes + remote + "/" + b.Name
		if tip, err := g.repo.Resolve(ref); tip != "" || err != nil {
			return Protected{Name: b.Name, Tip: tip, Ref: ref}, err
		}
	}
	return Protected{Name: b.Name}, nil
}

// Remote returns the name of the remote that the branch was read from, or "".
func (a Account) Remote() string {
	name, isRemote := strings.CutPrefix(a.Branch.Ref, history.Remotes)
	if !isRemote {
		return ""
	}
	return strings.TrimSuffix(name, "/"+a.Branch.Name)
}

// noteReadersAndTests adds what a log shows beside the verdict.
func (g *Gate) noteReadersAndTests(commits []Judged) error {
	findings := make([]Finding, len(commits))
	for i, c := range commits {
		findings[i] = c.Finding
	}
	teamOf := func(i int) Team { return commits[i].Team() }
	if err := g.NoteReaders(findings, teamOf); err != nil {
		return err
	}
	err := g.NoteWeakened(findings, teamOf)
	for i, f := range findings {
		c := &commits[i]
		hasNewReader := c.IsModelOnly() && !f.IsModelOnly()
		c.Finding, c.IsReadByPerson = f, c.IsReadByPerson || hasNewReader
	}
	return err
}
