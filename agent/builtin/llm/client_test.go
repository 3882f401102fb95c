package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"rein/project/identity"
)

func serve(t *testing.T, p identity.Provider, handle http.HandlerFunc) (*Client, *[]Attempt) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice a client leave
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	var attempts []Attempt
	trace := func(a Attempt) { attempts = append(attempts, a) }
	return &Client{Provider: p, BaseURL: s.URL, Key: fixedKey(testKey), Retries: 2, Backoff: time.Millisecond, Trace: trace}, &attempts
}

func flush(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	w.(http.Flusher).Flush()
}

func TestFailures(t *testing.T) {
	for _, row := range []struct {
		provider     identity.Provider
		status       int
		header, body string
		fault        Fault
		phrase       string
		attempts     int
	}{
		{identity.DeepSeek, 402, "", `{"error":{"message":"Insufficient Balance"}}`, NoBalance, "add credit", 1},
		{identity.OpenAI, 429, "", `{"error":{"message":"quota","code":"insufficient_quota"}}`, NoBalance, "add credit", 1},
		{identity.Anthropic, 429, "", `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`, NoBalance, "limit", 1},
		{identity.Anthropic, 400, "", `{"error":{"message":"Your credit balance is too low"}}`, NoBalance, "add credit", 1},
		{identity.DeepSeek, 429, "", ``, RateLimited, "(429)", 3},
		{identity.DeepSeek, 429, "Retry-After: 3600", ``, RateLimited, "try again in 1h", 1},
		{identity.DeepSeek, 422, "", "bad\x1b[2J\nfield", Rejected, "(422: bad [2J field)", 1},
		{identity.OpenAI, 404, "", `{"error":"model x not found"}`, Rejected, "(404: model x not found)", 2},
		{identity.OpenAI, 400, "", `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`,
			BadKey, "(400: Please pass a valid API key)", 1},
		{identity.OpenAI, 400, "", `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`,
			Overflow, "window", 1},
		{identity.Anthropic, 529, "", `{"error":{"message":"Overloaded"}}`, Unreachable, "(529: Overloaded)", 3},
		{identity.Anthropic, 500, "X-Should-Retry: false", ``, Unreachable, "500", 1},
		{identity.Anthropic, 400, "", `{"error":{"message":"bad thinking block"}}`, Rejected, "bad thinking", 1},
		{identity.OpenAI, 307, "Location: /elsewhere", ``, Rejected, "/elsewhere", 1},
		{identity.OpenAI, 200, "", `<html></html>`, Rejected, "web page", 1},
		{identity.OpenAI, 200, "", ``, Unreachable, "ended early", 3},
		{identity.OpenAI, 200, "", events(delta(`"content":"a"`)), Unreachable, "ended early", 3},
		{identity.OpenAI, 200, "", events(delta(`"content":"a"`), "[DONE]"), Unreachable, "ended early", 3},
		{identity.OpenAI, 200, "Content-Length: 9999", events(delta(`"content":"a"`), finish("stop")), Unreachable, "EOF", 3},
		{identity.OpenAI, 200, "", events(finish("stop"), "[DONE]"), Unreachable, "empty", 3},
		{identity.DeepSeek, 200, "", events(finish("insufficient_system_resource"), "[DONE]"), Unreachable, "gave up", 3},
		{identity.OpenAI, 200, "", `error: {"code":400,"message":"it exceeds the available context size"}`, Overflow, "window", 1},
		{identity.OpenAI, 200, "", `{"object":"error","message":"no tools","code":400}`, Rejected, "no tools", 1},
		{identity.Anthropic, 200, "", events(`{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`), Unreachable, "Busy", 3},
		{identity.Anthropic, 200, "", events(`{"type":"error","error":{"type":"invalid_request_error","message":"No"}}`), Rejected, "No", 1},
		{identity.OpenAI, 200, "", "data: " + strings.Repeat("a", maxLine), Rejected, "16 MiB", 1},
		{identity.OpenAI, 200, "", events(delta(`"tool_calls":[` + strings.Repeat(`{"function":{"name":"a"}},{"function":{"name":"b"}},`, maxParts) + `{}]`)), Rejected, "4096 parts", 1},
	} {
		c, attempts := serve(t, row.provider, func(w http.ResponseWriter, _ *http.Request) {
			if name, value, ok := strings.Cut(row.header, ": "); ok {
				w.Header().Set(name, value)
			}
			w.WriteHeader(row.status)
			_, _ = io.WriteString(w, row.body)
		})
		_, err := c.Send(t.Context(), task(), nil)
		wantFault(t, err, row.fault, row.phrase)
		if len(*attempts) != row.attempts || (*attempts)[0].Status != row.status {
			t.Errorf("%s: attempts are %+v", row.phrase, *attempts)
		}
	}
}

func TestARetryWaitsAsAskedAndReadsTheKeyAgain(t *testing.T) {
	c, _ := serve(t, identity.DeepSeek, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer key1" {
			w.Header().Set("Retry-After", "0.02")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		flush(w, greeting)
	})
	keys := 0
	c.Key = func() (string, error) { keys++; return fmt.Sprintf("key%d\r\n", keys), nil }
	var news []Progress
	reply, err := c.Send(t.Context(), task(), func(p Progress) { news = append(news, p) })
	if err != nil || reply.Message.Text != "Hi" || len(news) != 2 || !strings.HasSuffix(news[0].Retry, "retry 1 of 2 in 20ms") || news[1].Text != "Hi" {
		t.Errorf("got %+v, %v, after %+v", reply, err, news)
	}
}

