package llm

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"rein/internal/tokens"
	"rein/project/identity"
)

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }
func delta(fields string) string   { return `{"choices":[{"delta":{` + fields + `}}]}` }
func finish(reason string) string  { return `{"choices":[{"finish_reason":"` + reason + `"}]}` }

var greeting = events(delta(`"content":"Hi"`), finish("stop"), "[DONE]")

var interleaved = events(
	`{"type":"message_start","message":{"usage":{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation_input_tokens":3}}}`,
	`{"type":"novel","delta":7}`,
	`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"a"}}`,
	`{"type":"content_block_start","index":1,"content_block":{"type":"redacted_thinking","data":"R"}}`,
	`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"c","name":"bash","input":{}}}`,
	`{"type":"content_block_start","index":3,"content_block":{"type":"thinking","thinking":""}}`,
	`{"type":"content_block_delta","index":3,"delta":{"type":"signature_delta","signature":"S"}}`,
	`{"type":"content_block_start","index":4,"content_block":{"type":"text","text":"b"}}`,
	`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":4}}`,
	`{"type":"message_stop"}`)

func parse(a api, stream string, history ...Message) (Reply, error) {
	d := &draft{tell: func(Progress) {}}
	if err := read(iotest.HalfReader(strings.NewReader(stream)), a, d); err != nil {
		return Reply{}, err
	}
	return d.reply(history), nil
}

func takesAll(Reasoning) bool { return true }

func plain(p identity.Provider) dialect { return dialect{provider: p, takes: takesAll} }

