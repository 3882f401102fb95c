package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/notes"
	"rein/project/brief"
	"rein/project/comments"
	"rein/project/pulls"
)

func (s *session) briefCommand() *cli.Command {
	return &cli.Command{
		Name: "brief", ArgsUsage: changeArgument, Usage: "say what is known of the change, and where to look first",
		Description: "It reads the diff and the records. It runs no check, and asks no model.",
		Flags:       changeFlags(switchFlag("full", "cut no list short")),
		Action:      s.inRepo(s.reviewBrief),
	}
}

func (s *session) reviewBrief(ctx *cli.Context) error {
	c, err := s.change(ctx)
	if err != nil {
		return err
	}
	if _, err := s.project.RulesToReview(c, "rein review brief"); err != nil {
		return err
	}
	b, err := brief.Of(s.project, c)
	if err == nil {
		err = pulls.NoteGlance(s.project, c)
	}
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(b)
	}
	briefPrinter{s, b, ctx.Bool("full")}.print()
	return nil
}

// A briefPrinter keeps a brief to one screen, unless it is to be full.
type briefPrinter struct {
	s *session
	brief.Brief
	full bool
}

func (p briefPrinter) print() {
	p.printWith(p.approval())
	p.s.say("")
	p.s.say("Read it: rein review open " + p.Change.Name)
}

// printWith takes the lines on the change's approval, which someone who is about to give it does not need.
func (p briefPrinter) printWith(approval []string) {
	p.s.say(p.heading())
	var t table
	p.add(&t, "asked", 4, p.asked())
	p.add(&t, "done means", 5, p.definitions())
	p.add(&t, "checks", 3, p.checks())
	p.add(&t, "tests", 6, p.tests())
	p.add(&t, "findings", 3, each(p.Findings, findingLine))
	p.add(&t, "rejected", 3, each(p.Rejections, gate.Rejection.String))
	p.add(&t, "comments", 4, each(comments.Open(p.Threads), comments.Thread.Summary))
	p.add(&t, "approval", 5, approval)
	t.print(p.s.stdout, "  ")
	p.printFiles()
	p.printCommits()
}

func each[T any](items []T, line func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, line(item))
	}
	return lines
}

// shown is how many of a list's items to print. One more costs no more than the line that would count it.
func (p briefPrinter) shown(total, most int) int {
	if p.full || total <= most+1 {
		return total
	}
	return most
}

func (p briefPrinter) add(t *table, label string, most int, lines []string) {
	n := p.shown(len(lines), most)
	for _, line := range lines[:n] {
		t.add(label, line)
	}
	if n < len(lines) {
		t.add(label, "and "+text.Count(len(lines)-n, "more line")+" (--full)")
	}
}

func (p briefPrinter) heading() string {
	line := describe(p.Change)
	if p.Branch != "" {
		line = p.Branch + ": " + line
	}
	if len(p.Authors) > 0 {
		line += " by " + text.Some(p.Authors, 2)
	}
	landing := slices.DeleteFunc(slices.Clone(p.Files), func(f brief.File) bool { return f.Gone })
	return fmt.Sprintf("%s, %s, +%d -%d", line, text.Count(len(landing), "file"), p.Added, p.Removed)
}

// asked gives each prompt one line, unless the brief is full.
func (p briefPrinter) asked() (lines []string) {
	for _, prompt := range p.Asked {
		if p.full {
			lines = append(lines, strings.Split(strings.ReplaceAll(prompt.Text, "\n", "\n  "), "\n")...)
		} else {
			lines = append(lines, text.OneLine(prompt.Text, 110))
		}
	}
	return lines
}

// definitions spells out one definition's criteria. Of several, it spells out only those that are in doubt.
func (p briefPrinter) definitions() (lines []string) {
	isMet := func(c brief.Criterion) bool { return c.Standing == brief.Passes || c.Standing == brief.Ticked }
	var met []string
	for _, d := range p.Definitions {
		criteria := d.Criteria
		if len(p.Definitions) > 1 && !p.full {
			if criteria = slices.DeleteFunc(slices.Clone(criteria), isMet); len(criteria) == 0 {
				met = append(met, d.Title)
				continue
			}
		}
		lines = append(lines, d.Title)
		for _, c := range criteria {
			lines = append(lines, "  "+c.Standing.Words()+": "+cmp.Or(c.Text, c.Command, "a command that stays in its author's clone"))
		}
	}
	if len(met) > 0 {
		lines = append(lines, "met: "+text.Some(met, 3))
	}
	return lines
}

