package checks

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks/compare"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// A comparer finds what a change has done to the tests of one need.
type comparer struct {
	*session
	change *sides
	need   gate.Need
	jobs   []Job
	now    compare.Run // the change's own run
	old    compare.Run // the base's tests, on the new code
	limit  time.Duration
}

// try does not wait long for a trial in which a test has failed, since that often leaves a server open and the runner with it.
func (c *comparer) try(ctx context.Context, t trial) (run compare.Run, isWhole bool, err error) {
	t.limit = c.limit
	start := time.Now()
	run, isWhole, err = c.session.try(ctx, t)
	hasNewFailure := len(run.Failures()) > 0 && !c.now.Failed
	if err != nil || !run.Failed || time.Since(start) < t.limit || hasNewFailure {
		return run, isWhole, err
	}
	t.limit = 0
	return c.session.try(ctx, t)
}

// compareTests gives the last result of a need its comparison with the base, and records that.
func (s *session) compareTests(ctx context.Context, results []Result) error {
	last := &results[len(results)-1]
	results = slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.need != last.need })
	isUnsettled := func(r Result) bool { return r.problem != nil && r.Excuse == "" }
	hasBase := s.Base != "" && s.Base != s.Tree && s.Base != s.Repo.EmptyTree
	if !hasBase || s.Affected || !gate.IsCompared(last.Slot) || len(results) < last.of || slices.ContainsFunc(results, isUnsettled) {
		return nil
	}
	found, isNew, err := s.comparisonOf(ctx, results)
	if err != nil || found == nil {
		return err
	}
	if s.giveReasons(found) || isNew {
		err = s.recordComparison(found)
	}
	last.Comparison, last.OldFailures = found, OldFailures(s.Repo, s.Tree, found)
	return err
}

// comparisonOf returns nil where there is nothing to say, and no merge would ask.
func (s *session) comparisonOf(ctx context.Context, results []Result) (found *notes.Comparison, isNew bool, err error) {
	need := results[0].need
	found = &notes.Comparison{Base: s.Base, Slot: string(need.Slot), Project: string(need.Project)}
	known, err := s.knownComparison(found)
	if err != nil || (known != nil && !s.Force) {
		return known, false, err
	}
	c := comparer{session: s, need: need, now: runOf(s.withNames(results)), limit: patience(results...)}
	for _, r := range results {
		c.jobs = append(c.jobs, r.Job)
	}
	c.change, err = s.sides()
	if err != nil {
		return nil, false, err
	}
	findings, err := c.weakened(ctx)
	if err != nil || (len(findings) == 0 && !c.change.mayTouchTests) {
		return nil, false, err
	}
	unproven, err := c.unproven(ctx)
	if err != nil {
		return nil, false, err
	}
	keepMemo(failuresMemo(s.Repo, s.Tree, found), fill(found, findings, unproven))
	if known != nil {
		keepReasons(found, known)
	}
	return found, true, nil
}

// keepReasons copies the author's reasons into a comparison that replaces theirs.
func keepReasons(into, from *notes.Comparison) {
	for i, w := range into.Weakened {
		if at := slices.IndexFunc(from.Weakened, func(old notes.Weakened) bool { return old.Test == w.Test }); at >= 0 {
			into.Weakened[i].Reason = from.Weakened[at].Reason
		}
	}
}

// knownComparison returns a copy of the one that is on record, or nil.
func (s *session) knownComparison(wanted *notes.Comparison) (*notes.Comparison, error) {
	trees, err := s.alike()
	if err != nil {
		return nil, err
	}
	all, err := s.Gate.Comparisons(s.Stage, s.Team, trees...)
	i := slices.IndexFunc(all, wanted.Same)
	if i < 0 {
		return nil, err
	}
	known := *all[i]
	known.Weakened = slices.Clone(known.Weakened)
	return &known, nil
}

// A record names this many tests of each kind, and each in this many bytes.
const (
	maxListed = 100
	maxName   = 300
)

// fill puts the names in a record, and returns the failures, which stay out of it.
func fill(c *notes.Comparison, findings []compare.Finding, unproven []string) map[string]string {
	failures := map[string]string{}
	for _, f := range findings[:min(len(findings), maxListed)] {
		f.Test = text.Cut(f.Test, maxName)
		c.Weakened, failures[f.Test] = append(c.Weakened, f.Weakened), f.Failure
	}
	for _, name := range unproven[:min(len(unproven), maxListed)] {
		c.Unproven = append(c.Unproven, text.Cut(name, maxName))
	}
	c.MoreWeakened, c.MoreUnproven = len(findings)-len(c.Weakened), len(unproven)-len(c.Unproven)
	return failures
}

func (c *comparer) weakened(ctx context.Context) (findings []compare.Finding, err error) {
	doubtsBase := false
	if c.change.touchesTests() {
		if findings, doubtsBase, err = c.byOldTests(ctx); err != nil || len(findings) > 0 {
			return findings, err
		}
	}
	// The code itself can silence a test, which only a run of the base shows.
	if hasShrunk, err := c.hasShrunk(); err != nil || (!hasShrunk && !doubtsBase) {
		return nil, err
	}
	return c.byBase(ctx)
}

