package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/undo"
	"rein/detect"
	"rein/gate"
	"rein/githooks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

func (s *session) statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Usage: "say what blocks you, and the next command",
		Description: "It reads the local records, and exits 0 whatever it reports.",
		Flags:       []cli.Flag{jsonFlag()},
		Action:      s.status,
	}
}

type statusReport struct {
	Profile      gate.Profile    `json:"profile"`
	Enforce      bool            `json:"enforce"`
	Protected    []gate.Branch   `json:"protected"`
	Require      []detect.Slot   `json:"required_checks"`
	People       int             `json:"people"`
	Listed       bool            `json:"listed"`
	MissingHooks []githooks.Name `json:"missing_hooks"`
	EditedHooks  []githooks.Name `json:"-"`
	project.Standing
	Task string `json:"dod,omitempty"` // the title of the active definition of done
	// Undo is the uncommitted work that has been lost, or is not kept.
	Undo undo.Standing `json:"undo,omitzero"`
	Next string        `json:"next,omitempty"`
}

func (s *session) status(*cli.Context) error {
	work := make(chan undo.Standing, 1)
	go func() { work <- undoStanding() }()
	r, err := s.gateStatus()
	r.Undo = <-work
	switch {
	case err != nil && s.json:
		lossRows(r.Undo).print(s.stderr, "")
		return err
	case err != nil:
		// Work is kept with no policy, and even with no repository.
		lossRows(r.Undo).print(s.stdout, "")
		return err
	}
	if r.Next = s.next(r); s.json {
		return s.printJSON(r)
	}
	s.printStatus(r)
	return nil
}

func (s *session) gateStatus() (r statusReport, err error) {
	if err := s.open(); err != nil {
		return r, err
	}
	asked := s.repo.StartStatus()
	s.gate.Warm()
	rules, err := s.project.Rules()
	if err == nil {
		_, err = s.project.DraftRules()
	}
	if err != nil {
		return r, err
	}
	r = statusReport{Profile: rules.Profile, Enforce: rules.Enforce, Protected: rules.Protected, People: rules.People(), Require: rules.Checks.Required()}
	if s.repo.WorkTree != "" {
		if r.Standing, err = s.project.Standing(asked, false); err != nil {
			return r, err
		}
		if task, _ := s.project.Trail(rules).Tasks.Active(); task.Counts() {
			r.Task = task.Title
		}
	}
	r.Listed, r.MissingHooks = s.user.Member(rules.Team) != nil, githooks.Missing(s.repo)
	r.EditedHooks = githooks.Edited(s.repo)
	return r, nil
}

func (s *session) next(r statusReport) string {
	lastFix := func(j *project.Judged) string {
		fixes := j.Problems[0].Fixes
		inPlace := len(r.Untracked) == 0 && (r.Uncommitted == nil || j.Change.Source == gate.Unstaged)
		if j.Problems[0].Code == gate.DoDMissing || j.Unmet != nil && j.Reviewed() && inPlace {
			return fixes[0].Command
		}
		return fixes[len(fixes)-1].Command
	}
	switch {
	case len(r.Undo.Lost) > 0:
		return fmt.Sprint("rein undo diff ", r.Undo.Lost[len(r.Undo.Lost)-1].Step)
	case len(r.MissingHooks) > 0 || len(r.EditedHooks) > 0:
		return "rein init"
	case len(r.Unmerged) > 0:
		return "git status"
	case r.Uncommitted != nil && !r.Uncommitted.OK:
		return lastFix(r.Uncommitted)
	case s.project.Private && r.Task != "":
		return "rein dod finish"
	case s.project.Private:
		return ""
	case r.Uncommitted != nil && r.Uncommitted.Change.Source == gate.Unstaged:
		return "git commit -a"
	case r.Uncommitted != nil:
		return "git commit"
	case r.Branch != nil && !r.Branch.OK && r.Branch.Problems[0].NeedsOthers && s.madeAny(r.Branch.Change):
		return s.awaitReview(r.Branch.Change.Tip)
	case r.Branch != nil && !r.Branch.OK:
		return lastFix(r.Branch)
	case r.Branch != nil:
		return "git push"
	default:
		return ""
	}
}

func (s *session) madeAny(c gate.Change) bool {
	me, _ := s.user.Email()
	return slices.ContainsFunc(c.Committed(), func(commit git.Commit) bool { return strings.EqualFold(commit.Author, me) })
}

// awaitReview is the next command on a commit's way to where a colleague can review
// it or, once it is there, the one that brings their verdict in.
func (s *session) awaitReview(tip gate.ID) string {
	if holding, _ := s.repo.RefsHolding(tip, "refs/remotes/"); len(holding) > 0 {
		return "rein sync"
	}
	aside := "refs/heads/review-" + tip.Short()
	if shared, _ := s.gate.Push("origin", []gate.Update{{Ref: aside, New: tip}}); len(shared) > 0 && shared[0].Blocks() {
		if fixes := s.project.ForUser(shared[0].Verdict).Problems[0].Fixes; len(fixes) > 0 {
			return fixes[len(fixes)-1].Command
		}
	}
	branch, _ := s.repo.SymbolicRef("HEAD")
	name := strings.TrimPrefix(branch, "refs/heads/")
	head, _ := s.repo.Resolve("HEAD")
	if rules, err := s.project.Rules(); err != nil || head != tip || name == "" || rules.Protects(name) {
		return "git push origin " + tip.Short() + ":" + aside
	}
	if pushed, _ := s.repo.Resolve("refs/remotes/origin/" + name); pushed != "" {
		if keeps, _ := s.repo.IsAncestor(pushed, tip); !keeps {
			// The branch was rebased. Git refuses this if the remote has work that was never here.
			return "git push --force-with-lease --force-if-includes -u origin HEAD"
		}
	}
	return "git push -u origin HEAD"
}

func (s *session) printStatus(r statusReport) {
	var t table
	policy := fmt.Sprintf("%s; protects %s; %d listed", r.Profile, join(r.Protected), r.People)
	if len(r.Require) > 0 {
		policy += "; requires " + join(r.Require)
	}
	if !r.Enforce {
		policy += "; reports without blocking"
	}
	t.add("policy", policy)
	if !r.Listed && s.repo.WorkTree != "" {
		t.add("you", "not listed, so your approvals do not count for a merge; to join, send a member: rein trust key")
	}
	if len(r.MissingHooks) > 0 {
		t.add("hooks", "not installed: "+join(r.MissingHooks))
	}
	if len(r.EditedHooks) > 0 {
		t.add("hooks", editedHooks(r.EditedHooks))
	}
	if r.Task != "" {
		t.add("working on", r.Task)
	}
	t = append(t, lossRows(r.Undo)...)
	addJudged(&t, "commit", r.Uncommitted)
	if len(r.Untracked) > 0 {
		t.add("untracked", text.Some(r.Untracked, 5))
	}
	addJudged(&t, "merge", r.Branch)
	if r.Next == "" {
		t.add("next", "nothing to do")
	} else {
		t.add("next", r.Next)
	}
	t.print(s.stdout, "")
}

func addJudged(t *table, label string, j *project.Judged) {
	if j == nil {
		return
	}
	if j.OK {
		t.add(label, "ready: "+describe(j.Change)+" "+standing(j.Verdict))
	}
	for _, p := range j.Problems {
		t.add(label, "blocked: "+headline(p))
		var rows strings.Builder
		particulars(p).print(&rows, "  ")
		for row := range strings.Lines(rows.String()) {
			t.add(label, strings.TrimSuffix(row, "\n"))
		}
	}
}
