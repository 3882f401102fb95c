package usage

import (
	"cmp"
	"slices"
	"time"

	"rein/internal/tokens"
)

// MaxPause is the longest gap between two responses that counts as wall time.
const MaxPause = 30 * time.Minute

// Totals sum up responses.
type Totals struct {
	tokens.Usage
	Responses   int64     `json:"responses"`
	PeakContext int64     `json:"peak_context"` // the most that a model read for one response
	WallMillis  int64     `json:"wall_ms"`
	First       time.Time `json:"first,omitzero"`
	Last        time.Time `json:"last,omitzero"`
}

// add takes responses in the order of their times.
func (t *Totals) add(r Response) {
	t.Usage, t.Responses, t.PeakContext = t.Plus(r.Usage), t.Responses+1, max(t.PeakContext, r.Context)
	if t.First.IsZero() {
		t.First = r.Time
	} else if r.Time.Sub(t.Last) <= MaxPause {
		t.WallMillis += r.Time.UnixMilli() - t.Last.UnixMilli()
	}
	t.Last = r.Time
}

// Tokens is the sum of the four kinds.
func (t Totals) Tokens() int64 { return total(t.Usage) }

// A Group is the totals of one model, agent or definition of done.
type Group struct {
	Name string `json:"name"`
	Totals
}

// A Report is a reading in sums. Its groups have the most tokens first.
type Report struct {
	Total        Totals   `json:"total"`
	Models       []Group  `json:"models"`
	Agents       []Group  `json:"agents"`
	Definitions  []Group  `json:"definitions"`
	DamagedLines int      `json:"damaged_lines"`
	Damaged      []Damage `json:"damaged"`
}

// Report sums up the responses.
func (r Reading) Report() Report {
	report := Report{
		Models:      r.by(func(r Response) string { return r.Model }),
		Agents:      r.by(func(r Response) string { return string(r.Agent) }),
		Definitions: r.by(func(r Response) string { return r.Definition }),
		Damaged:     append([]Damage{}, r.Damaged...),
	}
	for _, response := range r.Responses {
		report.Total.add(response)
	}
	for _, d := range r.Damaged {
		report.DamagedLines += d.Lines
	}
	return report
}

func (r Reading) by(nameOf func(Response) string) []Group {
	groups, index := []Group{}, map[string]int{}
	for _, response := range r.Responses {
		name := nameOf(response)
		if _, ok := index[name]; !ok {
			index[name], groups = len(groups), append(groups, Group{Name: name})
		}
		groups[index[name]].add(response)
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(b.Tokens(), a.Tokens()), cmp.Compare(a.Name, b.Name)) })
	return groups
}

// A Measure is one figure of a run's totals.
type Measure string

// The measures.
const (
	Responses   Measure = "responses"
	Tokens      Measure = "tokens"
	Input       Measure = "input"
	CacheRead   Measure = "cache_read"
	CacheWrite  Measure = "cache_write"
	Output      Measure = "output"
	PeakContext Measure = "peak_context"
	WallTime    Measure = "wall_ms"
)

// A Change is how one measure differs from the baseline's.
type Change struct {
	Measure  Measure  `json:"measure"`
	Baseline int64    `json:"baseline"`
	Value    int64    `json:"value"`
	Change   int64    `json:"change"`
	Percent  *float64 `json:"percent"` // nil where the baseline is 0
}

// Compare returns the change in each measure.
func Compare(baseline, t Totals) []Change {
	of := func(m Measure, old, value int64) Change {
		c := Change{m, old, value, value - old, nil}
		if old != 0 {
			c.Percent = new(100 * float64(c.Change) / float64(old))
		}
		return c
	}
	return []Change{
		of(Responses, baseline.Responses, t.Responses), of(Tokens, baseline.Tokens(), t.Tokens()),
		of(Input, baseline.Input, t.Input), of(CacheRead, baseline.CacheRead, t.CacheRead),
		of(CacheWrite, baseline.CacheWrite, t.CacheWrite), of(Output, baseline.Output, t.Output),
		of(PeakContext, baseline.PeakContext, t.PeakContext), of(WallTime, baseline.WallMillis, t.WallMillis),
	}
}