// byOldTests runs the base's tests against the new code. It doubts the base where that run needed the change's own settings.
func (c *comparer) byOldTests(ctx context.Context) (findings []compare.Finding, doubtsBase bool, err error) {
	oldTests, isWhole, err := c.tryOldTests(ctx, true)
	hasRenames := false
	if err == nil && c.old.Failed {
		hasRenames, err = c.change.findRenames(c.old.IsBroken())
	}
	if hasRenames {
		oldTests, isWhole, err = c.tryOldTests(ctx, true)
	}
	hasMoves := false
	if err == nil && c.old.IsBroken() {
		hasMoves, err = c.change.followMoves()
	}
	if hasMoves {
		oldTests, isWhole, err = c.tryOldTests(ctx, true)
	}
	if err != nil {
		return nil, false, err
	}
	if c.old.IsBroken() && len(c.change.support) > 0 {
		withOldSupport := c.old
		withNewSupport, isAll, err := c.tryOldTests(ctx, false)
		if err != nil {
			return nil, false, err
		}
		doubtsBase = c.old.Executed() > 0
		if doubtsBase {
			oldTests, isWhole = withNewSupport, isAll
		} else {
			c.old = withOldSupport
		}
	}
	if hadTests, err := c.baseHadTests(ctx); err != nil || !hadTests {
		return nil, false, err
	}
	findings, err = c.confirmed(ctx, oldTests, isWhole, c.old)
	return findings, doubtsBase, err
}

func (c *comparer) tryOldTests(ctx context.Context, withOldSupport bool) (t trial, isWhole bool, err error) {
	t = trial{what: "the base's tests on the new code", touched: c.change}
	t.tree, err = c.change.oldTestsOnNewCode(withOldSupport)
	if err != nil {
		return t, false, err
	}
	t.jobs, err = c.jobsIn(t.tree)
	if err != nil {
		return t, false, err
	}
	c.old, isWhole, err = c.try(ctx, t)
	return t, isWhole, err
}

// baseHadTests is false where the old tests failed only because there were none: a project's first tests weaken nothing.
func (c *comparer) baseHadTests(ctx context.Context) (bool, error) {
	if !c.old.Failed || c.old.Executed() > 0 || c.change.editsOldTests() {
		return true, nil
	}
	base, err := c.tryBase(ctx)
	return !base.Failed, err
}

// confirmed compares a trial with the change's own run. Whatever it would blame, it runs once more.
func (c *comparer) confirmed(ctx context.Context, t trial, isWhole bool, old compare.Run) ([]compare.Finding, error) {
	own := trial{what: "the change's tests", tree: c.Tree, jobs: c.jobs, touched: t.touched}
	now := c.now
	var err error
	// Counts can be compared only between runs of the same width, and names only where both have them.
	isTried := (old.IsComplete && !now.IsComplete) || (!old.IsComplete && !isWhole)
	if isTried {
		if now, _, err = c.try(ctx, own); err != nil {
			return nil, err
		}
	}
	findings := compare.Weakened(old, now, c.change.texts)
	if len(findings) > 0 {
		if old, _, err = c.try(ctx, t); err != nil {
			return nil, err
		}
		// A test that fails for being run in a checkout does so in the change's own version too.
		if old.Failed && !isTried {
			if now, _, err = c.try(ctx, own); err != nil {
				return nil, err
			}
		}
		findings = compare.Confirmed(findings, compare.Weakened(old, now, c.change.texts))
	}
	if isWhole || !old.Failed || !now.Failed || c.now.Failed {
		return findings, nil
	}
	// These tests cannot be run apart from the rest, so only a whole run can judge them.
	t.touched = nil
	c.old, _, err = c.try(ctx, t)
	if err != nil {
		return nil, err
	}
	return c.confirmed(ctx, t, true, c.old)
}

// hasShrunk reports whether the evidence on the base has more passing tests than the change has, or fewer skipped ones.
func (c *comparer) hasShrunk() (bool, error) {
	evidence, err := c.Gate.Evidence(c.Stage, c.Team, c.Base)
	before := evidence.Counts(c.need)
	switch now := c.now.Counts; {
	case before == nil:
		// With nothing to go by, only old tests that did not execute are a reason to look.
		return c.old.Counts != nil && c.old.Counts.Skipped > 0, err
	case now == nil:
		return before.Passed > 0, err
	default:
		return now.Passed < before.Passed || now.Skipped > before.Skipped, err
	}
}

// byBase runs the base as it was, on this machine. What fails there is not the change's doing.
func (c *comparer) byBase(ctx context.Context) ([]compare.Finding, error) {
	base, err := c.tryBase(ctx)
	if err != nil || base.Executed() == 0 {
		return nil, err
	}
	t, err := c.baseTrial()
	if err != nil {
		return nil, err
	}
	findings, err := c.confirmed(ctx, t, true, base)
	return slices.DeleteFunc(findings, func(f compare.Finding) bool { return f.How == notes.Fails || f.How == notes.Broken }), err
}

