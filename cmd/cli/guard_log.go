package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"rein/gate/guard/ledger"
	"rein/internal/text"
)

const emptyGuardLog = "The guard's log is empty."

func (s *session) guardEntries(l ledger.Ledger) ([]ledger.Entry, error) {
	entries, damaged, err := l.Entries()
	if damaged > 0 {
		s.warn("skipped " + text.Count(damaged, "damaged line") + " of the log in " + l.Dir)
	}
	return entries, err
}

func (s *session) guardLog(ctx *cli.Context, l ledger.Ledger) error {
	limit := ctx.Int("limit")
	if limit < 0 {
		return usageError("--limit cannot be negative")
	}
	entries, err := s.guardEntries(l)
	if limit > 0 {
		entries = entries[max(0, len(entries)-limit):]
	}
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			Entries []ledger.Entry `json:"entries"`
		}{append([]ledger.Entry{}, entries...)})
	case len(entries) == 0:
		s.say(emptyGuardLog)
	}
	var t table
	for _, e := range entries {
		t = append(t, []string{e.Time.Local().Format(time.DateTime), string(e.Event), e.Agent, e.Verdict.Rule, e.Request, e.Call.Gist(100)})
	}
	t.print(s.stdout, "")
	return nil
}

func (s *session) guardStats(_ *cli.Context, l ledger.Ledger) error {
	entries, err := s.guardEntries(l)
	stats := ledger.Count(entries)
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(stats)
	case len(entries) == 0:
		s.say(emptyGuardLog)
		return nil
	}
	s.say(text.Count(stats.Calls, "call") + " met a rule since " + stats.Since.Local().Format(time.DateTime))
	var t table
	addCounts(&t, "events", stats.Events)
	addCounts(&t, "rules", stats.Rules)
	addCounts(&t, "agents", stats.Agents)
	t.print(s.stdout, "  ")
	return nil
}

func addCounts[K ~string](t *table, label string, counts map[K]int) {
	mostFirst := func(a, b K) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }
	for _, key := range slices.SortedFunc(maps.Keys(counts), mostFirst) {
		t.add(label, fmt.Sprintf("%5d %s", counts[key], key))
	}
}
