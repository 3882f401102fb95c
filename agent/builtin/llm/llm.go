// Package llm streams one reply at a time from a language model: DeepSeek,
// Anthropic, or any server that speaks OpenAI's chat completions or Responses API.
//
// Keep the history append-only, and the system prompt and tools fixed. Both
// vendors' caches depend on that, and Anthropic's reasoning is bound to it.
package llm

import (
	"context"

	"rein/internal/tokens"
)

// A Role says who a message is from.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// A Message is one entry of a conversation. Its JSON is stored in sessions.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`

	// An assistant's alone.
	Reasoning []Reasoning `json:"reasoning,omitempty"`
	Calls     []Call      `json:"calls,omitempty"`
	// Layout is set only if the parts did not arrive as reasoning, one text, then calls.
	Layout []Part `json:"layout,omitempty"`

	// A result's alone.
	CallID string `json:"call_id,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// Reasoning is a model's thinking, kept as it arrived so that it can be passed back.
type Reasoning struct {
	// Field is the name that it arrived under, such as reasoning_content or thinking.
	Field     string `json:"field"`
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// A Part stands for a message's next reasoning, its next call, or the next Bytes of its text.
type Part struct {
	Kind  PartKind `json:"kind"`
	Bytes int      `json:"bytes,omitempty"`
	// Phase is the Responses API's label of a text: commentary, or the final answer.
	Phase string `json:"phase,omitempty"`
}

// A PartKind says what a Part stands for.
type PartKind string

// The kinds of Part.
const (
	ReasoningPart PartKind = "reasoning"
	TextPart      PartKind = "text"
	CallPart      PartKind = "call"
)

// A Call asks for a tool. Its ID is unique within a conversation.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is as the model wrote it, which need not be valid JSON.
	Arguments string `json:"arguments"`
	// Signature is Gemini's thought signature, which it demands back.
	Signature string `json:"signature,omitempty"`
}

// A Tool is one that the model may call.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      string `json:"schema"` // a JSON Schema
}

// A Request asks for the next message.
type Request struct {
	Model     string    `json:"model"`
	System    string    `json:"system"`
	Tools     []Tool    `json:"tools"`
	Messages  []Message `json:"messages"`
	MaxTokens int       `json:"max_tokens"`
	Effort    Effort    `json:"effort,omitempty"` // "" is the provider's default
	// Schema is a strict JSON Schema for the answer. Only the Responses API gets it: elsewhere it can keep a model from calling tools.
	Schema string `json:"schema,omitempty"`
}

// Effort is how hard a model thinks.
type Effort string

// The efforts.
const (
	NoEffort   Effort = "none"
	LowEffort  Effort = "low"
	HighEffort Effort = "high"
	MaxEffort  Effort = "max"
)

// A Reply is a whole message. A stream that breaks off is an error, never a Reply.
type Reply struct {
	Message Message      `json:"message"`
	Usage   tokens.Usage `json:"usage"`
	Ending  Ending       `json:"ending"`
	Excess  Excess       `json:"excess,omitempty"`
}

// Excess says what a server does with a request that is too large for its window. "" is unknown.
type Excess string

// The kinds of Excess.
const (
	RefusesExcess Excess = "refused"
	DropsExcess   Excess = "dropped"
)

// An Ending says why a reply ended.
type Ending string

// The endings. Only a complete reply holds calls.
const (
	Complete Ending = "complete"
	CutOff   Ending = "cut-off" // it ran out of tokens
	Refused  Ending = "refused"
)

// Progress is news of a reply on its way. One field is set.
type Progress struct {
	Text     string `json:"text,omitempty"`
	Thinking string `json:"thinking,omitempty"`
	// Retry says why the attempt failed and how long the wait is. What came before it is void.
	Retry string `json:"retry,omitempty"`
}

// A Model answers requests. Its error is an *Error, or the context's.
type Model interface {
	Send(ctx context.Context, r Request, tell func(Progress)) (Reply, error)
}

// An Error is a request that failed for good. Its text holds no key.
type Error struct {
	Fault   Fault  `json:"fault"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// A Fault is a kind of Error, and its reason code.
type Fault string

// The faults.
const (
	BadKey      Fault = "model-key"         // missing or refused
	NoBalance   Fault = "model-balance"     // or a spending limit
	RateLimited Fault = "model-rate-limit"  // still, after every retry
	Overflow    Fault = "model-overflow"    // the request does not fit the window
	Unreachable Fault = "model-unreachable" // no answer, a broken one or a server's error, after every retry
	Rejected    Fault = "model-rejected"    // any other refusal, such as of an unknown model
)