func (c *comparer) baseTrial() (trial, error) {
	jobs, err := c.jobsIn(c.Base)
	return trial{what: "the base", tree: c.Base, jobs: jobs}, err
}

func (c *comparer) tryBase(ctx context.Context) (compare.Run, error) {
	t, err := c.baseTrial()
	if err != nil {
		return compare.Run{}, err
	}
	run, _, err := c.try(ctx, t)
	return run, err
}

// jobsIn returns the commands that meet the need in another tree, where detection may find others.
func (c *comparer) jobsIn(tree git.ID) ([]Job, error) {
	files, err := treeFiles(c.Repo, tree)
	if err != nil {
		return nil, err
	}
	// A base whose manifest cannot be read, or that lacks the project, has no tests to run.
	plan, _ := NewPlan(In(files), []gate.Need{c.need})
	return plan.Jobs, nil
}

// unproven runs the change's tests against the old code, if it has any new ones.
func (c *comparer) unproven(ctx context.Context) ([]string, error) {
	if !c.change.touchesTests() || (c.now.IsComplete && !compare.HasNew(c.old, c.now, c.change.texts)) || c.now.Counts == nil {
		return nil, nil
	}
	tree, err := c.change.newTestsOnOldCode()
	if err != nil {
		return nil, err
	}
	run := c.now
	if tree != c.Tree {
		t := trial{what: "the new tests on the old code", tree: tree, jobs: c.jobs, touched: c.change, limit: c.limit}
		run, _, err = c.session.try(ctx, t)
	}
	return compare.Unproven(c.old, run, c.change.texts), err
}

// passesOnOldCode reports whether a criterion that is met was met before the work too, and so shows nothing about it.
func (s *session) passesOnOldCode(ctx context.Context, r Result) (bool, error) {
	if r.Slot != detect.Criterion || r.Outcome != Pass || s.Base == "" || s.Base == s.Tree || s.Base == s.Repo.EmptyTree {
		return false, nil
	}
	change, err := s.sides()
	if err != nil || len(change.code) == 0 {
		return false, err
	}
	tree, err := change.newTestsOnOldCode()
	if err != nil {
		return false, err
	}
	evidence, err := s.Gate.Evidence(s.Stage, s.Team, tree)
	if e := r.among(evidence); e != nil || err != nil {
		return e != nil && e.Run.Result == notes.Passed, err
	}
	// A change that touches no test must not cost a second run of the project's suite.
	if r.Cached && !change.touchesTests() {
		return false, nil
	}
	run, err := s.tryOnce(ctx, trial{what: "the old code", tree: tree, jobs: []Job{r.Job}, asUsual: true, limit: patience(r)})
	return !run.Failed && (run.Counts == nil || run.Executed() > 0), err
}

func (s *session) sides() (change *sides, err error) {
	if s.change == nil {
		s.change, err = splitChange(s.Repo, s.Base, s.Tree)
	}
	return s.change, err
}

// giveReasons puts the author's reason beside each weakened test, and reports whether that is news. A reason is for
// the tests that have none yet or, if all have, for all. It is remembered, so that later commits need not repeat it.
func (s *session) giveReasons(c *notes.Comparison) (hasChanged bool) {
	if len(c.Weakened) == 0 {
		return false
	}
	// On a work branch a reason outlasts a rebase. On a protected one it must not pass to the next change.
	branch, _ := s.Repo.SymbolicRef("HEAD")
	if rules, _ := s.Gate.Current(); branch == "" || rules == nil || rules.Protects(strings.TrimPrefix(branch, "refs/heads/")) {
		branch = string(c.Base)
	}
	file := memoOf(s.Repo, "reasons", branch)
	given, _ := recallMemo[map[string]string](file)
	if given == nil {
		given = map[string]string{}
	}
	key := func(w notes.Weakened) string { return c.Slot + " " + c.Project + " " + string(w.How) + " " + w.Test }
	lacksReason := func(w notes.Weakened) bool { return cmp.Or(given[key(w)], w.Reason) == "" }
	isForAll := !slices.ContainsFunc(c.Weakened, lacksReason)
	for i, w := range c.Weakened {
		if s.Reason != "" && (isForAll || lacksReason(w)) {
			given[key(w)] = s.Reason
		}
		c.Weakened[i].Reason = cmp.Or(given[key(w)], w.Reason)
		hasChanged = hasChanged || c.Weakened[i].Reason != w.Reason
	}
	if s.Reason != "" {
		keepMemo(file, given)
	}
	return hasChanged
}

func (s *session) recordComparison(c *notes.Comparison) error {
	return s.sign(notes.Record{Kind: notes.Compare, Tests: c}, func(e *notes.Entry) bool {
		return e.Kind == notes.Compare && e.Tests.Same(c)
	})
}
