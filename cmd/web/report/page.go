package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"rein/cmd/web/look"
	"rein/gate"
	"rein/internal/text"
	"rein/notes"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// How many lines a summary lists, and how many rows the table starts with.
const (
	maxListed      = 8
	maxDefinitions = 12
	maxRows        = 50
)

// A standing is a commit's state as the page groups it.
type standing int

const (
	byPerson standing = iota
	byModel
	inRange
	late
	overridden
	unreviewed
	rejected
	byBot
	notNeeded
)

// standings is in that order.
func standings() []series {
	return []series{
		{Label: "By a person", Class: "person"}, {Label: "By a model alone", Class: "model"}, {Label: "In a range only", Class: "range"},
		{Label: "Approved late", Class: "late"}, {Label: "Overridden", Class: "overridden"},
		{Label: "Unreviewed", Class: "unreviewed"}, {Label: "Rejected", Class: "rejected"},
		{Label: "A bot's own", Class: "automatic"}, {Label: "None needed", Class: "none"},
	}
}

func (c Commit) standing() standing {
	switch c.State {
	case gate.Approved, gate.Carried, gate.InRange:
		if c.Unshown {
			return inRange
		}
		if slices.ContainsFunc(c.Reviewers, func(r gate.Reviewer) bool { return r.ByHand }) {
			return byPerson
		}
		return byModel
	case gate.ByBot:
		return byBot
	case gate.Overridden:
		return overridden
	case gate.Late:
		return late
	case gate.Rejected:
		return rejected
	case gate.Merged, gate.Exempt:
		return notNeeded
	default:
		return unreviewed
	}
}

// A row is a commit as the table shows it.
type row struct {
	ID, Date, Subject, Author, Reviewers, Agent, Definition string
	Weakened                                                []string
	Override                                                string
	Class, Label                                            string
	Checks                                                  notes.Result
	Folded                                                  bool
}

// A ranking is the first of some counts, each with a bar for its share of the whole.
type ranking struct {
	Class string
	Lines []rank
	More  int
}

type rank struct{ Name, Count, Width string }

type page struct {
	Report
	Policy                                        string
	Style                                         template.CSS
	Script                                        template.JS
	Period                                        string
	Review, Authors, Results, Stops, Spending     chart
	Rows                                          []row
	Concerns                                      []concern
	Recent                                        []Definition
	MaxRows                                       int
	ByPerson, ByModel, ByAgent, ByRule, ByModelID ranking
}

// shown makes anyone's words one inert line of a bounded length.
func shown(s string) string { return text.Safe(text.Cut(s, 300)) }

func rankingOf(class string, counts []Count, whole int64, format func(int64) string) ranking {
	r := ranking{Class: class, More: max(0, len(counts)-maxListed)}
	for _, c := range counts[:len(counts)-r.More] {
		r.Lines = append(r.Lines, rank{shown(c.Name), format(c.Count), position(float64(c.Count) / float64(max(1, whole)))})
	}
	return r
}

func (c Commit) row(as series) row {
	r := row{ID: c.ID.Short(), Date: c.Landed.Format(time.DateOnly), Subject: shown(c.Subject), Author: shown(c.Author),
		Agent: shown(c.Agent), Definition: shown(cmp.Or(c.title, c.Definition)), Class: as.Class, Label: as.Label, Checks: c.checks()}
	if c.AgentHint != "" {
		r.Agent = shown(c.AgentHint) + " (trailer only)"
	}
	for _, w := range c.Weakened[:min(len(c.Weakened), maxListed)] {
		line := cmp.Or(w.Test, "the whole run") + " (" + string(w.How) + ")"
		if w.Reason != "" {
			line += ": " + w.Reason
		}
		r.Weakened = append(r.Weakened, shown(line))
	}
	if o := c.Override; o != nil {
		r.Override = shown("Override by " + o.Signer() + ": " + o.Reason)
	}
	var names []string
	for _, reviewer := range c.Reviewers {
		names = append(names, shown(reviewer.String()))
	}
	r.Reviewers = strings.Join(names, ", ")
	return r
}

func (r Report) period() string {
	const day = "2 Jan 2006"
	first, last := r.Since.Local().Format(day), r.Until.Add(-time.Second).Local().Format(day)
	if first == last {
		return first
	}
	return first + " to " + last
}

// firstDay is where the charts start, so that a young project's are not mostly blank.
func firstDay(since time.Time, points []point) time.Time {
	if len(points) == 0 {
		return since
	}
	return days.start(slices.MinFunc(points, func(a, b point) int { return a.time.Compare(b.time) }).time)
}

func newPage(r Report) page {
	hash := func(s string) string {
		sum := sha256.Sum256([]byte(s))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	css := look.CSS + style
	p := page{
		Report: r, Style: template.CSS(css), Script: template.JS(script), MaxRows: maxRows,
		Policy: "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hash(css) + "; script-src " + hash(script),
		Period: r.period(),
		Recent: r.Definitions[:min(len(r.Definitions), maxDefinitions)],

		ByPerson:  rankingOf("person", r.People, int64(r.Totals.NeedReview), number),
		ByModel:   rankingOf("model", r.Models, int64(r.Totals.NeedReview), number),
		ByAgent:   rankingOf("agent", r.Agents, int64(r.Totals.Changes), number),
		ByRule:    rankingOf("late", r.Guard.Rules, int64(r.Guard.Stops), number),
		ByModelID: rankingOf("agent", r.Tokens.Models, r.Tokens.Total, short),
	}
	var reviews, authors, results []point
	as := standings()
	for i, c := range r.Commits {
		s := c.standing()
		p.Rows = append(p.Rows, c.row(as[s]))
		p.Rows[i].Folded = i >= maxRows
		reviews = append(reviews, point{c.Landed, int(s), 1})
		results = append(results, point{c.Landed, slices.Index([]notes.Result{notes.Passed, notes.Failed, ""}, c.checks()), 1})
		if c.isChange {
			authors = append(authors, point{c.Landed, one(c.Agent == "") + one(c.Agent == "" && c.AgentHint == ""), 1})
		}
	}
	p.Concerns = concernsOf(r.Commits, p.Rows)
	since := firstDay(r.Since, slices.Concat(reviews, r.Guard.points, r.Tokens.points))
	p.Review = newChart("Commits by review", "Commits", since, r.Until, as, reviews)
	p.Authors = newChart("Commits by agents", "Commits", since, r.Until,
		[]series{{Label: "Agent, signed", Class: "agent"}, {Label: "Agent, trailer only", Class: "hint"}, {Label: "No sign of an agent", Class: "none"}}, authors)
	p.Results = newChart("Commits by their checks", "Commits", since, r.Until,
		[]series{{Label: "Passed", Class: "person"}, {Label: "Failed", Class: "unreviewed"}, {Label: "No record", Class: "none"}}, results)
	p.Stops = newChart("Calls that the guard stopped", "Calls", since, r.Until,
		[]series{{Label: "Put to a person", Class: "late"}, {Label: "Blocked", Class: "unreviewed"}}, r.Guard.points)
	p.Spending = newChart("Tokens spent", "Tokens", since, r.Until,
		[]series{{Label: "New input and output", Class: "agent"}, {Label: "Read from cache", Class: "hint"}}, r.Tokens.points)
	return p
}

// WriteHTML writes the report as a page that needs no other file.
func (r Report) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"shown": shown, "percent": percent, "short": short, "exact": number,
		"n": func(n int) string { return number(int64(n)) },
	}).Parse(markup)
	if err != nil {
		return fmt.Errorf("the page's template: %w", err)
	}
	return t.Execute(w, newPage(r))
}
