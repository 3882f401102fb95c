package codex

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/internal/tokens"
)

var transcripts = client.Transcripts{
	Folders: []string{"sessions", "archived_sessions"},
	Marks:   []string{`_tokens"`, `_context"`, `_meta"`},
	Needs:   needs,
	Reader:  func(name string) client.RowReader { return (&rollout{name: name}).read },
}

func needs(rowType string, line []byte) bool {
	isCount := rowType == "event_msg" && bytes.Contains(line, []byte(`"token_count"`))
	return isCount || slices.Contains([]string{"token_usage_record", "session_meta", "turn_context"}, rowType)
}

type row struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"timestamp"`
	Payload struct {
		Type         string         `json:"type"`
		ID           string         `json:"id"`
		Session      string         `json:"session_id"`
		ForkedFrom   string         `json:"forked_from_id"`
		Dir          string         `json:"cwd"`
		Source       jsontext.Value `json:"source"` // a word, or an object for a subagent
		ThreadSource string         `json:"thread_source"`
		Model        string         `json:"model"`
		Response     string         `json:"response_id"`
		Usage        counted        `json:"usage"`
		Total        counted        `json:"thread_token_usage"`
		Info         struct {
			Total counted `json:"total_token_usage"`
			Last  counted `json:"last_token_usage"`
		} `json:"info"`
	} `json:"payload"`
}

// In an apiUsage the input includes the cached tokens, and the output the reasoning.
type apiUsage[N ~int64] struct {
	Input      N `json:"input_tokens"`
	CacheRead  N `json:"cached_input_tokens"`
	CacheWrite N `json:"cache_write_input_tokens"`
	Output     N `json:"output_tokens"`
}

type counted = apiUsage[client.Count]

func (u apiUsage[N]) tokens() tokens.Usage {
	uncached := u.Input - u.CacheRead - u.CacheWrite
	return tokens.Usage{Input: int64(uncached), CacheRead: int64(u.CacheRead), CacheWrite: int64(u.CacheWrite), Output: int64(u.Output)}
}

// A rollout is the state of reading one thread's file.
type rollout struct {
	name, session, dir, model string
	lineage                   string // the thread that a fork's copied history comes from
	subagent, hasRecords      bool
}

func (f *rollout) read(line []byte) (client.Row, error) {
	var r row
	if err := client.DecodeRow(line, &r); err != nil {
		return client.Row{}, err
	}
	p := &r.Payload
	f.dir = cmp.Or(f.dir, p.Dir)
	switch {
	case r.Type == "session_meta":
		f.lineage = cmp.Or(p.ForkedFrom, p.ID)
		if f.session == "" { // later ones are copies of its ancestors'
			f.session = cmp.Or(p.Session, p.ID)
			f.subagent = p.ThreadSource == "subagent" || bytes.Contains(p.Source, []byte(`"subagent"`))
		}
	case r.Type == "turn_context":
		f.model = p.Model
	case r.Type == "token_usage_record":
		f.hasRecords = true
		response := f.response(p.Response, &r, p.Usage)
		response.Instance, response.Replaces = fmt.Sprint(p.Total), f.totalID(p.Total)
		return response, nil
	case r.Type == "event_msg" && p.Type == "token_count" && !f.hasRecords:
		return f.response(f.totalID(p.Info.Total), &r, p.Info.Last), nil
	case r.Type != "event_msg" && p.Dir == "":
		return client.Row{}, nil
	}
	return client.Row{Understood: true, Dir: f.dir}, nil
}

// totalID names a response of an older rollout, which has no id, by the running
// total that it brought the thread to. The same total is often written twice.
func (f *rollout) totalID(total counted) string { return fmt.Sprint(cmp.Or(f.lineage, f.name), total) }

func (f *rollout) response(id string, r *row, used counted) client.Row {
	return client.Row{
		Understood: true, Session: f.session, Dir: f.dir,
		IsResponse: true, ID: id, Time: r.Time, Model: cmp.Or(r.Payload.Model, f.model), Subagent: f.subagent, Usage: used.tokens(),
	}
}
