package llm

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"rein/internal/testenv/model"
	"rein/project/identity"
)

const testKey = "sk-test/0123456789"

var services = map[identity.Provider]model.Service{identity.DeepSeek: model.DeepSeek, identity.OpenAI: model.LlamaCPP, identity.Anthropic: model.DeepSeek}

func fixedKey(key string) func() (string, error) { return func() (string, error) { return key, nil } }

// strict returns a client of a server that enforces the provider's rules.
func strict(t *testing.T, p identity.Provider, replies ...model.Reply) (*Client, *model.Server) {
	s := model.Start()
	t.Cleanup(s.Close)
	s.Enforce(model.Rules{Key: testKey, Window: 2000, Chat: services[p]})
	s.Play(model.InOrder(replies...))
	return &Client{Provider: p, BaseURL: s.URL, Key: fixedKey(testKey)}, s
}

func eachProvider(t *testing.T, test func(*testing.T, identity.Provider)) {
	for p := range services {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

func task() Request {
	return Request{
		Model: "m", System: "Use the tool.", MaxTokens: 100,
		Tools:    []Tool{{"bash", "Runs a command.", `{"type":"object","properties":{"command":{"type":"string"}}}`}},
		Messages: []Message{{Role: User, Text: "Run `true`, then say done."}},
	}
}

// step sends the request, and appends the reply and a result for each call, or else a prompt.
func step(t *testing.T, c *Client, r *Request) Reply {
	t.Helper()
	reply, err := c.Send(t.Context(), *r, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Messages = append(r.Messages, reply.Message)
	for _, call := range reply.Message.Calls {
		r.Messages = append(r.Messages, Message{Role: Result, CallID: call.ID})
	}
	if len(reply.Message.Calls) == 0 {
		r.Messages = append(r.Messages, Message{Role: User, Text: "Go on."})
	}
	return reply
}

func wantFault(t *testing.T, err error, fault Fault, phrase string) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); !ok || e.Fault != fault || !strings.Contains(e.Message, phrase) {
		t.Errorf("got %#v, want %s with %q", err, fault, phrase)
	}
}

func thinking(text string, r model.Reply) model.Reply {
	r.Reasoning = text
	return r
}

var ls = model.Reply{Tool: "bash", Input: `{"command": "ls"}`}

func TestAConversationKeepsTheRulesAndItsPrefix(t *testing.T) {
	eachProvider(t, func(t *testing.T, p identity.Provider) {
		broken := model.Reply{Tool: "bash", Input: `{"command":`, Text: "Looking."}
		c, s := strict(t, p, thinking("plan", model.Together(broken, ls)), thinking("more", model.Say("Found.")), ls)
		r := task()
		first := step(t, c, &r)
		if m := first.Message; m.Text != "Looking." || m.Reasoning[0].Text != "plan" || len(m.Calls) != 2 || m.Calls[0].Arguments != broken.Input || m.Calls[1].Arguments != ls.Input {
			t.Errorf("the reply is %+v", m)
		}
		if sent := s.Requests()[0]; first.Usage.Prompt() != int64(sent.Tokens()) || first.Usage.Output == 0 || sent.Key != testKey || sent.Model != "m" {
			t.Errorf("usage %+v for %q", first.Usage, sent)
		}
		for range 3 {
			step(t, c, &r)
		}
		var before []byte
		for _, sent := range s.Requests() {
			body := bytes.ReplaceAll(sent.Body, []byte(`,"cache_control":{"type":"ephemeral"}`), nil)
			if !bytes.HasPrefix(body, before) {
				t.Errorf("%s\ndoes not begin with\n%s", body, before)
			}
			before, _, _ = bytes.Cut(body, []byte(`],"stream"`))
		}
		if !bytes.Contains(before, []byte(`"plan"`)) || !bytes.Contains(before, []byte(`"more"`)) || len(s.Refusals()) > 0 {
			t.Errorf("refused %q; sent %s", s.Refusals(), before)
		}
	})
}

func TestBug17EmptyReasoningIsPassedBack(t *testing.T) {
	for _, p := range []identity.Provider{identity.DeepSeek, identity.OpenAI} {
		c, s := strict(t, p, ls, model.Say("One."))
		s.Enforce(model.Rules{Chat: model.DeepSeek})
		r := task()
		for range 3 {
			step(t, c, &r)
		}
		if body := s.Requests()[2].Body; bytes.Count(body, []byte(`"reasoning_content":""`)) != 2 {
			t.Errorf("%s sent %s", p, body)
		}
	}
}

func TestTheStrictServerRefusesBrokenHistory(t *testing.T) {
	call := Message{Role: Assistant, Calls: []Call{{"a", "bash", "{}", ""}}}
	eachProvider(t, func(t *testing.T, p identity.Provider) {
		c, _ := strict(t, p)
		for _, history := range [][]Message{{call, {Role: User, Text: "Well?"}}, {{Role: Result, CallID: "a"}}} {
			r := task()
			r.Messages = append(r.Messages, history...)
			_, err := c.Send(t.Context(), r, nil)
			wantFault(t, err, Rejected, "tool_")
		}
	})
	c, s := strict(t, identity.OpenAI)
	s.Enforce(model.Rules{Chat: model.DeepSeek})
	r := task()
	r.Messages = append(r.Messages, call, Message{Role: Result, CallID: "a"})
	_, err := c.Send(t.Context(), r, nil)
	wantFault(t, err, Rejected, "must be passed back")
}

func TestAnyHistorySuitsEveryProvider(t *testing.T) {
	eachProvider(t, func(t *testing.T, p identity.Provider) {
		c, s := strict(t, p)
		r := task()
		r.Messages = append(r.Messages,
			Message{Role: Assistant, Text: "\n", Reasoning: []Reasoning{{"reasoning", "hm", ""}},
				Calls: []Call{{"functions.bash:0", "bash", "[1]", "c2ln"}, {"b", "bash", "\"\xff", ""}}},
			Message{Role: Result, CallID: "functions.bash:0", Text: "bad \xff\x00 bytes"}, Message{Role: Result, CallID: "b", Failed: true},
			Message{Role: User, Text: "One."}, Message{Role: Assistant, Reasoning: []Reasoning{{"thinking", "only", "x"}}}, Message{Role: User, Text: "Two."},
			Message{Role: Assistant, Text: "Yes.", Reasoning: []Reasoning{{"thinking", "foreign", "x"}},
				Layout: []Part{{TextPart, 99, ""}}}, Message{Role: User, Text: "Three."})
		step(t, c, &r)
		if got := s.Requests()[0]; !slices.Equal(got.Results, []string{"bad \uFFFD\x00 bytes", noOutput}) || !strings.Contains(got.Text, "Two.") {
			t.Errorf("the server read %q", got)
		}
	})
}

func TestUnboundThinkingIsDroppedOnce(t *testing.T) {
	c, s := strict(t, identity.Anthropic, thinking("old", ls), thinking("new", ls))
	r := task()
	step(t, c, &r)
	r.System = "Changed."
	step(t, c, &r)
	step(t, c, &r)
	last := string(s.Requests()[2].Body)
	if len(s.Refusals()) != 1 || strings.Contains(last, `"old"`) || !strings.Contains(last, `"new"`) || strings.Count(last, "cache_control") != 3 {
		t.Errorf("refused %q; sent %s", s.Refusals(), last)
	}
}

func TestReasoningThatAServerRefusesIsLeftOut(t *testing.T) {
	c, s := strict(t, identity.OpenAI, thinking("plan", ls), model.Fail(http.StatusBadRequest, "property 'reasoning_content' is unsupported"))
	r := task()
	step(t, c, &r)
	step(t, c, &r)
	if body := s.Requests()[2].Body; bytes.Contains(body, []byte("reasoning")) {
		t.Errorf("sent %s", body)
	}
}

func TestKeysWindowsAndCutOffReplies(t *testing.T) {
	eachProvider(t, func(t *testing.T, p identity.Provider) {
		c, _ := strict(t, p, model.Reply{Text: "Half", Tool: "bash", Input: "{}", CutOff: true})
		r := task()
		r.Tools = nil
		if got := step(t, c, &r); got.Ending != CutOff || got.Message.Text != "Half" || got.Message.Calls != nil {
			t.Errorf("got %+v", got)
		}
		r.MaxTokens = 1990
		_, err := c.Send(t.Context(), r, nil)
		wantFault(t, err, Overflow, "window")
		for phrase, key := range map[string]func() (string, error){
			"set " + p.Defaults().KeyVariable: fixedKey(""),
			"refused the API key":             fixedKey("wrong"),
			"line break":                      fixedKey("a\nb"),
			"mode 0644":                       func() (string, error) { return "", errors.New("mode 0644") },
		} {
			c.Key = key
			_, err := c.Send(t.Context(), task(), nil)
			wantFault(t, err, BadKey, phrase)
		}
	})
}

func TestLive(t *testing.T) {
	eachProvider(t, func(t *testing.T, p identity.Provider) {
		d, r := p.Defaults(), task()
		if os.Getenv("REIN_TEST_LIVE") != "1" || os.Getenv(d.KeyVariable) == "" {
			t.Skipf("set REIN_TEST_LIVE=1 and %s to call the real service", d.KeyVariable)
		}
		if r.Model, r.MaxTokens = d.Model, 4096; r.Model == "" {
			if r.Model = os.Getenv("REIN_TEST_MODEL"); r.Model == "" {
				t.Skip("set REIN_TEST_MODEL too")
			}
		}
		c := &Client{Provider: p, Key: fixedKey(os.Getenv(d.KeyVariable)), Idle: time.Minute, Retries: 2}
		if first := step(t, c, &r); len(first.Message.Calls) == 0 || first.Usage.Prompt() == 0 {
			t.Errorf("the first reply is %+v", first)
		}
		if second := step(t, c, &r); second.Ending != Complete {
			t.Errorf("the second reply is %+v", second)
		}
	})
}
