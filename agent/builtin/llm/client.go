package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/project/identity"
)

const (
	defaultIdle    = 5 * time.Minute
	defaultBackoff = 500 * time.Millisecond
	maxBackoff     = 10 * time.Second
	maxRetryAfter  = time.Minute
	// drainTime is how long a finished stream may take to close, so that its connection is kept.
	drainTime = 50 * time.Millisecond
)

// A Client is a Model behind HTTP. Keep one for a conversation: it remembers
// what each model has refused, and which reasoning the server no longer takes.
type Client struct {
	Provider identity.Provider
	BaseURL  string // "" is the provider's own
	// Key is called for each attempt. With "", or no function, no key is sent.
	Key     func() (string, error)
	Idle    time.Duration // the longest silence; 0 is five minutes
	Retries int           // attempts after the first
	Backoff time.Duration // the first wait, which then doubles; 0 is half a second
	Trace   func(Attempt) // may be nil

	refused  sync.Map // a set of Reasoning
	dialects sync.Map // a dialect for each model that has answered
}

// An Attempt is the trace of one HTTP request. It holds no header, body or key.
type Attempt struct {
	Time        time.Time `json:"time"`
	Status      int       `json:"status,omitempty"`
	BytesSent   int       `json:"bytes_sent"`
	FirstByteMS int64     `json:"first_byte_ms"` // until the body began
	DurationMS  int64     `json:"duration_ms"`
	Error       string    `json:"error,omitempty"`
}

