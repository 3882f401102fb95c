package project

import (
	"cmp"
	"strings"

	"rein/internal/git"
	"rein/internal/text"
)

// Operation returns the rebase, merge or the like that has stopped half way.
func (p Place) Operation() git.Operation { return git.OperationIn(p.GitDir, p.env()) }

// Underway is a git command that has stopped half way, and how it goes on.
type Underway struct {
	git.Operation
	Next string `json:"next"`
	// Advice says what to do before Next.
	Advice string `json:"advice,omitempty"`
}

// Step is the advice and the command, as one phrase.
func (u Underway) Step() string {
	return cmp.Or(u.Advice, "run") + ": " + u.Next
}

// wayOn says how an operation goes on from the files as they are, whatever the gate will ask for.
func wayOn(op git.Operation, status git.Status) Underway {
	u := Underway{Operation: op, Next: op.Continue()}
	isEmpty := op.NeedsChange() && len(status.Staged) == 0
	// A submodule stays at its old commit during a rebase, which git does not mind.
	var submodules []string
	for _, c := range status.Unstaged {
		if c.Old != "" && !c.Old.IsBlob() {
			submodules = append(submodules, c.Path)
		}
	}
	hasUnstaged := len(status.Unstaged) > len(submodules)
	switch {
	case len(status.Unmerged) > 0:
		u.Advice = "resolve the conflicts in " + text.Some(status.Unmerged, 5) + ", stage that, then"
	case op.Pending && op.Command == "rebase" && hasUnstaged:
		u.Next = stageAllBut(submodules) + " && " + u.Next
	case isEmpty && op.Command == "am":
		u.Advice = "apply the patch by hand, stage that, then"
	case isEmpty && hasUnstaged:
		u.Advice = "stage what belongs to the commit, then"
	case isEmpty:
		u.Advice, u.Next = "nothing is left of the commit, so drop it", "git "+op.Command+" --skip"
	}
	return u
}

// reviewFirst puts before Next the reviews that the commit's hooks will ask for: a model's, where one is offered.
func (u *Underway) reviewFirst(j *Judged) {
	if !j.Blocks() || !j.LacksOnlyReview() {
		return
	}
	for _, review := range []string{"rein review run ", "rein review approve "} {
		var steps []string // a merge may need one for the merged branch, and one for its resolution
		for _, fix := range j.Problems[0].Fixes {
			if strings.HasPrefix(fix.Command, review) {
				steps = append(steps, fix.Command)
			}
		}
		if len(steps) > 0 {
			u.Next = strings.Join(append(steps, u.Next), " && ")
			return
		}
	}
}

// stageAllBut leaves some paths as they are, from any folder.
func stageAllBut(paths []string) string {
	command := "git add --update"
	if len(paths) > 0 {
		command += " -- :/"
	}
	for _, path := range paths {
		command += " " + text.Shell(":(top,exclude,literal)"+path)
	}
	return command
}
