// Package report sums up how a stretch of history was reviewed and checked, and
// writes that as one HTML page. The gate judges; this package counts.
package report

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/notes"
	"rein/project"
)

// A Query chooses the commits that Tip adds to Target, and that landed in a period.
type Query struct {
	Name         string // of the branch or range
	Target, Tip  gate.ID
	Since, Until time.Time // either may be zero; Until is the first instant that does not count
	Now          time.Time
}

// A Report is the figures, and the commits behind them.
type Report struct {
	Project   string    `json:"project"`
	Name      string    `json:"name"`
	Tip       gate.ID   `json:"tip"`
	Since     time.Time `json:"since"`
	Until     time.Time `json:"until"`
	Generated time.Time `json:"generated"`

	Totals      Totals       `json:"totals"`
	People      []Count      `json:"people"` // by commits approved
	Models      []Count      `json:"models"` // the same, under the name of whoever ran the model
	Agents      []Count      `json:"agents"`
	Checks      []Slot       `json:"checks"`
	Definitions []Definition `json:"definitions"`
	Guard       Guard        `json:"guard"`
	Tokens      Tokens       `json:"tokens"`
	Commits     []Commit     `json:"commits"` // newest first
}

// Totals count commits.
type Totals struct {
	Commits int `json:"commits"`
	// These seven add up to NeedReview.
	ByPerson   int `json:"reviewed_by_person"`
	ByModel    int `json:"reviewed_by_model"` // and by no person
	InRange    int `json:"in_range"`          // of format 1, whose reviewer was shown only its result
	Unreviewed int `json:"unreviewed"`
	Rejected   int `json:"rejected"`
	Late       int `json:"late"`
	Overridden int `json:"overridden"` // and not reviewed since
	NeedReview int `json:"need_review"`
	// ByBot counts those that a bot landed inside its own paths, which need no review.
	ByBot int `json:"by_bot"`

	// Changes leaves merges and empty commits out. The next three are parts of it.
	Changes     int `json:"changes"`
	ByAgent     int `json:"by_agent"`
	AgentHinted int `json:"agent_hinted"`
	Defined     int `json:"defined"`

	ChecksPassed int `json:"checks_passed"`
	ChecksFailed int `json:"checks_failed"`
	// Weakening counts the commits that weaken tests. Their checks are not among those that passed.
	Weakening int `json:"weakening"`
}

// Reviewed counts the commits that an approval saw.
func (t Totals) Reviewed() int { return t.ByPerson + t.ByModel }

// InTime counts the commits that an approval covered before they landed.
func (t Totals) InTime() int { return t.Reviewed() + t.InRange }

// Slipped counts the commits that landed without the approval that they needed.
func (t Totals) Slipped() int { return t.NeedReview - t.InTime() }

// A Count is a name's number.
type Count struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

// A Slot counts the commits on which one kind of check ran.
type Slot struct {
	Name   string `json:"name"`
	Passed int    `json:"passed"`
	Failed int    `json:"failed"`
}

// A Definition is a definition of done, and the number of commits made under it.
type Definition struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Commits int    `json:"commits"`
}

// Build gathers a report from the local records, and from this machine's guard and agents.
func Build(p *project.Project, l ledger.Ledger, q Query) (r Report, err error) {
	r = Report{Project: filepath.Base(cmp.Or(p.Top, p.Repo.GitDir)), Name: q.Name, Tip: q.Tip, Since: q.Since, Until: q.Until, Generated: q.Now}
	if r.Commits, err = history(p, q); err != nil {
		return r, err
	}
	r.bound(q)
	r.count()
	if r.Guard, err = guardStops(p, l, r.Since, r.Until); err != nil {
		return r, err
	}
	r.Tokens, err = tokensSpent(p, r.Since, r.Until)
	return r, err
}

// bound closes an open period: a range takes the whole days on which it landed.
func (r *Report) bound(q Query) {
	last := q.Now
	if len(r.Commits) > 0 {
		byTime := func(a, b Commit) int { return a.Landed.Compare(b.Landed) }
		if q.Since.IsZero() {
			r.Since = days.start(slices.MinFunc(r.Commits, byTime).Landed)
		}
		if q.Since.IsZero() && q.Until.IsZero() {
			last = slices.MaxFunc(r.Commits, byTime).Landed
		}
	}
	if today := days.next(days.start(last)); r.Until.IsZero() || r.Until.After(today) {
		r.Until = today
	}
	if r.Since.IsZero() || !r.Since.Before(r.Until) {
		r.Since = r.Until.AddDate(0, 0, -1)
	}
}

func (r *Report) count() {
	people, models, agents := tally{}, tally{}, tally{}
	t, defined := &r.Totals, map[string]int{}
	r.Checks, r.Definitions = []Slot{}, []Definition{}
	for _, c := range r.Commits {
		t.add(c)
		for _, reviewer := range c.Reviewers {
			switch {
			case c.standing() != byPerson && c.standing() != byModel:
			case reviewer.ByHand:
				people[reviewer.Email]++
			default:
				models[reviewer.Email]++
			}
		}
		if c.Agent != "" {
			agents[c.Agent]++
		}
		if c.Definition != "" {
			if _, ok := defined[c.Definition]; !ok {
				defined[c.Definition] = len(r.Definitions)
				r.Definitions = append(r.Definitions, Definition{Name: c.Definition, Title: c.title})
			}
			r.Definitions[defined[c.Definition]].Commits++
		}
		for name, result := range c.Slots {
			i := slices.IndexFunc(r.Checks, func(s Slot) bool { return s.Name == name })
			if i < 0 {
				i, r.Checks = len(r.Checks), append(r.Checks, Slot{Name: name})
			}
			r.Checks[i].Passed += one(result == notes.Passed)
			r.Checks[i].Failed += one(result == notes.Failed)
		}
	}
	slices.SortFunc(r.Checks, func(a, b Slot) int { return cmp.Compare(a.Name, b.Name) })
	r.People, r.Models, r.Agents = people.ranked(), models.ranked(), agents.ranked()
}

func (t *Totals) add(c Commit) {
	s := c.standing()
	t.Commits++
	t.ByPerson += one(s == byPerson)
	t.ByModel += one(s == byModel)
	t.InRange += one(s == inRange)
	t.Late += one(s == late)
	t.Unreviewed += one(s == unreviewed)
	t.Rejected += one(s == rejected)
	t.Overridden += one(s == overridden)
	t.ByBot += one(s == byBot)
	t.NeedReview += one(s != notNeeded && s != byBot)
	t.Changes += one(c.isChange)
	t.ByAgent += one(c.Agent != "")
	t.AgentHinted += one(c.AgentHint != "")
	t.Defined += one(c.Definition != "")
	t.ChecksPassed += one(c.checks() == notes.Passed && len(c.Weakened) == 0)
	t.Weakening += one(len(c.Weakened) > 0)
	t.ChecksFailed += one(c.checks() == notes.Failed)
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

type tally map[string]int64

func (t tally) ranked() []Count {
	all := []Count{}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		all = append(all, Count{name, t[name]})
	}
	slices.SortStableFunc(all, func(a, b Count) int { return cmp.Compare(b.Count, a.Count) })
	return all
}
