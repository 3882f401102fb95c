package ship

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/gate"
	"rein/gate/checks"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/trail/dod"
)

// A yard is one repository of a run: the owner's checkout, and the branch's worktree.
type yard struct {
	*Repo
	owner, assembly *project.Project
	rules           gate.Rules // the base's, which no task can loosen
	planPath        string     // the plan's path in the tree, or ""
	ticks           bool       // the tree has the plan as it is now
	checkWords      []string   // the words of the checks' commands
	spare           []spare    // under the run's lock
	// awaitFiles returns once the branch's worktree has its files.
	awaitFiles func() error
	worktrees  sync.Mutex // git's list of them takes one writer at a time
}

// label names the branch among those of the run.
func (s *Shipper) label(y *yard) string {
	if len(s.Run.Repos) > 1 {
		return y.Branch + " in " + filepath.Base(y.Top)
	}
	return y.Branch
}

func (y *yard) close() {
	_ = y.awaitFiles() // a resumed run makes the worktree again
	y.owner.Close()
	if y.assembly != nil {
		y.assembly.Close()
	}
}

func (y *yard) tip() (git.ID, error) {
	tip, err := y.owner.Repo.Resolve("refs/heads/" + y.Branch)
	if tip == "" && err == nil {
		err = fmt.Errorf("the branch %s is gone", y.Branch)
	}
	return tip, err
}

func (s *Shipper) openYard(repo *Repo) (_ *yard, err error) {
	y := &yard{Repo: repo, awaitFiles: func() error { return nil }}
	if y.owner, err = open(repo.Top); err != nil {
		return nil, err
	}
	rules, err := y.owner.Gate.RulesAt(repo.Base)
	if rules == nil || err != nil {
		return nil, errors.Join(gate.ErrNoPolicy, err)
	}
	y.rules = *rules
	if path, inside := strings.CutPrefix(s.Run.Plan, repo.Top+"/"); inside {
		y.planPath = path
		committed, _ := y.owner.Repo.Read(string(repo.Base) + ":" + path)
		now, _ := y.owner.ReadFile(path)
		y.ticks = now != nil && text.Decode(committed.Data) == text.Decode(now)
	}
	tree, err := y.owner.Repo.TreeOf(repo.Base)
	if err != nil {
		return nil, err
	}
	// What cannot be detected here is the gate's to report, at the end.
	found, _ := checks.NewPlan(checks.InTree(y.owner.Repo, tree), y.rules.Checks.Needs(checks.Usual(y.rules.Checks), checks.Always))
	for _, job := range found.Jobs {
		for word := range strings.FieldsSeq(job.Run) {
			y.checkWords = append(y.checkWords, filepath.Join(job.Dir, strings.Trim(word, `"';`)))
		}
	}
	if _, err := y.tip(); err != nil {
		if slices.ContainsFunc(s.Run.Tasks, func(t *Task) bool { return t.Top == repo.Top && t.Commit != "" }) {
			return nil, fmt.Errorf("%w; to forget this run: rein done %s", err, s.Run.Name)
		}
		y.owner.Repo.BreakStaleLock("refs/heads/"+repo.Branch, 0)
		if err := y.owner.Repo.UpdateRef("refs/heads/"+repo.Branch, repo.Base, ""); err != nil {
			return nil, err
		}
	}
	if y.assembly, err = open(repo.Dir); err != nil || !repo.CheckedOut {
		if err := s.addAssembly(y); err != nil {
			return nil, err
		}
	}
	if y.Integrating != "" {
		if err := y.awaitFiles(); err != nil {
			return nil, err
		}
	}
	return y, s.settle(y)
}

// environment puts the owner's Python packages first.
func (s *Shipper) environment(y *yard, dir string) []string {
	env := slices.Clip(s.env)
	path := os.Getenv("PATH") + ":" + filepath.Dir(s.Worker.Self)
	for _, name := range []string{".venv", "venv"} {
		if bin := filepath.Join(y.Top, name, "bin"); disk.IsFolder(bin) {
			path, env = bin+":"+path, append(env, "PYTHONPATH="+filepath.Join(dir, "src")+":"+dir)
		}
	}
	return append(env, "PATH="+path)
}

// define makes a task the worktree's definition of done.
func (y *yard) define(p *project.Project, t *Task) (*dod.Task, error) {
	title, content := t.Definition()
	if len(t.Verification)+len(t.Acceptance) == 0 {
		content = dod.Format(title, t.Area, []string{strings.ReplaceAll(t.Title, " :: ", " ")})
	}
	tasks := p.Tasks(y.rules.Policy)
	task, err := tasks.Chosen()
	if err != nil || task == nil || task.Text != content {
		if task, err = tasks.Create(title, content, time.Now()); err != nil {
			return nil, err
		}
	}
	return task, tasks.Use(task)
}

// verify runs commands on a worktree that holds the tree, and returns why they did not
// pass, or "". With sign, that leaves evidence.
func (s *Shipper) verify(ctx context.Context, y *yard, p *project.Project, tree git.ID, commands []string, sign bool) (failure string, err error) {
	if len(commands) == 0 {
		return "", nil
	}
	runner := checks.Runner{Repo: p.Repo, Gate: p.Gate, Team: y.rules.Team, Env: s.environment(y, p.Top)}
	if sign {
		runner.Signer = p.Signer
	}
	head, err := p.Repo.Resolve("HEAD")
	if err != nil {
		return "", err
	}
	// A worker can sign evidence too, so none is taken on trust.
	results, err := runner.Run(ctx, checks.Request{Tree: tree, Commit: head, InPlace: true, Checks: y.rules.Checks, Stage: gate.AtCommit, Force: true,
		Jobs: checks.CriteriaJobs(y.rules.Checks, "the plan", commands)})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return "", err
	}
	return describeChecks("the verification", results, checks.NewReport(tree, results, nil).Problems), nil
}

func describeChecks(what string, results []checks.Result, problems []gate.Problem) string {
	var lines []string
	for _, r := range results {
		if r.Outcome != checks.Pass && r.Outcome != checks.Unaffected {
			lines = append(append(lines, fmt.Sprintf("%s did not pass (%s): %s", what, r.Outcome, r.Run)), r.Excerpt...)
		}
	}
	for _, p := range problems {
		if p.Code != gate.ChecksFailed {
			lines = append(lines, p.Summary)
		}
		if p.Code == gate.ChecksFailed && len(p.Files) > 0 {
			lines[0] = "as committed, without the files that git ignores (" + text.Some(p.Files, 5) + "), " + lines[0]
		}
	}
	return text.Cut(strings.Join(lines, "\n"), 8000)
}