// Send asks for the next message, and tries again where that may help. tell may be nil.
func (c *Client) Send(ctx context.Context, r Request, tell func(Progress)) (Reply, error) {
	if tell == nil {
		tell = func(Progress) {}
	}
	if c.Provider.Defaults() == (identity.ProviderDefaults{}) {
		return Reply{}, &Error{Rejected, fmt.Sprintf("there is no provider %q", c.Provider)}
	}
	to, err := locate(c.Provider, c.BaseURL)
	if err != nil {
		return Reply{}, err
	}
	backoff := cmp.Or(max(c.Backoff, 0), defaultBackoff)
	n := negotiation{dialect: c.dialect(to, r.Model), request: r, forget: func() bool { return c.refuse(r.Messages) }}
	for retries := 0; ; {
		reply, f := c.attempt(ctx, to.address(n.api), n.dialect, r, tell)
		if f == nil {
			c.dialects.Store(r.Model, n.dialect)
			return reply, nil
		}
		badEfforts := len(n.badEffort)
		f, adapted := n.adapt(f)
		switch {
		case ctx.Err() != nil:
			return Reply{}, ctx.Err()
		case len(n.badEffort) > badEfforts:
			tell(Progress{Retry: fmt.Sprintf("%s; trying the effort %q", f, cmp.Or(n.effort(r.Effort), "default"))})
			continue
		case adapted:
			continue
		case !f.transient || retries >= c.Retries:
			return Reply{}, &Error{f.fault, f.String()}
		case f.wait > maxRetryAfter:
			return Reply{}, &Error{f.fault, fmt.Sprintf("%s; try again in %s", f, f.wait.Round(time.Second))}
		}
		retries++
		wait := max(f.wait, backoff-rand.N(backoff/4+1))
		backoff = min(2*backoff, maxBackoff)
		tell(Progress{Retry: fmt.Sprintf("%s; retry %d of %d in %s", f, retries, c.Retries, wait.Round(time.Millisecond))})
		select {
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// dialect returns what the model took last, or else the first to try.
func (c *Client) dialect(to server, model string) dialect {
	stored, _ := c.dialects.Load(model)
	if d, known := stored.(dialect); known {
		return d
	}
	return dialect{provider: c.Provider, api: to.first, atOpenAI: within(to.base.Hostname(), identity.OpenAIHost), takes: c.takes}
}

// refuse leaves the history's reasoning out of every later request, and reports whether that changes any.
func (c *Client) refuse(history []Message) (changed bool) {
	refuse := func(r Reasoning) {
		_, known := c.refused.LoadOrStore(r, struct{}{})
		changed = changed || !known
	}
	for _, m := range history {
		for _, r := range m.Reasoning {
			refuse(r)
		}
		for _, call := range m.Calls {
			if call.Signature != "" {
				refuse(call.reasoning())
			}
		}
	}
	return changed
}

func (c *Client) takes(r Reasoning) bool {
	_, refused := c.refused.Load(r)
	return !refused
}

func (c *Client) key() (string, error) {
	if c.Key == nil {
		return "", nil
	}
	key, err := c.Key()
	key = strings.TrimSpace(key)
	if err == nil && slices.ContainsFunc([]byte(key), func(b byte) bool { return b < ' ' || b > '~' }) {
		err = errors.New("the API key holds a line break or another character that no key has: copy it again")
	}
	return key, err
}

func (c *Client) attempt(ctx context.Context, to *url.URL, d dialect, r Request, tell func(Progress)) (Reply, *failure) {
	key, err := c.key()
	if err != nil {
		return Reply{}, &failure{fault: BadKey, summary: err.Error()}
	}
	x := exchange{provider: c.Provider, api: d.api, to: to, key: key, idle: cmp.Or(c.Idle, defaultIdle), draft: &draft{tell: tell}}
	if IsVendor(to.Hostname()) {
		x.draft.excess = RefusesExcess
	}
	x.body, err = d.encode(r)
	if err != nil {
		return Reply{}, &failure{fault: Rejected, summary: "cannot write the request: " + err.Error()}
	}
	x.trace = Attempt{Time: time.Now(), BytesSent: len(x.body)}
	f := x.run(ctx)
	x.trace.DurationMS = time.Since(x.trace.Time).Milliseconds()
	if f != nil {
		f.detail = x.quote(f.detail)
		x.trace.Error = f.String()
	}
	if c.Trace != nil {
		c.Trace(x.trace)
	}
	if f != nil {
		return Reply{}, f
	}
	return x.draft.reply(r.Messages), nil
}

// An exchange is one request and its answer.
type exchange struct {
	provider identity.Provider
	api      api
	to       *url.URL
	key      string
	body     []byte
	idle     time.Duration
	draft    *draft
	trace    Attempt
}

func (x *exchange) run(ctx context.Context) *failure {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(x.idle, func() { cancel(errSilent) })
	defer watchdog.Stop()
	broken := func(err error) *failure {
		if !errors.Is(context.Cause(ctx), errSilent) {
			return x.broken(err)
		}
		// HTTP/2 would put the retry on the same dead connection.
		http.DefaultClient.CloseIdleConnections()
		return &failure{fault: Unreachable, transient: true, summary: fmt.Sprintf("%s sent nothing for %s", x.to.Host, x.idle)}
	}

	response, err := x.post(ctx)
	if err != nil {
		return broken(err)
	}
	defer func() { _ = response.Body.Close() }()
	x.trace.Status = response.StatusCode
	watchdog.Reset(x.idle)
	first := sync.OnceFunc(func() { x.trace.FirstByteMS = time.Since(x.trace.Time).Milliseconds() })
	body := watched{response.Body, func() { first(); watchdog.Reset(x.idle) }}
	if response.StatusCode != http.StatusOK {
		// The status is the answer, even if its explanation breaks off.
		text, _ := io.ReadAll(io.LimitReader(body, maxErrorBody))
		return x.refusal(response.StatusCode, response.Header, text)
	}
	if err := read(body, x.api, x.draft); err != nil {
		if errors.Is(err, errCut) && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return &failure{fault: Rejected, summary: x.address() + " is a web page, not a model's API: check the base URL"}
		}
		return broken(err)
	}
	watchdog.Reset(drainTime)
	_, _ = io.Copy(io.Discard, response.Body)
	return nil
}

func (x *exchange) post(ctx context.Context) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, x.to.String(), bytes.NewReader(x.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "rein")
	name, value := "Authorization", "Bearer "+x.key
	if x.provider == identity.Anthropic {
		request.Header.Set("Anthropic-Version", anthropicVersion)
		name, value = "X-Api-Key", x.key
	}
	if x.key != "" {
		request.Header.Set(name, value)
	}
	// A redirect would carry the key and the conversation to a place that the user did not name.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return client.Do(request)
}

// watched is a reader that reports each sign of life.
type watched struct {
	io.Reader
	alive func()
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if n > 0 {
		w.alive()
	}
	return n, err
}
