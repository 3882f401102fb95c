package ship

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"rein/agent/reviewer"
	"rein/gate"
	"rein/gate/checks"
	"rein/gate/checks/clean"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project/identity"
	"rein/trail/plan"
)

// maxRounds is how often a worker may mend what the checks or the review find.
const maxRounds = 2

// finish checks and reviews each branch. The run is still Running if that has led to a new task.
func (s *Shipper) finish(ctx context.Context) error {
	mending := false
	for _, repo := range s.Run.Repos {
		y := s.yards[repo.Top]
		status, err := y.cleanStatus()
		if err != nil {
			return err
		}
		tip := status.Head
		if tip == repo.Reviewed {
			continue
		}
		found, err := s.examine(ctx, y, tip)
		switch {
		case err != nil:
			return err
		case found == nil:
			s.tell("%s passed", s.label(y))
			clean.PassOn(y.assembly.Repo)
			y.owner.Gate.Reviews().Reload()
			y.owner.Gate.Runs().Reload()
			merge, _ := y.owner.Gate.Range(gate.AtMerge, repo.Base, tip)
			err = s.change(func() { repo.Reviewed, repo.Needs = tip, merge.Problems })
		case repo.Rounds == maxRounds || !found.mendable:
			p := gate.Problem{Code: found.code, Summary: found.title + " in " + repo.Branch,
				Fixes: []gate.Fix{{Label: "mend and commit it in", Command: repo.Dir}, {Label: "then, or for more rounds", Command: "rein ship " + s.Run.Name}}}
			for line := range strings.Lines(found.text) {
				p.Details = append(p.Details, gate.Detail{Label: "found", Text: strings.TrimSpace(line)})
			}
			return s.end(Failed, &p)
		default:
			mending, err = true, s.addFix(repo, found)
		}
		if err != nil {
			return err
		}
	}
	if mending {
		return nil
	}
	return s.end(Approved, nil)
}

// A finding is why a branch does not pass.
type finding struct {
	code        gate.Code
	title, text string
	commands    []string // those that show it
	mendable    bool
}

func (s *Shipper) addFix(repo *Repo, f *finding) error {
	t := &Task{State: Pending, Top: repo.Top, Task: plan.Task{Title: "Mend what " + map[bool]string{true: "the review", false: "the checks"}[f.code == gate.ReviewRejected] + " found",
		Text: "The change's tasks are done, but " + f.title + ". Mend the cause, and weaken no test.\n\n" + f.text, Verification: f.commands}}
	for n := 1; t.ID == "" || s.Run.Task(t.ID) != nil; n++ {
		t.ID = fmt.Sprint("fix-", n)
	}
	for _, earlier := range s.Run.Tasks {
		if earlier.Top == repo.Top {
			t.GateConfig = append(t.GateConfig, earlier.GateConfig...)
		}
		// A fix must not undo what the owner has decided.
		for _, answer := range earlier.Answers {
			if !slices.Contains(t.Answers, answer) {
				t.Answers = append(t.Answers, answer)
			}
		}
	}
	s.tell("%s: %s", s.label(s.yards[repo.Top]), f.title)
	return s.change(func() { s.Run.Tasks, repo.Rounds = append(s.Run.Tasks, t), repo.Rounds+1 })
}

// examine runs every task's verification again, then the full gate, then the review.
func (s *Shipper) examine(ctx context.Context, y *yard, tip git.ID) (*finding, error) {
	tree, err := y.assembly.Repo.TreeOf(tip)
	if err != nil {
		return nil, err
	}
	if base, err := y.assembly.Repo.TreeOf(y.Base); base == tree || err != nil {
		return nil, err
	}
	var commands []string
	for _, t := range s.Run.Tasks {
		for _, command := range t.Verification {
			if t.Top == y.Top && t.Commit != "" && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	s.tell("%s: running the checks", s.label(y))
	if failure, err := s.verify(ctx, y, y.assembly, tree, commands, true); failure != "" || err != nil {
		return &finding{gate.ChecksFailed, "a task's verification no longer passes", failure, commands, true}, err
	}
	gated, err := s.rein(ctx, y, "gate", "--rev", string(tip), "--since", string(y.Base))
	if err != nil {
		return nil, err
	}
	if gated.Outcome == checks.Fail {
		return gated.failedChecks(), nil
	}
	if i := slices.IndexFunc(gated.Problems, func(p gate.Problem) bool { return p.Code != checks.NothingToRun }); i >= 0 {
		return nil, s.stuck(y, gated.Problems[i])
	}
	s.tell("%s: in review", s.label(y))
	if err := s.Run.delivery(y.Top, tip).Save(y.assembly.Place); err != nil {
		return nil, err
	}
	reviewed, err := s.rein(ctx, y, "review", "run", string(y.Base)+".."+string(tip))
	switch {
	case err != nil || reviewed.Verdict == notes.Approve:
		return nil, err
	case reviewed.Verdict == "":
		return reviewed.failedChecks(), nil
	}
	f := &finding{code: gate.ReviewRejected, title: "the review rejected the change"}
	for _, o := range reviewed.Reviews {
		for _, one := range o.Findings {
			if one.Blocks() {
				f.mendable = true
				f.text += fmt.Sprintf("%s:%d: %s; expected: %s; observed: %s; evidence: %s\n", one.File, one.Line, one.Title, one.Expected, one.Observed, one.Evidence)
			}
		}
	}
	if !f.mendable && len(reviewed.Problems) > 0 {
		f.text = reviewed.Problems[0].Summary
	}
	return f, nil
}

// An answer is what rein gate or rein review run prints.
type answer struct {
	Outcome  checks.Outcome
	Verdict  notes.Kind
	Checks   []checks.Result
	Reviews  []reviewer.Outcome
	Problems []gate.Problem
	Error    *gate.Problem
}

func (a answer) failedChecks() *finding {
	failed := slices.DeleteFunc(a.Checks, func(r checks.Result) bool { return r.Outcome != checks.Fail })
	return &finding{code: gate.ChecksFailed, title: "the project's checks failed", text: describeChecks("a check", failed, nil), mendable: true}
}

// rein runs one of rein's own commands on the branch, as the worker's agent would, so
// that another vendor's model reviews first.
func (s *Shipper) rein(ctx context.Context, y *yard, args ...string) (a answer, err error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.Worker.Self, append(args, "--json")...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = y.Dir, append(s.environment(y, y.Dir), identity.Marker(s.Worker.Use)), &stdout, &stderr
	exit := s.Store.run(cmd)
	switch {
	case ctx.Err() != nil:
		return a, ctx.Err()
	case json.Unmarshal(stdout.Bytes(), &a) != nil:
		return a, errors.Join(exit, fmt.Errorf("rein %s gave no answer: %s", args[0], text.Cut(stderr.String(), 500)))
	case a.Error != nil:
		return a, s.stuck(y, *a.Error)
	}
	return a, nil
}

func (s *Shipper) stuck(y *yard, p gate.Problem) error {
	p.Details = append(p.Details, gate.Detail{Label: "the tasks are done, on", Text: y.Branch + " in " + y.Dir})
	p.Fixes = []gate.Fix{{Label: "mend that, then", Command: "rein ship " + s.Run.Name}}
	if p.Code == reviewer.ReviewerMissing || p.Code == reviewer.TooLarge {
		p.Fixes = slices.Insert(p.Fixes, 0, gate.Fix{Label: "or have a person review it", Command: fmt.Sprintf("rein -C %s review approve %s..%s", text.Shell(y.Top), y.Base.Short(), y.Branch)})
	}
	return &p
}