func TestSecretsAreNotEchoed(t *testing.T) {
	for _, key := range []string{testKey, ""} {
		c, attempts := serve(t, identity.OpenAI, func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			http.Error(w, r.Header.Get("Authorization")+" "+password+" "+r.URL.RawQuery, http.StatusInternalServerError)
		})
		c.Key, c.BaseURL = fixedKey(key), strings.Replace(c.BaseURL, "//", "//ann:hunter%402@", 1)+"?token=sesame"
		shown := ""
		_, err := c.Send(t.Context(), task(), func(p Progress) { shown += p.Retry })
		wantFault(t, err, Unreachable, "[redacted]")
		shown += fmt.Sprint(err, *attempts)
		for _, secret := range []string{testKey, "hunter", "YW5u", "sesame"} {
			if strings.Contains(shown, secret) {
				t.Errorf("%s is in %s", secret, shown)
			}
		}
	}
}

func TestSilence(t *testing.T) {
	for _, start := range []string{"", events(delta(`"content":"a"`))} {
		c, _ := serve(t, identity.DeepSeek, func(w http.ResponseWriter, r *http.Request) {
			if start != "" {
				flush(w, start)
			}
			<-r.Context().Done()
		})
		c.Idle = 20 * time.Millisecond
		_, err := c.Send(t.Context(), task(), nil)
		wantFault(t, err, Unreachable, "sent nothing for 20ms")
	}
}

func TestCommentsKeepAStreamAliveAndItNeedNotClose(t *testing.T) {
	c, _ := serve(t, identity.DeepSeek, func(w http.ResponseWriter, r *http.Request) {
		for range 30 {
			flush(w, ": keep-alive\n\n")
			time.Sleep(20 * time.Millisecond)
		}
		flush(w, greeting)
		<-r.Context().Done()
	})
	c.Idle = 400 * time.Millisecond
	if reply, err := c.Send(t.Context(), task(), nil); err != nil || reply.Message.Text != "Hi" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestCancellingEndsAStreamAndAWait(t *testing.T) {
	for _, start := range []string{events(delta(`"content":"a"`)), events("broken")} {
		c, _ := serve(t, identity.DeepSeek, func(w http.ResponseWriter, r *http.Request) {
			flush(w, start)
			<-r.Context().Done()
		})
		c.Backoff = time.Hour
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := c.Send(ctx, task(), func(Progress) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
}

func TestAStoppedLocalServerFailsAtOnce(t *testing.T) {
	s := httptest.NewServer(nil)
	s.Close()
	c := Client{Provider: identity.OpenAI, BaseURL: s.URL, Retries: 5}
	_, err := c.Send(t.Context(), task(), func(p Progress) { t.Errorf("told %+v", p) })
	wantFault(t, err, Unreachable, "server running?")
}

func TestBaseURLsAsPeopleTypeThem(t *testing.T) {
	for _, row := range []struct {
		provider   identity.Provider
		base, want string
	}{
		{identity.DeepSeek, "", "https://api.deepseek.com/chat/completions"},
		{identity.DeepSeek, " h.test/v1/\r\n", "https://h.test/v1/chat/completions"},
		{identity.OpenAI, "http://localhost:11434/", "http://localhost:11434/v1/chat/completions"},
		{identity.OpenAI, "127.0.0.1:8080", "http://127.0.0.1:8080/v1/chat/completions"},
		{identity.OpenAI, "HTTPS://h.test/api/v4/chat/completions/?v=1", "https://h.test/api/v4/chat/completions?v=1"},
		{identity.OpenAI, "", "https://api.openai.com/v1/responses"},
		{identity.OpenAI, "EU.api.openai.com", "https://EU.api.openai.com/v1/responses"},
		{identity.OpenAI, "https://api.openai.com/v1/chat/completions", "https://api.openai.com/v1/chat/completions"},
		{identity.OpenAI, "https://h.test/openai/responses/?v=1", "https://h.test/openai/responses?v=1"},
		{identity.Anthropic, "https://h.test/v1/", "https://h.test/v1/messages"},
		{identity.Anthropic, "https://h.test/v1/messages", "https://h.test/v1/messages"},
		{identity.Anthropic, "https://h.test/anthropic", "https://h.test/anthropic/v1/messages"},
	} {
		if got, err := locate(row.provider, row.base); err != nil || got.address(got.first).String() != row.want {
			t.Errorf("%q gave %v, %v", row.base, got, err)
		}
	}
	for _, base := range []string{"ftp://h.test", "http://", "http://ann:hunter2@h.test:x"} {
		if _, err := locate(identity.OpenAI, base); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q gave %v", base, err)
		}
	}
}

func TestNamesInSettings(t *testing.T) {
	var p identity.Provider
	var e Effort
	if p.UnmarshalText([]byte("OpenAI")) != nil || e.UnmarshalText([]byte("MAX")) != nil || p != identity.OpenAI || e != MaxEffort || p.UnmarshalText([]byte("x")) == nil {
		t.Errorf("got %q and %q", p, e)
	}
}
