package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/project/queue"
)

// NextStep returns the one command that best moves the work on, and the advice that goes with it.
// Both are empty if there is nothing to do.
func NextStep(p *project.Project, r Report) (command, advice string) {
	command = nextCommand(p, r)
	if r.Underway != nil && command == r.Underway.Next {
		return command, r.Underway.Advice
	}
	if command == "" && r.Branch != nil && r.Branch.OK && !p.Private {
		return "", "merge it on the forge"
	}
	if r.Queue != nil && r.Queue.IsAllOwnDebts() && command == r.Queue.Owed[0].Command {
		return command, "ask a colleague to run"
	}
	if !strings.HasPrefix(command, "rein review approve ") {
		return command, ""
	}
	blocked := cmp.Or(r.Uncommitted, r.Branch)
	switch first := blocked.Problems[0]; {
	case isRejected(first):
		return command, first.Fixes[0].Label
	case awaitsColleague(p, blocked) && !hasRemote(p):
		return command, "ask a colleague to run"
	case p.User.Agent() != nil:
		return command, "ask a person to run"
	default:
		return command, ""
	}
}

// isRejected is true while a rejection stands. A change that has been reworked since has a difference to read first.
func isRejected(p gate.Problem) bool { return p.Code == gate.ReviewRejected && len(p.Fixes) == 1 }

func nextCommand(p *project.Project, r Report) string {
	needsReview, oneStep := r.Uncommitted != nil && r.Uncommitted.LacksOnlyReview(), ""
	if needsReview {
		oneStep = p.CommitCommand(r.Uncommitted.Change)
	}
	switch {
	case len(r.Undo.Lost) > 0:
		return fmt.Sprint("rein undo diff ", r.Undo.Lost[len(r.Undo.Lost)-1].Step)
	case len(r.MissingHooks) > 0 || len(r.EditedHooks) > 0:
		return "rein init"
	case r.Underway != nil && r.canContinue():
		return r.Underway.Next
	case len(r.Unmerged) > 0:
		return "git status"
	case needsReview && r.IsUnfinished:
		return "rein dod check"
	case oneStep != "":
		return oneStep
	case r.Uncommitted != nil && !r.Uncommitted.OK:
		return bestFix(r, r.Uncommitted, r.Uncommitted.Problems[0])
	case p.Private && r.Task != "":
		return "rein dod finish"
	case p.Private:
		return ""
	case r.Uncommitted != nil && r.Uncommitted.Change.Source == gate.Unstaged:
		return "git commit -a"
	case r.Uncommitted != nil:
		return "git commit"
	case r.Landed != nil:
		return r.Landed.leave(p)
	case r.answerCommand() != "":
		return r.answerCommand()
	case r.Branch != nil && slices.ContainsFunc(r.Branch.Problems, isAboutChecks) && awaitsColleague(p, r.Branch):
		return checkCommand(r, r.Branch) // the author need not wait for the review to do that
	case r.Branch != nil && awaitsColleague(p, r.Branch) && hasRemote(p):
		return p.TowardsReview(r.Branch.Change.Tip)
	case r.Branch != nil && !r.Branch.OK:
		return bestFix(r, r.Branch, r.Branch.Problems[0])
	case r.Branch != nil:
		return towardsLanding(p, r.Branch.Change.Tip)
	case r.Failing != nil:
		return r.Failing.Fixes[0].Command
	case r.resumeCommand() != "":
		return r.resumeCommand()
	case r.Queue != nil && slices.ContainsFunc(r.Queue.Owed, func(row queue.Row) bool { return row.Debt.Unfetched }):
		return "rein sync"
	case r.Queue != nil && r.Queue.IsAllOwnDebts():
		return r.Queue.Owed[0].Command
	case r.Queue != nil:
		return "rein review queue"
	default:
		return ""
	}
}

// canContinue is false where the user has work of their own to commit first, or the gate wants more than a review.
func (r Report) canContinue() bool {
	j := r.Uncommitted
	return j == nil || (r.Underway.Pending && (!j.Blocks() || j.LacksOnlyReview()))
}

func awaitsColleague(p *project.Project, j *project.Judged) bool {
	if j.OK {
		return false
	}
	first := j.Problems[0]
	return first.NeedsOthers && !first.AwaitsUser && !isRejected(first) && madeAny(p, j.Change)
}

// towardsLanding is for a branch that is ready. It returns "" where the remote has it, and only the merge is left.
func towardsLanding(p *project.Project, tip gate.ID) string {
	branch, _ := p.Repo.SymbolicRef("HEAD")
	name := strings.TrimPrefix(branch, "refs/heads/")
	remotes, _ := p.Repo.Remotes()
	pushed, _ := p.Repo.Resolve("refs/remotes/origin/" + name)
	follows, _ := p.Repo.Config("branch." + name + ".merge")
	rules, err := p.Rules()
	isProtected := err == nil && rules.Protects(name)
	switch {
	case len(remotes) == 0:
		return mergeHere(p, cmp.Or(name, tip.Short()))
	case name == "":
		return "git switch -c ready-" + tip.Short()
	case !slices.Contains(remotes, "origin"):
		return "git push -u " + text.Shell(remotes[0]) + " HEAD"
	case pushed == tip:
		return ""
	case isProtected && follows == branch:
		return "git push"
	case isProtected:
		return "git push -u origin HEAD" // never by force
	default:
		return p.PushCommand(name, tip)
	}
}

// mergeHere merges into the protected branch, in the worktree that has it if there is one.
func mergeHere(p *project.Project, work string) string {
	target, _, _ := p.Gate.Upstream()
	merge := "merge " + text.Shell(work)
	worktrees, _ := p.Repo.Worktrees()
	if i := slices.IndexFunc(worktrees, func(w git.Worktree) bool { return w.Branch == target }); i >= 0 {
		return "git -C " + text.Shell(worktrees[i].Dir) + " " + merge
	}
	return "git switch " + text.Shell(target) + " && git " + merge
}

func madeAny(p *project.Project, c gate.Change) bool {
	me, _ := p.User.Email()
	return slices.ContainsFunc(c.Committed(), func(commit git.Commit) bool { return strings.EqualFold(commit.Author, me) })
}

// checkCommand runs the checks that a change has yet to pass.
func checkCommand(r Report, j *project.Judged) string {
	i := slices.IndexFunc(j.Problems, isAboutChecks)
	return bestFix(r, j, j.Problems[i])
}

func isAboutChecks(p gate.Problem) bool {
	return p.Code == gate.ChecksMissing || p.Code == gate.ChecksFailed
}

// bestFix picks one fix of a change's problem. That is the last, unless a definition of done
// is missing, or checks are and they can run on the files as they are.
func bestFix(r Report, j *project.Judged, problem gate.Problem) string {
	fixes := problem.Fixes
	if len(fixes) == 0 {
		return "rein doctor"
	}
	inPlace := len(r.Untracked) == 0 && (r.Uncommitted == nil || j.Change.Source == gate.Unstaged)
	needsChecks := j.Unmet != nil && (j.Reviewed() || isAboutChecks(problem))
	if problem.Code == gate.DoDMissing || (needsChecks && inPlace) {
		return fixes[0].Command
	}
	return fixes[len(fixes)-1].Command
}