func (p briefPrinter) checks() []string {
	byResult := map[bool][]string{}
	for _, c := range p.Checks {
		name := c.Slot
		if c.Project != "." {
			name += " in " + c.Project
		}
		if c.Tests != nil {
			name += " (" + text.Count(c.Tests.Passed+c.Tests.Failed, "test") + ")"
		}
		byResult[c.Result == notes.Passed] = append(byResult[c.Result == notes.Passed], name)
	}
	var lines []string
	if failed := byResult[false]; len(failed) > 0 {
		lines = append(lines, "fail: "+text.Some(failed, 6))
	}
	if passed := byResult[true]; len(passed) > 0 {
		lines = append(lines, "pass: "+text.Some(passed, 6))
	}
	if len(lines) == 0 {
		return []string{"none has run on this tree"}
	}
	return lines
}

func (p briefPrinter) tests() (lines []string) {
	for _, tests := range p.Work.Tests {
		if !p.full {
			tests.OldFailures = nil
		}
		lines = append(lines, comparisonLines(tests.Comparison, tests.OldFailures)...)
	}
	if p.Work.IsUncompared {
		lines = append(lines, "changed, and not compared with the base's: "+howToCompare(p.Work, ""))
	}
	return lines
}

func findingLine(t comments.Thread) string {
	weight := "note"
	if t.Finding.Blocks() {
		weight = "blocking"
	}
	return weight + ": " + strings.TrimPrefix(t.Place()+": ", ": ") + text.OneLine(t.Last().Text, 100)
}

func (p briefPrinter) approval() (lines []string) {
	a := p.Approval
	if len(a.By) > 0 {
		lines = append(lines, strings.TrimSuffix("has: "+text.Some(names(a.By), 4)+", on "+a.Part, ", on "))
	}
	for _, problem := range a.Problems {
		lines = append(lines, "lacks: "+headline(problem))
	}
	n := p.shown(len(a.Owners), 10)
	lines = append(lines, a.Owners[:n]...)
	if n < len(a.Owners) {
		lines = append(lines, "and "+text.Count(len(a.Owners)-n, "more rule"))
	}
	if len(a.Candidates) > 0 {
		lines = append(lines, "can give it: "+text.Some(a.Candidates, 6))
	}
	if len(a.Problems) == 0 {
		what := map[gate.Stage]string{gate.AtMerge: "merge", gate.AtCommit: "commit"}[a.Stage]
		lines = append(lines, "nothing blocks the "+what)
	}
	return lines
}

func (p briefPrinter) printFiles() {
	var plain []brief.File
	folded := map[brief.Fold][]string{}
	for _, f := range p.Files {
		if f.Folded == "" || p.full {
			plain = append(plain, f)
		} else {
			folded[f.Folded] = append(folded[f.Folded], f.Path)
		}
	}
	var t table
	n := p.shown(len(plain), 10)
	for _, f := range plain[:n] {
		t = append(t, []string{fileName(f), fileCounts(f), cmp.Or(reasonsLine(f.Reasons, false), string(f.Folded))})
	}
	p.s.say("")
	p.s.say("Files, riskiest first:")
	t.print(p.s.stdout, "  ")
	p.sayRest(len(plain)-n, "more file", countFunc(plain[n:], func(f brief.File) bool { return len(f.Reasons) > 0 }))
	for _, fold := range []brief.Fold{brief.Generated, brief.LockFile, brief.Moved} {
		if files := folded[fold]; len(files) > 0 {
			p.s.say("  " + fold.Words(len(files)) + ": " + text.Some(files, 3))
		}
	}
}

func fileName(f brief.File) string {
	if f.From != "" {
		return f.From + " -> " + f.Path
	}
	return f.Path
}

func fileCounts(f brief.File) string {
	if f.Gone || f.Binary {
		return ""
	}
	return fmt.Sprintf("+%d -%d", f.Added, f.Removed)
}

func (p briefPrinter) printCommits() {
	if len(p.Commits) < 2 {
		return
	}
	var t table
	n := p.shown(len(p.Commits), 6)
	for _, c := range p.Commits[:n] {
		t = append(t, []string{c.ID.Short(), text.Cut(c.Subject, 50), reasonsLine(c.Reasons, true)})
	}
	p.s.say("")
	p.s.say("Commits, riskiest first:")
	t.print(p.s.stdout, "  ")
	p.sayRest(len(p.Commits)-n, "more commit", countFunc(p.Commits[n:], func(c brief.Commit) bool { return len(c.Reasons) > 0 }))
}

func (p briefPrinter) sayRest(rest int, noun string, withReasons int) {
	if rest > 0 {
		p.s.say(fmt.Sprintf("  and %s, %d with a reason (--full)", text.Count(rest, noun), withReasons))
	}
}

func countFunc[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// reasonsLine gives all of a file's reasons, and of a commit's the gravest with its file.
func reasonsLine(reasons []brief.Reason, ofCommit bool) string {
	if !ofCommit || len(reasons) == 0 {
		return strings.Join(each(reasons, func(r brief.Reason) string { return r.Text }), "; ")
	}
	line := reasons[0].Path + ": " + reasons[0].Text
	if len(reasons) > 1 {
		line += " (and " + text.Count(len(reasons)-1, "more reason") + ")"
	}
	return line
}
