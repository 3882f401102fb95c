package usage

import (
	"bytes"
	"cmp"
	"fmt"

	"rein/internal/tokens"

	"github.com/go-json-experiment/json/jsontext"
)

type codexPayload struct {
	Type         string         `json:"type"`
	ID           string         `json:"id"`
	Session      string         `json:"session_id"`
	ForkedFrom   string         `json:"forked_from_id"`
	Dir          string         `json:"cwd"`
	Source       jsontext.Value `json:"source"` // a word, or an object for a subagent
	ThreadSource string         `json:"thread_source"`
	Model        string         `json:"model"`
	Response     string         `json:"response_id"`
	Usage        codexUsage     `json:"usage"`
	Total        codexUsage     `json:"thread_token_usage"`
	Info         struct {
		Total codexUsage `json:"total_token_usage"`
		Last  codexUsage `json:"last_token_usage"`
	} `json:"info"`
}

// In a codexUsage the input includes the cached tokens, and the output the reasoning.
type codexUsage struct {
	Input      count `json:"input_tokens"`
	CacheRead  count `json:"cached_input_tokens"`
	CacheWrite count `json:"cache_write_input_tokens"`
	Output     count `json:"output_tokens"`
}

type codexState struct {
	session, model string
	lineage        string // the thread that a fork's copied history comes from
	subagent       bool
	hasRecords     bool
}

func (f *clientFile) codex(r *row) error {
	switch p := &r.Payload; {
	case r.Type == "session_meta":
		// Later ones are copies of its ancestors'.
		if f.lineage = cmp.Or(p.ForkedFrom, p.ID); f.session == "" {
			f.session = cmp.Or(p.Session, p.ID)
			f.subagent = p.ThreadSource == "subagent" || bytes.Contains(p.Source, []byte(`"subagent"`))
		}
	case r.Type == "turn_context":
		f.model = p.Model
	case r.Type == "token_usage_record":
		f.hasRecords = true
		f.found.drop(f.totalID(p.Total))
		return f.addCodex(p.Response, r, p.Usage)
	case r.Type == "event_msg" && p.Type == "token_count" && !f.hasRecords:
		return f.addCodex(f.totalID(p.Info.Total), r, p.Info.Last)
	}
	return nil
}

// totalID names a response of an older rollout, which has no id, by the running
// total that it brought the thread to. The same total is often written twice.
func (f *clientFile) totalID(total codexUsage) string {
	return fmt.Sprint(cmp.Or(f.lineage, f.name), total)
}

func (f *clientFile) addCodex(id string, r *row, u codexUsage) error {
	agent := Codex
	if f.subagent {
		agent = CodexSubagent
	}
	return f.add(id, Response{
		Time: r.Time, Model: cmp.Or(r.Payload.Model, f.model), Agent: agent,
		Usage: tokens.Usage{Input: int64(u.Input - u.CacheRead - u.CacheWrite), CacheRead: int64(u.CacheRead), CacheWrite: int64(u.CacheWrite), Output: int64(u.Output)},
	}, origin{session: f.session, dir: f.dir})
}
