// Package status says what blocks the user, from the local records, and which command to run next.
package status

import (
	"cmp"

	"rein/agent/delegate/ship"
	"rein/agent/undo"
	"rein/detect"
	"rein/gate"
	"rein/gate/history"
	"rein/githooks"
	"rein/project"
	"rein/project/queue"
	"rein/project/tasks"
)

// A Report is how the work stands.
type Report struct {
	Profile      gate.Profile    `json:"profile"`
	Enforce      bool            `json:"enforce"`
	Protected    []gate.Branch   `json:"protected"`
	Require      []detect.Slot   `json:"required_checks"`
	People       int             `json:"people"`
	Listed       bool            `json:"listed"`
	MissingHooks []githooks.Name `json:"missing_hooks"`
	EditedHooks  []githooks.Name `json:"-"`
	// SkippedOwners describes the first line of CODEOWNERS that gives no rule.
	SkippedOwners string `json:"skipped_owners,omitempty"`
	// Joining is the email under which the user's key waits to be listed.
	Joining string `json:"joining,omitempty"`
	project.Standing
	// Landed stands in for the verdict on a branch that has nothing left to merge.
	Landed *Landing `json:"landed,omitempty"`
	// Failing is set where HEAD has landed, and a required check has failed on its tree.
	Failing *gate.Problem `json:"failing,omitempty"`
	Task    string        `json:"dod,omitempty"` // the title of the active definition of done
	// IsUnfinished is set where one of its criteria has failed on the uncommitted work.
	IsUnfinished bool `json:"unfinished,omitempty"`
	// Undo is the uncommitted work that has been lost, or is not kept.
	Undo undo.Standing `json:"undo,omitzero"`
	// Queue is nil where nothing waits for the user, and nobody has answered them.
	Queue *queue.Summary `json:"queue,omitempty"`
	// Delegated holds the runs of rein ship that have not been closed.
	Delegated []ship.Summary `json:"delegated,omitempty"`
	Next      string         `json:"next,omitempty"`
	// Advice says who is to run Next where that is not the user, or what to do where no command does it.
	Advice string `json:"advice,omitempty"`
	// Worktrees is filled only on request.
	Worktrees []Worktree `json:"worktrees,omitempty"`
}

// Read returns all of the report but Undo, Next and Worktrees. What undo keeps needs no project, so
// the caller can read that at the same time, and then ask NextStep.
func Read(p *project.Project) (Report, error) {
	// The queue has a gate of its own, since one cannot be shared, and is waited for however Read ends.
	waiting := make(chan *queue.Summary, 1)
	go func() { waiting <- queue.Summarise(project.Of(p.Repo)) }()
	r, err := readWorktree(p)
	r.Delegated = delegatedRuns(p)
	r.Queue = <-waiting
	return r, err
}

// readWorktree leaves out what all worktrees share.
func readWorktree(p *project.Project) (r Report, err error) {
	asked := p.Repo.StartStatus()
	p.Gate.Warm()
	rules, err := p.Rules()
	if err != nil {
		return r, err
	}
	draft, err := p.DraftRules()
	if err != nil {
		return r, err
	}
	r = Report{Profile: rules.Profile, Enforce: rules.Enforce, Protected: rules.Protected,
		People: rules.People(), Require: rules.Checks.Required(), SkippedOwners: cmp.Or(draft, &rules).SkippedOwners()}
	if p.Repo.WorkTree != "" {
		r.Standing, err = p.Standing(asked, false)
		if err == nil && r.Branch == nil && r.Underway == nil && !p.Private {
			r.Branch, err = blockedInPlace(p)
		}
		if err == nil {
			r.Landed, err = landingOf(p, r.Branch)
		}
		if err == nil && r.Branch == nil && !p.Private {
			r.Failing, err = failingAtHead(p)
		}
		if err != nil {
			return r, err
		}
		if r.Landed != nil {
			r.Branch = nil
		}
		if task, _ := p.Trail(rules).Tasks.Active(); task.Counts() {
			r.Task, r.IsUnfinished = task.Title, r.Uncommitted != nil && tasks.IsKnownUnmet(p, rules, task, r.Uncommitted.Change.Tree)
		}
	}
	r.Listed, r.MissingHooks = p.IsListed(rules), githooks.Missing(p.Repo)
	r.EditedHooks = githooks.Edited(p.Repo)
	if !r.Listed {
		r.Listed, r.Joining = membership(p)
	}
	return r, nil
}

// membership is for a user whom the checked-out list lacks. The default branch may have taken their request since.
func membership(p *project.Project) (isListed bool, request string) {
	home, err := history.New(p.Repo, p.Gate.Reviews()).LocalHome()
	if err != nil || home.Rules == nil {
		return false, ""
	}
	if p.IsListed(*home.Rules) {
		return true, ""
	}
	return false, joining(p, home.Tip)
}

// joining returns the user's email if a request to join holds their key, and has yet to land on the target.
func joining(p *project.Project, target gate.ID) string {
	email, _ := p.User.Email()
	request, _ := p.Repo.Resolve("refs/remotes/origin/" + gate.JoinPrefix + email)
	if request == "" {
		return ""
	}
	if asked, _ := p.Gate.RulesAt(request); asked == nil || !p.IsListed(*asked) {
		return ""
	}
	if wasGranted, _ := p.WasGranted(email, request, target); wasGranted {
		return ""
	}
	return email
}

// blockedInPlace is for a repository with no remote, where work is committed straight to the protected
// branch and no push judges it. To stay quick, it reads the history only if the newest commit is blocked.
func blockedInPlace(p *project.Project) (*project.Judged, error) {
	head, _ := p.Repo.Resolve("HEAD")
	if head == "" || hasRemote(p) {
		return nil, nil
	}
	name, target, err := p.Gate.Upstream()
	if err != nil || name == "" || target != "" {
		return nil, nil //nolint:nilerr // Standing has reported it
	}
	parent, _ := p.Repo.Resolve("HEAD^")
	var judged *project.Judged
	for _, from := range []gate.ID{parent, ""} {
		c, err := p.Gate.Since(name, from, head)
		if judged, err = p.Judge(gate.AtMerge, c, err); err != nil || judged == nil || judged.OK {
			return nil, err
		}
	}
	return judged, nil
}

func failingAtHead(p *project.Project) (*gate.Problem, error) {
	head, err := p.Repo.Resolve("HEAD")
	if err != nil {
		return nil, err
	}
	return p.Gate.FailedChecks(head)
}

func hasRemote(p *project.Project) bool {
	names, _ := p.Repo.Remotes()
	return len(names) > 0
}
