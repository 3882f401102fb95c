package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/gate/forge"
	"rein/internal/process"
	"rein/internal/text"
	"rein/project/checker"
)

// checker returns a checker whose runs the user can interrupt.
func (s *session) checker() checker.Checker {
	run := func(runner *checks.Runner, req checks.Request) ([]checks.Result, error) {
		ctx, stop := untilInterrupted()
		defer stop()
		return s.runChecks(ctx, runner, req)
	}
	return checker.Checker{Project: s.project, Warn: s.warnOf, Run: run}
}

// checkerUntil returns one whose runs end with the context.
func (s *session) checkerUntil(ctx context.Context) checker.Checker {
	run := func(runner *checks.Runner, req checks.Request) ([]checks.Result, error) {
		return s.runChecks(ctx, runner, req)
	}
	return checker.Checker{Project: s.project, Warn: s.warnOf, Run: run}
}

// runChecks runs the jobs, and reports each as it ends. With --json, or for another command, that goes to stderr.
func (s *session) runChecks(ctx context.Context, runner *checks.Runner, req checks.Request) ([]checks.Result, error) {
	clock := stopwatch{s: s}
	defer clock.stop()
	if s.verbose {
		// A check goes on if whoever reads its output has stopped.
		runner.Output = process.Listener(func(p []byte) { _, _ = s.stderr.Write(p) })
	} else if isTerminal(s.stderr) {
		runner.Started = clock.start
	}
	width := 0
	for _, j := range req.Jobs {
		width = max(width, len(j.Name()))
	}
	runner.Finished = func(r checks.Result) {
		if clock.stop(); !s.json {
			s.printResult(r, width)
		}
	}
	if req.InPlace && !s.json {
		if edited, _ := s.repo.EditedSubmodules(); len(edited) > 0 {
			s.warn("not checked, as a tree holds only a submodule's commit: the edits in " + text.Some(edited, 5))
		}
	}
	return runner.Run(ctx, req)
}

// A stopwatch shows what is running, and for how long.
type stopwatch struct {
	s       *session
	done    chan struct{}
	ticking sync.WaitGroup
}

func (w *stopwatch) start(what string) {
	w.stop()
	w.done = make(chan struct{})
	began := time.Now()
	w.ticking.Go(func() {
		for {
			w.s.showProgress(fmt.Sprintf("%ds %s", int(time.Since(began).Seconds()), what))
			select {
			case <-w.done:
				return
			case <-time.After(time.Second):
			}
		}
	})
}

func (w *stopwatch) stop() {
	if w.done != nil {
		close(w.done)
		w.ticking.Wait()
		w.done = nil
		w.s.clearProgress()
	}
}

func (s *session) printResult(r checks.Result, width int) {
	// A CI runner would obey a command that a test had printed.
	say := s.say
	if forge.OnActions(os.Getenv) {
		say = func(line string) { s.say(forge.Inert(line)) }
	}
	say(fmt.Sprintf("%-*s  %s  (%s)", width, r.Name(), resultWords(r), cmp.Or(r.Ran, r.Run)))
	if r.Note != "" && r.Outcome != checks.Empty {
		say("  " + r.Note)
	}
	for _, line := range r.Excerpt {
		say("  | " + strings.ReplaceAll(line, "\t", "    "))
	}
	if r.Outcome != checks.Pass && len(r.Excerpt) > 0 {
		say("  all output: zstd -dc " + text.Shell(r.Log))
	}
	for _, line := range resultNotes(r) {
		say("  " + line)
	}
}

func resultWords(r checks.Result) string {
	words := []string{strings.ReplaceAll(string(r.Outcome), "-", " ")}
	switch t := r.Tests; {
	case r.Outcome == checks.CannotVerify, r.Outcome == checks.NotInstalled, r.Outcome == checks.Unaffected:
		return words[0]
	case t != nil && t.Passed+t.Failed > 0:
		words = append(words, text.Count(t.Passed, "test")+" passed")
		if t.Failed > 0 {
			words = append(words, fmt.Sprintf("%d failed", t.Failed))
		}
	case t == nil && r.Outcome == checks.Pass && r.Slot.RunsTests() && r.Slot != detect.Criterion:
		words = append(words, "tests not counted")
	}
	if r.Tests != nil && r.Tests.Skipped > 0 {
		words = append(words, fmt.Sprintf("%d skipped", r.Tests.Skipped))
	}
	if r.Cached {
		return strings.Join(append(words, "cached"), ", ")
	}
	return strings.Join(append(words, fmt.Sprintf("%.1fs", float64(r.Millis)/1000)), ", ")
}

type reportJSON struct {
	OK       bool `json:"ok"`
	Evidence bool `json:"evidence"` // whether the run can count for a merge
	checks.Report
	Unchecked checker.Unchecked `json:"unchecked,omitzero"`
}

func answerOf(r checks.Report) error {
	switch r.Outcome {
	case checks.Pass:
		return nil
	case checks.Fail:
		return errNo
	default:
		return errCannotTell
	}
}

func (s *session) printReport(r checks.Report, unchecked checker.Unchecked, affected bool) error {
	if s.json {
		return errors.Join(answerOf(r), s.printJSON(reportJSON{r.Outcome == checks.Pass, !affected, r, unchecked}))
	}
	for _, p := range r.Problems {
		lead := "cannot verify"
		if p.Code == gate.ChecksFailed {
			lead = ""
		}
		s.printProblem(lead, p)
	}
	switch {
	case r.Outcome != checks.Pass:
	case affected:
		s.say("The affected tests pass. That is no evidence for a merge; a full run is: rein gate")
	default:
		s.say("The checks pass on tree " + r.Tree.Short() + ".")
		s.sayWeakened(r.Results)
	}
	return answerOf(r)
}
