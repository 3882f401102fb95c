package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/project/blame"
)

func (s *session) blameCommand() *cli.Command {
	var ranges lineRanges
	return &cli.Command{
		Name: "blame", ArgsUsage: "[REVISION] FILE", Usage: "show who approved each line of a file, and which agent wrote it",
		Flags: []cli.Flag{
			&cli.GenericFlag{Name: "L", Value: &ranges, Usage: "show only the lines in `RANGE`, such as 10,40 or :NAME"},
			jsonFlag(),
		},
		Action: s.inRepo(func(ctx *cli.Context) error { return s.blame(ctx.Args().Slice(), ranges) }),
	}
}

// lineRanges collects each -L whole, where a list flag would split it at the comma.
type lineRanges []string

func (r *lineRanges) String() string { return strings.Join(*r, " ") }

func (r *lineRanges) Set(value string) error {
	*r = append(*r, value)
	return nil
}

func (s *session) blame(args, ranges []string) error {
	if len(args) == 0 {
		return usageError("name a file; see: rein blame --help")
	}
	query := blame.Query{File: args[len(args)-1], Ranges: ranges}
	if len(args) > 1 {
		query.Revision = args[0]
	}
	result, err := blame.File(s.project, query)
	if err != nil {
		return err
	}
	s.warnOfNoRecords()
	if s.json {
		err = s.printJSON(result)
	} else {
		s.printBlame(result)
	}
	if err != nil || !result.IsCutOff() {
		return err
	}
	s.printProblem("cannot tell", *gate.TooShallow())
	return errCannotTell
}

// printBlame puts a heading over each run of lines that share a commit.
func (s *session) printBlame(r blame.Result) {
	s.clearProgress()
	out, commits := bufio.NewWriter(s.stdout), r.ByID()
	for i, line := range r.Lines {
		if i == 0 || line.Commit != r.Lines[i-1].Commit || line.FormerPath != r.Lines[i-1].FormerPath {
			_, _ = out.WriteString(blameHeading(commits[line.Commit], line.FormerPath))
		}
		row := fmt.Sprintf("%6d | %s", line.Number, text.Safe(expandTabs(line.Text)))
		_, _ = out.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	_, _ = out.WriteString(blameSummary(r) + "\n")
	_ = out.Flush() // the output remembers a failure
}

func expandTabs(line string) string { return strings.ReplaceAll(line, "\t", "    ") }

// blameHeading wraps a commit's facts, and gives its subject whatever room they leave.
func blameHeading(c blame.Commit, formerPath string) string {
	const width, shortestSubject = 100, 16
	facts := blameFacts(c)
	if formerPath != "" {
		facts = append(facts, "in "+formerPath)
	}
	var heading string
	id := cmp.Or(c.ID.Short(), "------------")
	row := id + "  " + text.Safe(facts[0])
	room := func() int { return width - utf8.RuneCountInString(row) - len("; ;") }
	for _, fact := range facts[1:] {
		if fact = text.Safe(fact); utf8.RuneCountInString(fact) <= room() {
			row += "; " + fact
		} else {
			heading, row = heading+row+";\n", strings.Repeat(" ", len(id)+2)+fact
		}
	}
	if subject := text.Safe(c.Subject); subject != "" && room() >= min(shortestSubject, len(subject)) {
		row += ": " + text.Cut(subject, room())
	}
	return heading + row + "\n"
}

func blameFacts(c blame.Commit) []string {
	verdict := string(c.Standing)
	switch {
	case c.Standing == blame.Uncommitted:
		return []string{verdict}
	case c.Standing == blame.Unknown:
		return []string{verdict + ": this shallow clone ends here"}
	case c.Standing == blame.Approved && c.State != gate.Approved:
		verdict += " (" + string(c.State) + ")"
	case c.Standing == blame.ModelOnly, c.State == gate.Late:
		verdict += " approval"
	case c.State == gate.ByBot:
		verdict += " change signed"
	}
	// An override's signer is named with its reason.
	if len(c.Reviewers) > 0 && c.State != gate.Overridden {
		verdict += " by " + strings.Join(names(c.Reviewers), ", ")
	}
	facts := []string{verdict}
	if o := c.Override; o != nil {
		facts = append(facts, "override by "+o.Signer()+" "+inQuotes(text.OneLine(o.Reason, 60)))
	}
	if !c.Landed {
		facts = append(facts, "not landed")
	}
	for _, work := range c.Work {
		facts = append(facts, authorshipFact(work))
	}
	return append(facts, "author "+c.Author)
}

func inQuotes(s string) string { return `"` + s + `"` }

func authorshipFact(w gate.Authorship) string {
	var words []string
	if w.Agent != "" {
		words = append(words, "agent "+w.Agent)
	}
	if w.Definition != "" {
		words = append(words, "dod "+inQuotes(text.OneLine(cmp.Or(w.Title, w.Definition), 60)))
	}
	fact := strings.Join(words, ", ")
	if !w.Signed {
		fact += " (unsigned)"
	}
	return fact
}

func blameSummary(r blame.Result) string {
	var shares []string
	for _, share := range r.Summary {
		shares = append(shares, strconv.Itoa(share.Lines)+" "+string(share.Standing))
	}
	summary := text.Count(len(r.Lines), "line")
	if len(shares) > 0 {
		summary = "\n" + summary + ": " + strings.Join(shares, ", ")
	}
	if r.Unlanded > 0 {
		summary += "; " + strconv.Itoa(r.Unlanded) + " not landed"
	}
	return summary
}
