package gate

import (
	"slices"

	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// An Authorship is an agent, a definition of done or both, behind a commit. A squash may have several.
type Authorship struct {
	Agent      string `json:"agent,omitempty"`
	Definition string `json:"definition,omitempty"`
	Title      string `json:"title,omitempty"` // the definition's
	// Signed is set where a listed key's link record says so. Otherwise only the commit's message does.
	Signed bool `json:"signed"`
}

// authorships returns those of each finding's commit.
func (a *Ancestry) authorships(findings []verify.Finding) ([][]Authorship, error) {
	firstWith := make(map[ID]ID, len(a.commits)) // by tree
	for _, c := range slices.Backward(a.commits) {
		firstWith[c.Tree] = c.ID
	}
	ids, messages := make([]ID, len(findings)), make([][]byte, len(findings))
	for i, f := range findings {
		ids[i] = f.ID
	}
	err := a.gate.repo.ReadAll(ids, func(i int, o git.Object) error {
		messages[i] = slices.Clone(o.Data)
		return nil
	})
	if err != nil {
		return nil, err
	}
	trees := make([][]ID, len(findings))
	for i, f := range findings {
		if f.Rules == nil {
			continue
		}
		// A link is about the commit that made its tree, and not about a revert that returns to it.
		trees[i] = slices.DeleteFunc(append(a.treesBehind(f, messages[i]), f.Tree), func(tree ID) bool {
			maker, isInHistory := firstWith[tree]
			return isInHistory && maker != f.ID
		})
	}
	if err := a.gate.evidence.Load(slices.Concat(trees...)...); err != nil {
		return nil, err
	}
	all := make([][]Authorship, len(findings))
	for i, f := range findings {
		signed, err := a.gate.signedAuthorships(teamThatJudged(f), trees[i])
		if err != nil {
			return nil, err
		}
		all[i] = withTrailers(signed, messages[i])
	}
	return all, nil
}

// treesBehind returns the trees that a commit was rebased or squashed from, as its approvals tell.
// Where they are of a range of commits, its message says which of those trees were its own.
func (a *Ancestry) treesBehind(f verify.Finding, message []byte) []ID {
	var trees []ID
	for _, r := range f.Reviews {
		// The lower part of a stack may have landed by itself.
		landed := slices.IndexFunc(r.Via, func(tree ID) bool { return a.isTreeOfAny(tree, f.Parents) })
		trees = append(append(trees, r.Via[landed+1:]...), r.Tree)
	}
	if f.Since == nil && !f.Inside && !f.Fails() {
		return trees
	}
	named := git.IDsAfter(TreeTrailer+":", message)
	return slices.DeleteFunc(trees, func(tree ID) bool { return !slices.Contains(named, tree) })
}

func (a *Ancestry) isTreeOfAny(tree ID, commits []ID) bool {
	return slices.ContainsFunc(commits, func(id ID) bool { return a.governs(id) && a.commits[a.position[id]].Tree == tree })
}

func (g *Gate) signedAuthorships(team Team, trees []ID) ([]Authorship, error) {
	var all []Authorship
	for _, tree := range trees {
		links, err := g.counted(AtMerge, team, tree, notes.Link)
		if err != nil {
			return nil, err
		}
		for _, e := range links {
			work := Authorship{Agent: e.Task.Agent, Definition: e.Task.Name, Title: e.Task.Title, Signed: true}
			if !slices.Contains(all, work) {
				all = append(all, work)
			}
		}
	}
	// A definition that both an agent and a person worked under is named once.
	return slices.DeleteFunc(slices.Clone(all), func(w Authorship) bool {
		hasAgent := func(other Authorship) bool { return other.Definition == w.Definition && other.Agent != "" }
		return w.Agent == "" && slices.ContainsFunc(all, hasAgent)
	}), nil
}

// withTrailers adds the agents and definitions that only a commit's message names.
func withTrailers(all []Authorship, message []byte) []Authorship {
	for _, agent := range git.ValuesAfter("Rein-Agent:", message) {
		if agent != "" && !slices.ContainsFunc(all, func(w Authorship) bool { return w.Agent == agent }) {
			all = append(all, Authorship{Agent: agent})
		}
	}
	for _, name := range git.ValuesAfter("Rein-DoD:", message) {
		if name != "" && !slices.ContainsFunc(all, func(w Authorship) bool { return w.Definition == name }) {
			all = append(all, Authorship{Definition: name})
		}
	}
	return all
}
