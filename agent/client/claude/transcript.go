package claude

import (
	"cmp"
	"strconv"
	"time"

	"rein/agent/client"
	"rein/internal/tokens"
)

var transcripts = client.Transcripts{
	Folders: []string{"projects"},
	Marks:   []string{`_tokens"`, `:"assistant"`},
	Needs:   func(rowType string, _ []byte) bool { return rowType == "assistant" },
	Reader:  func(string) client.RowReader { return transcript{}.read },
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
	Parent    string    `json:"parentUuid"`
	Message   struct {
		ID    string   `json:"id"`
		Model string   `json:"model"`
		Usage rowUsage `json:"usage"`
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

// A rowUsage sums up the model's own passes over the context. A server's tool, such as the advisor, leads to several.
type rowUsage struct {
	apiUsage[client.Count] `json:",inline"`
	Iterations             []iteration `json:"iterations"`
}

type iteration struct {
	apiUsage[int64] `json:",inline"`
	Type            string `json:"type"`
	Model           string `json:"model"`
}

// isAide reports whether the iteration is left out of the response's own counts.
func (i iteration) isAide() bool { return i.Type == "advisor_message" || i.Type == "compaction" }

// firstPrompt is what the response's first pass read, which is all that its early rows know of.
func (u rowUsage) firstPrompt() int64 {
	for _, i := range u.Iterations {
		if !i.isAide() {
			return cmp.Or(i.tokens().Prompt(), u.tokens().Prompt())
		}
	}
	return u.tokens().Prompt()
}

// A transcript is the state of reading one file: the latest response under each id.
type transcript map[string]response

type response struct {
	instance, request string
	lastRow           string // its UUID
	prompt            int64
}

// goesOnIn reports whether a row with the response's id is one more of its blocks. Tool results may
// stand between those, but the next response always has more to read. A relay may state the
// prompt only in the last row, or estimate it before that.
func (last response) goesOnIn(r *row) bool {
	if last.request != "" && r.Request != "" && last.request != r.Request {
		return false
	}
	followsAtOnce := r.Parent != "" && r.Parent == last.lastRow
	return followsAtOnce || last.prompt == 0 || last.prompt == r.Message.Usage.firstPrompt()
}

// instanceOf names a row's response by its first row, which a fork copies.
func (t transcript) instanceOf(id string, r *row) string {
	prompt := r.Message.Usage.firstPrompt()
	last, seen := t[id]
	if !seen || !last.goesOnIn(r) {
		last.instance = strconv.FormatInt(r.Time.UnixMilli(), 10) + " " + strconv.FormatInt(prompt, 10)
	}
	t[id] = response{last.instance, r.Request, r.UUID, prompt}
	return last.instance
}

func (t transcript) read(line []byte) (client.Row, error) {
	var r row
	if err := client.DecodeRow(line, &r); err != nil {
		return client.Row{}, err
	}
	if r.Type != "assistant" {
		return client.Row{Understood: r.Dir != "", Dir: r.Dir}, nil
	}
	id := cmp.Or(r.Message.ID, r.Request, r.UUID)
	found := client.Row{
		Understood: true, Session: r.Session, Dir: r.Dir, Branch: r.Branch,
		IsResponse: true, ID: id, Instance: t.instanceOf(id, &r), Time: r.Time,
		Model: r.Message.Model, Subagent: r.Sidechain, Usage: r.Message.Usage.tokens(),
	}
	for _, i := range r.Message.Usage.Iterations {
		if i.isAide() {
			found.Aides = append(found.Aides, client.Aide{Model: cmp.Or(i.Model, r.Message.Model), Usage: i.tokens()})
		} else {
			found.Context = max(found.Context, i.tokens().Prompt())
		}
	}
	return found, nil
}