func TestCallsAsEachServerSendsThem(t *testing.T) {
	const a, b = `"function":{"name":"f","arguments":"{\"a\":1}"}`, `"function":{"name":"f","arguments":"{\"b\":2}"}`
	const named, head, tail = `"function":{"name":"f","arguments":""}`, `"function":{"arguments":"{\"a\":"}`, `"function":{"arguments":"1}"}`
	for name, fragments := range map[string][]string{
		"one index":         {`"index":0,"id":"x",` + a, `"index":0,"id":"y",` + b},
		"no index or id":    {a, b},
		"one id":            {`"id":"x",` + a, `"id":"x",` + b},
		"an id used before": {`"id":"old",` + a, `"index":1,` + b},
		"objects":           {`"function":{"name":"f","arguments":{"a":1}}`, `"function":{"name":"f","arguments":{"b":2}}`},
		"interleaved":       {`"id":"x",` + named, head, `"index":1,"id":"y",` + b, `"index":0,"id":null,` + tail},
		"an id for each":    {`"id":"x",` + named, `"id":"y",` + head, `"id":"z",` + tail, `"index":1,` + b},
		"a repeated name":   {`"id":"x",` + named, `"id":"x",` + a, `"id":"x",` + named, `"index":1,` + b},
		"pieces, no ids":    {named, head, tail, named, `"function":{"arguments":"{\"b\":2}"}`},
	} {
		var data []string
		for _, f := range fragments {
			data = append(data, delta(`"tool_calls":[{`+f+`}]`))
		}
		reply, err := parse(chatAPI, events(append(data, finish("stop"))...), Message{Calls: []Call{{ID: "old"}}})
		got := reply.Message.Calls
		if err != nil || len(got) != 2 || got[0] != (Call{got[0].ID, "f", `{"a":1}`, ""}) ||
			got[1] != (Call{got[1].ID, "f", `{"b":2}`, ""}) ||
			slices.Contains([]string{"", "old", got[1].ID}, got[0].ID) || got[1].ID == "" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestFramingMakesNoDifference(t *testing.T) {
	want := Reply{Message: Message{Role: Assistant, Text: "Hi"}, Ending: Complete}
	for _, row := range []struct {
		api    api
		stream string
	}{
		{chatAPI, "\uFEFF" + strings.ReplaceAll(greeting, "\n", "\r\n")},
		{chatAPI, strings.TrimSpace(strings.ReplaceAll(greeting, "data: ", "id: 1\ndata:"))},
		{chatAPI, strings.ReplaceAll(greeting, `"choices":`, "\"choices\":\ndata: ")},
		{chatAPI, strings.Repeat(": keep-alive\n\n", 1000) + greeting},
		{chatAPI, "\n\n" + `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}],"error":null}`},
		{messagesAPI, `{"content":[{"type":"text","text":"Hi"}],"stop_reason":"end_turn"}`},
	} {
		if got, err := parse(row.api, row.stream); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", row.stream, got, err)
		}
	}
}

func TestReasoningReturnsUnderItsOwnName(t *testing.T) {
	reply, err := parse(chatAPI, events(delta(`"reasoning":"hm","content":"a"`), finish("stop"),
		`{"usage":{"prompt_tokens":10,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":7}}}`))
	body, _ := encodeChat(Request{Messages: []Message{reply.Message}}, plain(identity.OpenAI))
	if err != nil || reply.Usage != (tokens.Usage{Input: 3, CacheRead: 7, CacheWrite: 0, Output: 1}) || !strings.Contains(string(body), `"content":"a","reasoning":"hm"}`) {
		t.Errorf("got %+v, %v; sent %s", reply, err, body)
	}
}

func TestBlocksReturnInTheirOrder(t *testing.T) {
	reply, err := parse(messagesAPI, interleaved)
	body, _ := encodeMessages(Request{Messages: []Message{reply.Message}}, takesAll)
	const want = `[{"type":"text","text":"a"},{"type":"redacted_thinking","data":"R"},{"type":"tool_use","id":"c","name":"bash","input":{}},` +
		`{"type":"thinking","thinking":"","signature":"S"},{"type":"text","text":"b"}]`
	if err != nil || reply.Usage != (tokens.Usage{Input: 1, CacheRead: 2, CacheWrite: 3, Output: 4}) || !strings.Contains(string(body), want) {
		t.Errorf("got %+v, %v; sent %s", reply, err, body)
	}
}

func TestEffortInEachDialect(t *testing.T) {
	for _, row := range []struct {
		provider identity.Provider
		effort   Effort
		want     string
	}{
		{identity.DeepSeek, NoEffort, `"max_tokens":9,"thinking":{"type":"disabled"}}`},
		{identity.DeepSeek, MaxEffort, `"max_tokens":9,"thinking":{"type":"enabled"},"reasoning_effort":"max"}`},
		{identity.OpenAI, "", `"max_tokens":9}`},
		{identity.OpenAI, MaxEffort, `"max_tokens":9,"reasoning_effort":"high"}`},
		{identity.Anthropic, "", `"max_tokens":9}`},
		{identity.Anthropic, NoEffort, `"max_tokens":9,"output_config":{"effort":"low"}}`},
		{identity.Anthropic, MaxEffort, `"max_tokens":9,"thinking":{"type":"adaptive"},"output_config":{"effort":"max"}}`},
	} {
		r := Request{MaxTokens: 9, Effort: row.effort}
		body, err := plain(row.provider).encode(r)
		if row.provider == identity.Anthropic {
			body, err = encodeMessages(r, takesAll)
		}
		if err != nil || !strings.HasSuffix(string(body), row.want) {
			t.Errorf("%s at %q sent %s, %v", row.provider, row.effort, body, err)
		}
	}
}

func TestNoCutStreamIsAReply(t *testing.T) {
	for p, stream := range map[api]string{
		chatAPI: events(delta(`"content":"Hi"`), finish("stop")), messagesAPI: interleaved, responsesAPI: responded,
	} {
		for n := range len(strings.TrimSpace(stream)) {
			if reply, err := parse(p, stream[:n]); err == nil {
				t.Errorf("%q gave %+v", stream[:n], reply)
			}
		}
	}
}

func FuzzEveryReplyCanBePassedBack(f *testing.F) {
	f.Add(greeting)
	f.Add(interleaved)
	f.Add(responded)
	f.Add(detailed)
	f.Add(`{"status":"incomplete","output":[{"type":"message","content":[{"refusal":"No."}]}]}`)
	f.Add(events(delta(`"reasoning":"a","tool_calls":[{"function":{"name":"f","arguments":"{"}},{"index":1}]`), finish("stop")))
	f.Add(`{"error":{"code":"400","message":"no"}}`)
	f.Fuzz(func(t *testing.T, stream string) {
		readComplaint([]byte(stream))
		for _, p := range []api{chatAPI, responsesAPI, messagesAPI} {
			reply, err := parse(p, stream)
			if err != nil {
				continue
			}
			seen := map[string]bool{"": true}
			for _, c := range reply.Message.Calls {
				if seen[c.ID] || c.Name == "" || reply.Ending != Complete {
					t.Errorf("a bad call in %+v", reply)
				}
				seen[c.ID] = true
			}
			r := Request{Messages: []Message{reply.Message}}
			for _, a := range []api{chatAPI, responsesAPI, messagesAPI} {
				if _, err := (dialect{api: a, takes: takesAll}).encode(r); err != nil || reply.Ending == "" {
					t.Errorf("%+v gave %v", reply, err)
				}
			}
			u := reply.Usage
			if min(u.Input, u.CacheRead, u.CacheWrite, u.Output) < 0 || len(reply.Message.Answer()) > len(reply.Message.Text) {
				t.Errorf("got %+v", reply)
			}
		}
	})
}
