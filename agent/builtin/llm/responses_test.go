package llm

import (
	"net/http"
	"strings"
	"testing"

	"rein/internal/tokens"
	"rein/project/identity"
)

func done(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

func message(phase, text string) string {
	return `{"type":"message","id":"msg_1","phase":"` + phase + `","content":[{"type":"output_text","text":"` + text + `"}]}`
}

const callItem = `{"type":"function_call","id":"fc_1","call_id":"c","name":"bash","arguments":"{}"}`

var responded = events(
	`{"type":"response.output_item.added","item":{"type":"reasoning","encrypted_content":"partial"}}`,
	`{"type":"response.reasoning_summary_text.delta","delta":"hm"}`,
	done(`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"E"}`),
	`{"type":"response.novel","delta":7}`,
	done(`{"type":"novel","content":7}`),
	`{"type":"response.output_text.delta","delta":"a"}`,
	done(message("commentary", "a")), done(callItem), done(message("final_answer", "b")),
	done(`{"type":"reasoning","summary":[],"encrypted_content":"leads nowhere"}`),
	`{"type":"response.completed","response":{"output":[],"usage":{"input_tokens":6,"output_tokens":4,`+
		`"input_tokens_details":{"cached_tokens":2,"cache_write_tokens":3}}}}`)

func TestItemsReturnInTheirOrderAndNothingIsStored(t *testing.T) {
	reply, err := parse(responsesAPI, responded)
	if err != nil || reply.Usage != (tokens.Usage{Input: 1, CacheRead: 2, CacheWrite: 3, Output: 4}) {
		t.Fatalf("got %+v, %v", reply, err)
	}
	if m := reply.Message; m.Text != "a\n\nb" || strings.TrimSpace(m.Answer()) != "b" {
		t.Errorf("the text is %q, and the answer %q", m.Text, m.Answer())
	}
	body, _ := encodeResponses(Request{Model: "m", Messages: []Message{reply.Message}, MaxTokens: 99, Schema: "{}"}, plain(identity.OpenAI))
	const want = `{"model":"m","input":[{"type":"reasoning","summary":[],"encrypted_content":"E"},` +
		`{"type":"message","role":"assistant","content":"a","phase":"commentary"},` +
		`{"type":"function_call","call_id":"c","name":"bash","arguments":"{}"},` +
		`{"type":"message","role":"assistant","content":"b","phase":"final_answer"}],` +
		`"stream":true,"store":false,"include":["reasoning.encrypted_content"],"max_output_tokens":99,"reasoning":{"summary":"auto"},` +
		`"text":{"format":{"type":"json_schema","name":"answer","schema":{},"strict":true}}}`
	if string(body) != want {
		t.Errorf("sent %s", body)
	}
}

func TestHowAResponseEnds(t *testing.T) {
	ended := func(kind, fields string) string {
		return events(done(callItem), `{"type":"response.`+kind+`","response":{`+fields+`}}`)
	}
	failed := func(code string) string { return ended("failed", `"error":{"code":"`+code+`","message":"No"}`) }
	for _, row := range []struct {
		stream   string
		ending   Ending
		fault    Fault
		attempts int
	}{
		{ended("completed", `"error":null,"incomplete_details":null,"usage":null`), Complete, "", 1},
		{`{"status":"completed","output":[` + callItem + `]}`, Complete, "", 1},
		{ended("incomplete", `"incomplete_details":{"reason":"max_output_tokens"}`), CutOff, "", 1},
		{ended("incomplete", `"incomplete_details":{"reason":"content_filter"}`), Refused, "", 1},
		{ended("completed", `"output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]`), Refused, "", 1},
		{ended("completed", `"output":[{"type":"reasoning"}]`), "", Unreachable, 3},
		{ended("failed", ""), "", Unreachable, 3},
		{events(done(callItem), "[DONE]"), "", Unreachable, 3},
		{failed("server_error"), "", Unreachable, 3},
		{failed("rate_limit_exceeded"), "", RateLimited, 3},
		{failed("insufficient_quota"), "", NoBalance, 1},
		{failed("context_length_exceeded"), "", Overflow, 1},
		{failed("invalid_prompt"), "", Rejected, 1},
		{events(`{"type":"error","code":"rate_limit_exceeded","message":"No"}`), "", RateLimited, 3},
		{strings.Repeat(events(done("{}")), maxParts+1), "", Rejected, 1},
	} {
		c, attempts := serve(t, identity.OpenAI, func(w http.ResponseWriter, _ *http.Request) { flush(w, row.stream) })
		c.BaseURL += "/responses"
		reply, err := c.Send(t.Context(), task(), nil)
		if row.fault != "" {
			wantFault(t, err, row.fault, "")
		}
		if reply.Ending != row.ending || len(*attempts) != row.attempts || (len(reply.Message.Calls) > 0) != (row.ending == Complete) {
			t.Errorf("%.200s gave %+v, %v, in %d attempts", row.stream, reply, err, len(*attempts))
		}
	}
}

func TestEachTextIsShownOnce(t *testing.T) {
	for stream, want := range map[string]string{responded: "hma", `{"status":"completed","output":[` + message("", "b") + `]}`: "b"} {
		shown := ""
		err := read(strings.NewReader(stream), responsesAPI, &draft{tell: func(p Progress) { shown += p.Thinking + p.Text }})
		if err != nil || shown != want {
			t.Errorf("showed %q, %v; want %q", shown, err, want)
		}
	}
}
