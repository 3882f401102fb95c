package model

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

var samples = map[string]string{
	"/chat/completions": `{"tools":[{"function":{"name":"run"}}],"messages":[{"content":"rules"},{"content":"task"},
		{"content":null},{"role":"tool","content":"output"}]}`,
	"/v1/messages": `{"system":"rules","tools":[{"name":"run"}],"messages":[{"content":"task"},
		{"content":[{"type":"tool_use"}]},{"content":[{"type":"tool_result","content":[{"text":"output"}]}]}]}`,
	"/v1/responses": `{"instructions":"rules","tools":[{"name":"run"}],"input":[{"content":[{"text":"task"}]},
		{"type":"function_call","content":null},{"type":"function_call_output","output":"output"}]}`,
}

func post(t *testing.T, url, body string) (status int, stream string) {
	t.Helper()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if event, ok := strings.CutPrefix(line, "data: "); ok && event != "[DONE]\n" && !json.Valid([]byte(event)) {
			t.Errorf("an event is not JSON: %s", event)
		}
	}
	return response.StatusCode, string(data)
}

func TestAllAPIsPlayTheSameScript(t *testing.T) {
	s := Start()
	defer s.Close()
	for path, body := range samples {
		s.Play(InOrder(Call("run", []int{7}), Say("a \"b\"\n")))
		post(t, s.URL+path, `{}`) // a side request
		if status, _ := post(t, s.URL+path, `{`); status != http.StatusBadRequest {
			t.Errorf("%s: broken JSON gave status %d", path, status)
		}
		for _, want := range []string{`"[7]"`, `"a \"b\"\n"`, `"done"`} {
			if _, stream := post(t, s.URL+path, body); !strings.Contains(stream, want) {
				t.Errorf("%s: no %s in:\n%s", path, want, stream)
			}
		}
		got := s.Requests()
		if len(got) != 3 || got[0].Text != "rules\ntask\noutput" || !slices.Equal(got[0].Results, []string{"output"}) || !slices.Equal(got[0].Tools, []string{"run"}) {
			t.Errorf("%s: requests are %q", path, got)
		}
	}
}

func TestRulesThatAGoodClientNeverMeets(t *testing.T) {
	s := Start()
	defer s.Close()
	s.Enforce(Rules{Chat: LlamaCPP})
	for _, row := range []struct {
		path, body, want string
		status           int
	}{
		{"/v1/messages", `{}`, "anthropic-version", 400},
		{"/v1/chat/completions", `{"messages":[{"role":"developer"}]}`, "unknown variant", 400},
		{"/v1/chat/completions", `{"messages":[{"role":"user"},{"role":"user"}]}`, "alternate", 500},
		{"/v1/chat/completions", `{"messages":[{"role":"assistant","tool_calls":[{"function":{"arguments":"{"}}]}]}`, "arguments", 500},
	} {
		if status, text := post(t, s.URL+row.path, row.body); status != row.status || !strings.Contains(text, row.want) {
			t.Errorf("%s gave %d: %s", row.body, status, text)
		}
	}
}

func FuzzResultsArePartOfTheText(f *testing.F) {
	for _, body := range samples {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, read := range []func([]byte) (Request, error){readChat, readMessages, readResponses} {
			r, _ := read(body)
			for _, result := range r.Results {
				if !strings.Contains(r.Text, result) {
					t.Errorf("%q is not in %q", result, r.Text)
				}
			}
		}
	})
}
