package llm

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"rein/project/identity"
)

// A rule refuses each request whose path or body holds the words.
type rule struct {
	words   string
	status  int
	message string
}

// picky returns a client of a server with those rules, and the path and body of each request.
func picky(t *testing.T, p identity.Provider, rules ...rule) (*Client, *[]string) {
	var seen []string
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := r.URL.String() + " " + string(body)
		seen = append(seen, request)
		for _, rule := range rules {
			if strings.Contains(request, rule.words) {
				http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, rule.message), rule.status)
				return
			}
		}
		switch {
		case strings.HasSuffix(r.URL.Path, "/responses"):
			flush(w, responded)
		case strings.HasSuffix(r.URL.Path, "/messages"):
			flush(w, interleaved)
		default:
			flush(w, greeting)
		}
	}))
	t.Cleanup(s.Close)
	return &Client{Provider: p, BaseURL: s.URL}, &seen
}

func TestARefusalTeachesTheNextRequest(t *testing.T) {
	const useResponses = "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead."
	const azure = "The chatCompletion operation does not work with the specified model, m."
	for _, row := range []struct {
		base  string
		rules []rule
		want  string
	}{
		{"", []rule{{"/chat", 400, useResponses}}, "/v1/responses "},
		{"", []rule{{"/chat", 404, "This model is only supported in v1/responses and not in v1/chat/completions."}}, "/v1/responses "},
		{"", []rule{{"/chat", 400, `model "m" is not accessible via the /chat/completions endpoint`}}, "/v1/responses "},
		{"", []rule{{"/chat", 405, ""}}, "/v1/responses "},
		{"/openai/deployments/m?api-version=1", []rule{{"/chat", 400, azure}}, "/openai/responses?api-version=1 "},
		{"", []rule{{"/responses", 404, ""}, {"reasoning_effort", 400, useResponses}}, `"max_tokens":8192}`},
		{"/responses", []rule{{"/responses", 401, "Missing scopes: api.responses.write."}}, "/chat/completions "},
		{"/responses", []rule{{"/responses", 400, "The model is not supported with the Responses API."}}, "/chat/completions "},
		{"", []rule{{`"max_tokens"`, 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}},
			`"max_completion_tokens":8192`},
		{"", []rule{{`"max_tokens"`, 422, "max_tokens is not allowed for gpt-5-2025-08-07"}}, `"max_completion_tokens":8192`},
		{"", []rule{{`"max_`, 400, "Unknown: max_tokens, max_completion_tokens"}}, `true},"reasoning_effort"`},
		{"", []rule{{"8192", 400, "max_tokens is too large: 8192. This model supports at most 4096 completion tokens."}},
			`"max_tokens":4096`},
		{"", []rule{{"stream_options", 422, "Extra inputs are not permitted: stream_options"}}, `"stream":true,"max_tokens"`},
		{"", []rule{{`"stream":true`, 400, "Your organization must be verified to stream this model."}}, `"stream":false,"max_tokens"`},
		{"", []rule{{`"none"`, 400, "'reasoning_effort' does not support 'none' with this model."}}, `"reasoning_effort":"low"`},
		{"", []rule{{"reasoning_effort", 400, `"m" does not support thinking`}}, `"max_tokens":8192}`},
		{"/responses", []rule{{`"include"`, 400, "Encrypted content is not supported with this model."}}, `"store":false,"max_output`},
		{"/responses", []rule{{`"summary"`, 400, "Your organization must be verified to generate reasoning summaries."}},
			`{"effort":"none"}`},
		{"/responses", []rule{{`"reasoning":`, 400, "Unsupported parameter: 'reasoning'."}}, `8192,"text"`},
		{"/responses", []rule{{`"format"`, 400, "'text.format' of type 'json_schema' is not supported with this model."}}, `"auto"}}`},
	} {
		c, seen := picky(t, identity.OpenAI, row.rules...)
		c.BaseURL += row.base
		r := task()
		r.MaxTokens, r.Effort, r.Schema = 8192, NoEffort, "{}"
		_, err := c.Send(t.Context(), r, nil)
		learning := len(*seen)
		_, _ = c.Send(t.Context(), r, nil)
		if last := (*seen)[len(*seen)-1]; err != nil || len(*seen) != learning+1 || !strings.Contains(last, row.want) {
			t.Errorf("%v gave %v after %d requests, and then sent %s", row.rules, err, learning, last)
		}
		r.Model = "other"
		_, _ = c.Send(t.Context(), r, nil)
		if got := strings.Replace((*seen)[learning+1], "other", "m", 1); got != (*seen)[0] {
			t.Errorf("another model started with %s", got)
		}
	}
}

func TestAnOlderAnthropicModelTeachesToo(t *testing.T) {
	c, seen := picky(t, identity.Anthropic,
		rule{"64000", 400, "max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens for claude-opus-4-20250514"},
		rule{"adaptive", 400, "adaptive thinking is not supported on this model"})
	r := task()
	r.MaxTokens, r.Effort = 64000, HighEffort
	told := ""
	_, err := c.Send(t.Context(), r, func(p Progress) { told += p.Retry })
	if err != nil || len(*seen) != 3 || !strings.HasSuffix((*seen)[2], `"max_tokens":32000}`) ||
		!strings.Contains(told, `the effort "default"`) {
		t.Errorf("got %v after %q, and was told %q", err, *seen, told)
	}
}

func TestARefusalThatNothingMendsIsReportedAndTeachesNothing(t *testing.T) {
	const all = "/responses max_tokens max_completion_tokens 2000 stream_options " +
		"'stream' 'reasoning' 'include' 'store' json_schema effort signature"
	for message, most := range map[string]int{
		all:                        12,
		"The prompt was filtered.": 1,
		"Could not finish the message because max_tokens or model output limit was reached.": 1,
	} {
		c, seen := picky(t, identity.OpenAI, rule{"", 400, message})
		r := task()
		r.MaxTokens, r.Effort = 8192, MaxEffort
		_, err := c.Send(t.Context(), r, nil)
		wantFault(t, err, Rejected, message)
		tried := len(*seen)
		_, _ = c.Send(t.Context(), r, nil)
		if tried > most || (*seen)[tried] != (*seen)[0] {
			t.Errorf("%q took %d requests, and the next was %s", message, tried, (*seen)[tried])
		}
		for _, request := range *seen {
			if strings.HasPrefix(request, "/v1/responses") && !strings.Contains(request, `"store":false`) {
				t.Errorf("the server may store %s", request)
			}
		}
	}
}

func TestARequestForACountTeachesNothing(t *testing.T) {
	c, seen := picky(t, identity.OpenAI, rule{`"max_tokens":16`, 400, "max_tokens must be greater than thinking.budget_tokens"})
	r := task()
	r.MaxTokens, r.Effort = countOnly, HighEffort
	_, err := c.Send(t.Context(), r, nil)
	if wantFault(t, err, Rejected, "budget_tokens"); len(*seen) != 1 {
		t.Errorf("sent %q", *seen)
	}
}
