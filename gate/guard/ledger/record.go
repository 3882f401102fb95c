package ledger

import (
	"slices"

	"rein/gate/guard"
	"rein/internal/text"
)

// What is kept of each text, in bytes, and of each list.
const (
	maxLogged    = 2 << 10
	maxRequested = 16 << 10
	maxItems     = 50
)

const cutMarker = "…[cut]"

// A Record is a case as it is stored.
type Record struct {
	Agent   string        `json:"agent"`
	Session string        `json:"session,omitempty"`
	Call    guard.Call    `json:"call"`
	Verdict guard.Verdict `json:"verdict"`
	// Cut and Redacted say why the record shows less than the whole case.
	Cut      bool `json:"cut,omitempty"`
	Redacted bool `json:"redacted,omitempty"`
}

func (c Case) record(limit int) Record {
	return Record{Agent: c.Agent, Session: c.Session, Call: c.Call, Verdict: c.Verdict}.within(limit)
}

// within returns a copy without secrets, in which no text is longer than the limit.
func (r Record) within(limit int) Record {
	r.Verdict.Reasons = slices.Clone(r.Verdict.Reasons)
	texts := []*string{&r.Session, &r.Call.Dir, &r.Call.Command, &r.Call.Tool, &r.Call.Input, &r.Verdict.Summary}
	for i := range r.Verdict.Reasons {
		texts = append(texts, &r.Verdict.Reasons[i].Text)
	}
	for _, list := range []*[]string{&r.Call.Reads, &r.Call.Writes, &r.Call.Deletes, &r.Verdict.Files, &r.Verdict.Steps} {
		r.Cut = r.Cut || len(*list) > maxItems
		*list = slices.Clone((*list)[:min(len(*list), maxItems)])
		for i := range *list {
			texts = append(texts, &(*list)[i])
		}
	}
	for _, s := range texts {
		*s = r.keep(*s, limit)
	}
	return r
}

// keep searches only the start of a long text, and drops a margin at the end of
// that, where half a secret might not be recognised.
func (r *Record) keep(s string, limit int) string {
	const margin = 1 << 10
	start := text.Cut(s, limit+margin)
	kept := redact(start)
	r.Redacted = r.Redacted || kept != start
	if len(s) > limit+margin {
		limit = min(limit, max(0, len(kept)-margin))
	}
	if len(kept) <= limit {
		return kept
	}
	r.Cut = true
	kept = text.Cut(kept, limit)
	return kept[:len(kept)-len("…")] + cutMarker
}
