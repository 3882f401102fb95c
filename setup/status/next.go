package status

import (
	"fmt"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/project"
	"rein/project/queue"
)

// NextCommand returns the one command that best moves the work on, or "" if there is nothing to do.
func NextCommand(p *project.Project, r Report) string {
	switch {
	case len(r.Undo.Lost) > 0:
		return fmt.Sprint("rein undo diff ", r.Undo.Lost[len(r.Undo.Lost)-1].Step)
	case len(r.MissingHooks) > 0 || len(r.EditedHooks) > 0:
		return "rein init"
	case len(r.Unmerged) > 0:
		return "git status"
	case r.Uncommitted != nil && r.IsUnfinished && lacksOnlyReview(r.Uncommitted):
		return "rein dod check"
	case r.Uncommitted != nil && lacksOnlyReview(r.Uncommitted) && p.CommitCommand(r.Uncommitted.Change) != "":
		return p.CommitCommand(r.Uncommitted.Change)
	case r.Uncommitted != nil && !r.Uncommitted.OK:
		return bestFix(r, r.Uncommitted)
	case p.Private && r.Task != "":
		return "rein dod finish"
	case p.Private:
		return ""
	case r.Uncommitted != nil && r.Uncommitted.Change.Source == gate.Unstaged:
		return "git commit -a"
	case r.Uncommitted != nil:
		return "git commit"
	case r.answerCommand() != "":
		return r.answerCommand()
	case r.Branch != nil && !r.Branch.OK && r.Branch.Problems[0].NeedsOthers && madeAny(p, r.Branch.Change):
		return p.TowardsReview(r.Branch.Change.Tip)
	case r.Branch != nil && !r.Branch.OK:
		return bestFix(r, r.Branch)
	case r.Branch != nil:
		return "git push"
	case r.resumeCommand() != "":
		return r.resumeCommand()
	case r.Queue != nil && slices.ContainsFunc(r.Queue.Owed, func(row queue.Row) bool { return row.Debt.Unfetched }):
		return "rein sync"
	case r.Queue != nil:
		return "rein review queue"
	default:
		return ""
	}
}

func lacksOnlyReview(j *project.Judged) bool {
	return !j.OK && !slices.ContainsFunc(j.Problems, func(p gate.Problem) bool { return !p.ModelWillDo() })
}

func madeAny(p *project.Project, c gate.Change) bool {
	me, _ := p.User.Email()
	return slices.ContainsFunc(c.Committed(), func(commit git.Commit) bool { return strings.EqualFold(commit.Author, me) })
}

// bestFix picks one fix of the first problem. That is the last, unless a definition of done
// is missing, or only checks are and they can run on the files as they are.
func bestFix(r Report, j *project.Judged) string {
	fixes := j.Problems[0].Fixes
	inPlace := len(r.Untracked) == 0 && (r.Uncommitted == nil || j.Change.Source == gate.Unstaged)
	onlyChecks := j.Unmet != nil && j.Reviewed()
	if j.Problems[0].Code == gate.DoDMissing || (onlyChecks && inPlace) {
		return fixes[0].Command
	}
	return fixes[len(fixes)-1].Command
}
