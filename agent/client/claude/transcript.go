package claude

import (
	"cmp"
	"time"

	"rein/agent/client"
	"rein/internal/tokens"
)

var transcripts = client.Transcripts{
	Folders: []string{"projects"},
	Marks:   []string{`_tokens"`, `:"assistant"`},
	Needs:   func(rowType string, _ []byte) bool { return rowType == "assistant" },
	Reader:  func(string) client.RowReader { return readRow },
}

// A row is one block of a response. Each repeats the response's id and usage.
type row struct {
	Type      string    `json:"type"`
	Time      time.Time `json:"timestamp"`
	Session   string    `json:"sessionId"`
	Dir       string    `json:"cwd"`
	Branch    string    `json:"gitBranch"`
	Sidechain bool      `json:"isSidechain"`
	Request   string    `json:"requestId"`
	UUID      string    `json:"uuid"`
	Message   struct {
		ID    string                 `json:"id"`
		Model string                 `json:"model"`
		Usage apiUsage[client.Count] `json:"usage"`
	} `json:"message"`
}

type apiUsage[N ~int64] struct {
	Input      N `json:"input_tokens"`
	CacheRead  N `json:"cache_read_input_tokens"`
	CacheWrite N `json:"cache_creation_input_tokens"`
	Output     N `json:"output_tokens"`
}

func (u apiUsage[N]) tokens() tokens.Usage {
	return tokens.Usage{Input: int64(u.Input), CacheRead: int64(u.CacheRead), CacheWrite: int64(u.CacheWrite), Output: int64(u.Output)}
}

func readRow(line []byte) (client.Row, error) {
	var r row
	if err := client.DecodeRow(line, &r); err != nil {
		return client.Row{}, err
	}
	if r.Type != "assistant" {
		return client.Row{Understood: r.Dir != "", Dir: r.Dir}, nil
	}
	return client.Row{
		Understood: true, Session: r.Session, Dir: r.Dir, Branch: r.Branch,
		IsResponse: true, ID: cmp.Or(r.Message.ID, r.Request, r.UUID), Time: r.Time,
		Model: r.Message.Model, Subagent: r.Sidechain, Usage: r.Message.Usage.tokens(),
	}, nil
}
