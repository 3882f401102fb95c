package report

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"rein/agent/oversight/usage"
	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/project"
)

// Guard counts the calls that the guard stopped in this project, on this machine.
type Guard struct {
	Stops    int     `json:"stops"`
	Approved int     `json:"approved"` // requests that a person then approved
	Refused  int     `json:"refused"`
	Rules    []Count `json:"rules"`
	// LogStart is set where the log starts within the period.
	LogStart time.Time `json:"log_start,omitzero"`

	points []point
}

// Tokens counts what agents spent in this project, on this machine.
type Tokens struct {
	Total  int64   `json:"total"`
	Cached int64   `json:"cache_read"`
	Models []Count `json:"models"`

	points []point
}

func guardStops(p *project.Project, l ledger.Ledger, since, until time.Time) (g Guard, err error) {
	entries, _, err := l.Entries()
	if len(entries) > 0 && entries[0].Time.After(since) {
		g.LogStart = entries[0].Time.Local()
	}
	rules, isHere := tally{}, belongsTo(p)
	for _, e := range entries {
		if e.Time.Before(since) || !e.Time.Before(until) || !isHere(e.Call.Dir) {
			continue
		}
		switch e.Event {
		case ledger.Approved:
			g.Approved++
		case ledger.Refused:
			g.Refused++
		case ledger.Asked, ledger.Requested, ledger.Blocked:
			g.Stops++
			g.points = append(g.points, point{e.Time, one(e.Event == ledger.Blocked || e.Verdict.Action == gate.Deny), 1})
			// A user's own rule may be named by the command that it matches.
			if strings.HasPrefix(e.Verdict.Rule, ownPack+".") {
				e.Verdict.Rule = ownPack
			}
			rules[e.Verdict.Rule]++
		case ledger.Allowed, ledger.Passed:
		}
	}
	g.Rules = rules.ranked()
	return g, err
}

const ownPack = "own"

// belongsTo returns whether a folder is in one of the project's work trees, or in one
// that it made for delegated work and may since have removed.
func belongsTo(p *project.Project) func(dir string) bool {
	ours, _ := os.Stat(p.Repo.CommonDir)
	delegated, _ := p.WorkDir()
	known := map[string]bool{}
	return func(dir string) bool {
		if _, ok := known[dir]; !ok {
			known[dir] = delegated != "" && strings.HasPrefix(dir, delegated+"/")
			if place, ok := project.Find(dir); ok && !known[dir] {
				theirs, _ := os.Stat(filepath.Dir(place.StateDir()))
				known[dir] = os.SameFile(ours, theirs)
			}
		}
		return known[dir]
	}
}

func tokensSpent(p *project.Project, since, until time.Time) (t Tokens, err error) {
	var reading usage.Reading
	if p.Top != "" {
		reading, err = usage.Read(p, usage.Query{Since: since, Until: until})
	}
	models := tally{}
	for _, r := range reading.Responses {
		t.Total, t.Cached = t.Total+r.Usage.Total(), t.Cached+r.Usage.CacheRead
		models[r.Model] += r.Usage.Total()
		t.points = append(t.points, point{r.Time, 0, r.Usage.Total() - r.Usage.CacheRead}, point{r.Time, 1, r.Usage.CacheRead})
	}
	t.Models = models.ranked()
	return t, err
}
