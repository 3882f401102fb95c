package approval

import (
	"cmp"

	"rein/gate"
	"rein/gate/checks"
	"rein/notes"
	"rein/project"
)

// Work is what the checks have shown about a change, that its diff does not.
type Work struct {
	Tests []Tests `json:"tests,omitempty"`
	// IsUncompared is set if the change touches tests, and nothing has compared them with its base's.
	IsUncompared bool `json:"uncompared"`
	// IsFromFork is set where its checks are for CI to run.
	IsFromFork      bool                 `json:"fork,omitempty"`
	Base, Tip, Tree gate.ID              `json:"-"`
	Failing         []gate.OpenCriterion `json:"-"`
}

// Tests is a comparison, and what each weakened test printed, if it ran on this machine.
type Tests struct {
	*notes.Comparison
	OldFailures map[string]string `json:"old_failures,omitempty"`
}

// WorkOf reads the records, and runs nothing.
func WorkOf(p *project.Project, c gate.Change, rules gate.Rules) (w Work, err error) {
	comparisons, isOpen, err := p.Gate.ComparisonsOf(c, rules)
	if err != nil {
		return w, err
	}
	w.IsUncompared, w.Base, w.Tip, w.Tree = isOpen, c.Base, c.Tip, c.Tree
	for _, comparison := range comparisons {
		w.Tests = append(w.Tests, Tests{comparison, checks.OldFailures(p.Repo, c.Tree, comparison)})
	}
	if w.IsUncompared || len(w.Tests) > 0 {
		w.IsFromFork, err = p.Gate.IsFromFork(c)
		if err != nil {
			return w, err
		}
	}
	w.Failing, err = p.Gate.FailingCriteria(c, rules.Team)
	return w, err
}

// CompareCommand is the command that compares the tests, where nothing has.
func (w Work) CompareCommand() string {
	return "rein gate --rev " + cmp.Or(w.Tip, w.Tree).Short() + " --since " + w.Base.Short()
}
