package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"rein/agent/builtin/editor"
	"rein/agent/builtin/llm"
	"rein/agent/builtin/sessions"
	"rein/agent/builtin/setup"
	"rein/internal/markdown"
	"rein/project/identity"
)

// A Reader is the agent as a reviewer: it has a fresh history, can only read one
// folder, and takes no instructions from it.
type Reader struct {
	Model     llm.Model  `json:"-"`
	Name      string     `json:"model"`
	MaxTokens int        `json:"max_tokens"`
	MaxOutput int        `json:"max_output"`
	Effort    llm.Effort `json:"effort"`
}

// NewReader returns the reader that the user's settings describe or, in the agent's
// shell, the session's. Its error says why there is none.
func NewReader(s identity.Settings) (Reader, error) {
	if address := os.Getenv(relayVariable); address != "" {
		return dialRelay(address)
	}
	s.Agent.Model = cmp.Or(s.Reviewer.ReinModel, s.Agent.Model)
	c, err := setup.Layers{User: s.Agent}.Config()
	if err != nil {
		return Reader{}, err
	}
	return readerOf(c, c.Client(), c.Model), c.Ready()
}

func readerOf(c setup.Config, model llm.Model, name string) Reader {
	return Reader{model, name, int(c.MaxTokens), int(c.MaxOutput), llm.Effort(c.Effort)}
}

// Reader returns a reviewer on this session's endpoint. Its tokens count as the session's.
func (a *Agent) Reader() Reader {
	return readerOf(a.Config, metered{a}, cmp.Or(a.ReviewModel, a.State().Model))
}

type metered struct{ *Agent }

func (m metered) Send(ctx context.Context, r llm.Request, tell func(llm.Progress)) (llm.Reply, error) {
	reply, err := m.client.Send(ctx, r, tell)
	if err == nil && m.journal != nil {
		_ = m.record(sessions.Event{Kind: sessions.Spent, Model: r.Model, Usage: reply.Usage, Task: m.gates.Task()})
	}
	return reply, err
}

const (
	maxReadingSteps = 200
	maxCorrections  = 2
)

// A Question is what a Reader is asked.
type Question struct {
	Dir, Prompt string
	// Schema is the answer's, for the APIs that can hold a model to one.
	Schema string
	// Check says what is wrong with the form of an answer. The model is then asked again.
	Check func(answer string) error
	// Heard is called on each sign of life from the model.
	Heard func()
}

// Answer returns the model's last answer, which Check may still refuse.
func (r Reader) Answer(ctx context.Context, q Question) (string, error) {
	request := llm.Request{Model: r.Name, Tools: readingTools(), MaxTokens: r.MaxTokens, Effort: r.Effort, Schema: q.Schema,
		System: "You review work that someone else did. Your tools can only read the folder " + q.Dir + ".", Messages: []llm.Message{{Role: llm.User, Text: q.Prompt}}}
	var gauge llm.Gauge
	for step, corrections := 0, 0; step < maxReadingSteps; step++ {
		reply, err := r.Model.Send(ctx, request, func(p llm.Progress) {
			if p.Retry == "" {
				q.Heard()
			}
		})
		if err != nil {
			return "", err
		}
		q.Heard()
		if err := gauge.Check(ctx, r.Model, request, reply); err != nil {
			return "", err
		}
		if reply.Ending == llm.CutOff {
			return "", fmt.Errorf("the model did not finish its reply in %d tokens: raise agent.max_tokens", r.MaxTokens)
		}
		if reply.Ending != llm.Complete {
			return "", fmt.Errorf("the model did not finish its reply (%s)", reply.Ending)
		}
		asked := request
		request.Messages = append(request.Messages, reply.Message)
		for _, call := range reply.Message.Calls {
			words, err := r.read(q.Dir, call)
			if err != nil {
				words = "Error: " + err.Error()
			}
			request.Messages = append(request.Messages, llm.Message{Role: llm.Result, CallID: call.ID, Text: words, Failed: err != nil})
		}
		if len(reply.Message.Calls) > 0 {
			continue
		}
		answer := markdown.Unfenced(reply.Message.Answer())
		fault := q.Check(answer)
		if corrections++; fault == nil || corrections > maxCorrections {
			return answer, gauge.Confirm(ctx, r.Model, asked, reply)
		}
		request.Messages = append(request.Messages, llm.Message{Role: llm.User,
			Text: "That answer cannot be used: " + fault.Error() + ". Keep your judgement, and give it again in the form that was asked for."})
	}
	return "", errors.New("it gave no answer in 200 steps")
}

func (r Reader) read(dir string, call llm.Call) (string, error) {
	files := editor.Editor{MaxOutput: r.MaxOutput, Within: dir}
	switch call.Name {
	case searchTool:
		in, err := arguments[struct {
			Pattern string `json:"pattern"`
			Path    string `json:"path"`
		}](call)
		if err != nil {
			return "", err
		}
		return files.Search(in.Pattern, Absolute(dir, in.Path))
	case string(setup.Editor):
		in, err := arguments[editor.Input](call)
		if err != nil {
			return "", err
		}
		in.Path = Absolute(dir, in.Path)
		result, err := files.Do(in)
		return result.Text, err
	default:
		return "", unknownTool(call.Name, readingTools())
	}
}
