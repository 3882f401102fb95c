package model

import (
	"fmt"
	"net/http"
	"slices"
)

// Rules are the settings of a strict server. The rules that have no setting always hold.
type Rules struct {
	Key    string  // the only key that is taken; with "", any or none is
	Window int     // the most tokens of prompt and max_tokens together; 0 is no limit
	Chat   Service // whose rules chat completions follow
}

// A Service is a server of chat completions.
type Service int

// The services.
const (
	DeepSeek Service = iota // demands that reasoning is passed back
	OpenAI
	LlamaCPP // fails on broken arguments, and demands that roles alternate
	// OpenAIReasoning refuses max_tokens, and takes tools only through the Responses API, which it holds to its rules.
	OpenAIReasoning
	GoogleChat // Gemini's chat completions, which demand thought signatures back
	Ollama     // drops what does not fit the window, and says so only in its count
)

// Enforce makes the server refuse what the real APIs refuse, in their words.
// From then on, a request without tools reaches the script too.
func (s *Server) Enforce(rules Rules) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules = &rules
}

// Refusals returns the message for each request that broke a rule since Play.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

// judge also notes the rules in the request, since they shape its answer.
func (s *Server) judge(a api, header http.Header, r *Request) *refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rules == nil {
		return nil
	}
	r.rules = *s.rules
	no := a.check(r.rules, header, *r)
	if no != nil {
		s.refusals = append(s.refusals, no.message)
	}
	return no
}

type refusal struct {
	status  int
	message string
}

func invalid(message string) *refusal { return &refusal{http.StatusBadRequest, message} }

func (r refusal) write(w http.ResponseWriter) {
	kind := "invalid_request_error"
	switch {
	case r.status == http.StatusUnauthorized:
		kind = "authentication_error"
	case r.status == http.StatusTooManyRequests:
		kind = "rate_limit_error"
	case r.status >= http.StatusInternalServerError:
		kind = "api_error"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, encode(r.message))
}

func checkKey(rules Rules, _ http.Header, r Request) *refusal {
	if rules.Key == "" || r.Key == rules.Key {
		return nil
	}
	return &refusal{http.StatusUnauthorized, "Authentication Fails, Your api key: ****" + r.Key[max(len(r.Key)-4, 0):] + " is invalid"}
}
