package usage

import (
	"cmp"

	"rein/internal/tokens"
)

// A claudeRow is one block of a response. Each repeats the response's id and usage.
type claudeRow struct {
	Session   string `json:"sessionId"`
	Dir       string `json:"cwd"`
	Branch    string `json:"gitBranch"`
	Sidechain bool   `json:"isSidechain"`
	Request   string `json:"requestId"`
	UUID      string `json:"uuid"`
	Message   struct {
		ID    string `json:"id"`
		Model string `json:"model"`
		Usage struct {
			Input      count `json:"input_tokens"`
			CacheRead  count `json:"cache_read_input_tokens"`
			CacheWrite count `json:"cache_creation_input_tokens"`
			Output     count `json:"output_tokens"`
		} `json:"usage"`
	} `json:"message"`
}

func (f *clientFile) claude(r *row) error {
	agent, u := Claude, r.Message.Usage
	if r.Sidechain {
		agent = ClaudeSubagent
	}
	return f.add(cmp.Or(r.Message.ID, r.Request, r.UUID), Response{
		Time: r.Time, Model: r.Message.Model, Agent: agent,
		Usage: tokens.Usage{Input: int64(u.Input), CacheRead: int64(u.CacheRead), CacheWrite: int64(u.CacheWrite), Output: int64(u.Output)},
	}, origin{r.Session, cmp.Or(r.Dir, f.dir), r.Branch})
}
