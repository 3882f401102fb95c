package review

import (
	"strings"

	"rein/gate/history"
)

// startedFrom returns the protected branch that uncommitted work was started from, unless that is the default one.
// The approval itself must stay for the default branch: given in order to commit, it is no consent to a backport.
func (w drafter) startedFrom() (string, error) {
	if w.change.Tip != "" {
		return "", nil
	}
	home, err := w.history.LocalHome()
	if err != nil || home.Tip == "" || home.Name != w.blank.Branch {
		return "", history.UnlessBroken(err)
	}
	current, err := w.repo.SymbolicRef("HEAD")
	if err != nil {
		return "", err
	}
	start, err := w.history.StartedFrom(home, w.change.target, strings.TrimPrefix(current, history.Heads))
	if start.Name == home.Name {
		return "", err
	}
	return start.Name, err
}
