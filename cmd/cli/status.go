package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/undo"
	"rein/githooks"
	"rein/internal/text"
	"rein/project"
	"rein/project/identity"
	"rein/project/queue"
	"rein/setup/status"
)

func (s *session) statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Usage: "say what blocks you, and the next command",
		Description: "It reads the local records, and exits 0 whatever it reports.",
		Flags:       []cli.Flag{switchFlag("all", "also say what each worktree holds, and its next command"), jsonFlag()},
		Action:      s.status,
	}
}

func (s *session) status(ctx *cli.Context) error {
	work := make(chan undo.Standing, 1)
	go func() { work <- undoStanding() }()
	var r status.Report
	err := s.open()
	if err == nil {
		r, err = status.Read(s.project)
	}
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
	r.Next, r.Advice = status.NextStep(s.project, r)
	if ctx.Bool("all") {
		settings, _ := identity.ReadSettings() // only the limits of undo are taken from them
		r.Worktrees, err = status.Worktrees(s.project, r, settings.Undo)
		if err != nil {
			return err
		}
	}
	if s.json {
		return s.printJSON(r)
	}
	s.printStatus(r)
	s.printWorktrees(r.Worktrees)
	return nil
}

func (s *session) printStatus(r status.Report) {
	var t table
	policy := fmt.Sprintf("%s; protects %s; %d listed", r.Profile, text.Join(r.Protected), r.People)
	if len(r.Require) > 0 {
		policy += "; requires " + text.Join(r.Require)
	}
	if !r.Enforce {
		policy += "; reports without blocking"
	}
	t.add("policy", policy)
	if r.SkippedOwners != "" {
		t.add("owners", r.SkippedOwners)
	}
	if r.Joining != "" {
		t.add("you", "not listed yet; your request waits for a member to run: rein trust accept "+text.Shell(r.Joining))
	} else if !r.Listed && s.repo.WorkTree != "" {
		t.add("you", "not listed, so your approvals do not count for a merge; to join, run: rein trust join")
	}
	if len(r.MissingHooks) > 0 {
		t.add("hooks", "not installed: "+text.Join(r.MissingHooks))
	}
	if len(r.EditedHooks) > 0 {
		t.add("hooks", githooks.EditedWarning(r.EditedHooks))
	}
	if r.Task != "" {
		t.add("working on", r.Task)
	}
	t = append(t, lossRows(r.Undo)...)
	if u := r.Underway; u != nil && u.Pending {
		t.add("git", "in the middle of a commit, which this makes: "+u.Continue())
	} else if u != nil {
		t.add("git", "stopped between two commits; to go on: "+u.Continue())
	}
	addJudged(&t, "commit", r.Uncommitted, slices.Contains(r.MissingHooks, githooks.PreCommit))
	if len(r.Untracked) > 0 {
		t.add("untracked", text.Some(r.Untracked, 5))
	}
	addJudged(&t, "merge", r.Branch, false) // a server may block it, whatever hooks this clone has
	if r.Landed != nil {
		t.add("merge", "this branch has landed on "+r.Landed.On)
	}
	if r.Failing != nil {
		t.add("checks", "failed on HEAD, which has landed: "+r.Failing.Details[0].Text)
	}
	if r.Queue != nil {
		addQueue(&t, *r.Queue)
	}
	addDelegated(&t, r.Delegated)
	if r.Next != "" && r.Advice != "" {
		t.add("next", r.Advice+": "+r.Next)
	} else {
		t.add("next", cmp.Or(r.Next, r.Advice, "nothing to do"))
	}
	t.print(s.stdout, "")
}

func addQueue(t *table, q queue.Summary) {
	const most = 3
	if branches := q.String(); branches != "" {
		t.add("review", branches+"; see: rein review queue")
	}
	owed := slices.DeleteFunc(slices.Clone(q.Owed), func(r queue.Row) bool { return r.Debt.Unfetched })
	for _, r := range owed[:min(len(owed), most)] {
		t.add("owed", "a review of "+r.Change+" on "+r.Branch+" ("+text.Cut(r.Subject, 60)+"): "+r.State())
	}
	if len(owed) > most {
		t.add("owed", fmt.Sprintf("and %d more; see: rein review queue", len(owed)-most))
	}
	if len(owed) < len(q.Owed) {
		t.add("records", "not fetched for the newest commits that have landed")
	}
}

func addJudged(t *table, label string, j *project.Judged, lacksHook bool) {
	if j == nil {
		return
	}
	blocked := "blocked: "
	switch {
	case !j.Enforced:
		blocked = "would be blocked, but enforce = false: "
	case lacksHook:
		blocked = "would be blocked, but the hook is not installed: "
	}
	if j.OK {
		t.add(label, "ready: "+describe(j.Change)+" "+standing(j.Verdict))
	}
	for _, p := range j.Problems {
		t.add(label, blocked+headline(p))
		var rows strings.Builder
		particulars(p).print(&rows, "  ")
		for row := range strings.Lines(rows.String()) {
			t.add(label, strings.TrimSuffix(row, "\n"))
		}
	}
	addTests(t, label, j.Verdict)
}
