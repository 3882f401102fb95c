// Package model is a scripted language model for tests. It serves the streaming
// forms of Anthropic's Messages API, chat completions, OpenAI's Responses API and
// Gemini's own on loopback, and the test decides each answer. It takes any request
// until Enforce makes it as strict as the real services.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// A Request is what a client sent, in the terms that the APIs share.
type Request struct {
	Text    string   // the instructions, messages and tool results, in order
	Results []string // the result of each tool call so far
	Tools   []string // the names of the tools on offer
	Body    []byte   // as it was sent
	Key     string   // from either header
	Model   string

	rules Rules
	// counting marks a request with no room for an answer, which is sent only for its count of tokens.
	counting bool
}

func (r Request) String() string { return string(r.Body) }

// Tokens is the size of the prompt, as the server counts it.
func (r Request) Tokens() int { return tokens(len(r.Body)) }

func tokens(bytes int) int { return (bytes + 3) / 4 }

// A Reply is one message of the model: Text, a tool call if Tool is set, or both.
type Reply struct {
	Text string
	Tool string
	// Input is the call's arguments as JSON, or the text of a Freeform call.
	Input string
	// Freeform marks a call that takes plain text, which only Responses has.
	Freeform bool

	Reasoning string
	More      []Reply // further calls in the same message
	CutOff    bool    // the reply ran out of tokens

	// Status, if set, makes the reply an HTTP error whose message is Text.
	Status int
}

// Together returns one reply that makes all the calls.
func Together(first Reply, more ...Reply) Reply {
	first.More = more
	return first
}

// Fail returns a reply that is an HTTP error.
func Fail(status int, message string) Reply { return Reply{Status: status, Text: message} }

func (r Reply) calls() []Reply {
	if r.Tool == "" {
		return r.More
	}
	return append([]Reply{r}, r.More...)
}

func (r Reply) tokens() int {
	size := len(r.Text) + len(r.Reasoning)
	for _, c := range r.calls() {
		size += len(c.Tool) + len(c.Input)
	}
	return tokens(size)
}

// Say returns a reply that ends the model's turn.
func Say(text string) Reply { return Reply{Text: text} }

// Call returns a reply that calls a tool. It panics if JSON cannot hold the input.
func Call[T any](tool string, input T) Reply { return Reply{Tool: tool, Input: encode(input)} }

// A Script decides the replies. It may block, and must be safe for concurrent use.
type Script func(Request) Reply

// InOrder returns a script that gives the replies in turn, and then says "done".
func InOrder(replies ...Reply) Script {
	queue := make(chan Reply, len(replies))
	for _, r := range replies {
		queue <- r
	}
	close(queue)
	return func(Request) Reply {
		if r, ok := <-queue; ok {
			return r
		}
		return Say("done")
	}
}

// A Server plays a script to whichever client calls it.
type Server struct {
	URL string // the base, without /v1

	http     *httptest.Server
	mu       sync.Mutex
	script   Script
	requests []Request
	served   int
	rules    *Rules
	refusals []string
}

// Start returns a running server with an empty script.
func Start() *Server {
	s := &Server{script: InOrder()}
	mux := http.NewServeMux()
	chat := s.handler(api{readChat, checkChat, streamChat})
	mux.Handle("POST /chat/completions", chat)
	mux.Handle("POST /v1/chat/completions", chat)
	mux.Handle("POST /v1/messages", s.handler(api{readMessages, checkMessages, streamMessage}))
	mux.Handle("POST /v1/responses", s.handler(api{readResponses, checkResponses, streamResponse}))
	mux.Handle("POST /v1beta/models/{method}", s.handler(api{readContents, checkKey, streamContent}))
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server. It waits for calls of the script to return.
func (s *Server) Close() { s.http.Close() }

// Play replaces the script, and forgets the requests so far.
func (s *Server) Play(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script, s.requests, s.refusals = script, nil, nil
}

// Requests returns the requests that the script has been given.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// answer returns a reply, and an id that no other reply has.
func (s *Server) answer(r Request) (id string, reply Reply) {
	s.mu.Lock()
	s.served++
	id, script := fmt.Sprintf("%04d", s.served), s.script
	if r.counting || (len(r.Tools) == 0 && s.rules == nil) {
		// A client's side request, such as for a title, must not use up a reply.
		script = InOrder()
	} else {
		s.requests = append(s.requests, r)
	}
	s.mu.Unlock()
	return id, script(r)
}

// An api is one wire format.
type api struct {
	read   func(body []byte) (Request, error)
	check  func(Rules, http.Header, Request) *refusal
	stream func(w io.Writer, id string, to Request, r Reply)
}

func (s *Server) handler(a api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		body, err := io.ReadAll(r.Body)
		if err == nil {
			request, err = a.read(body)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request.Body = body
		request.Key = cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"),
			strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if no := s.judge(a, r.Header, &request); no != nil {
			no.write(w)
			return
		}
		id, reply := s.answer(request)
		if reply.Status != 0 {
			refusal{reply.Status, reply.Text}.write(w)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		a.stream(w, id, request, reply)
	}
}

// send writes one event. Its fields are the members of a JSON object, each after a comma.
func send(w io.Writer, kind, fields string) {
	_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%s%s}\n\n", kind, encode(kind), fields)
}

func encode[T any](v T) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

type tool struct {
	Name, Type string
	Function   struct{ Name string }
}

func names(tools []tool) (all []string) {
	for _, t := range tools {
		all = append(all, cmp.Or(t.Name, t.Function.Name, t.Type))
	}
	return all
}

// A block is a part of a message. A tool's result holds blocks of its own.
type block struct {
	Type, Text string
	Content    content
}

// content is a list of blocks, which each API may shorten to a string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) String() string {
	var parts []string
	for _, b := range c {
		if text := b.Text + b.Content.String(); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}
