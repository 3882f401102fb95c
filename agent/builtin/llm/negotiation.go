package llm

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"rein/project/identity"
)

// A negotiation adapts a dialect until the server takes one request. Each
// step gives something up for good, so it ends.
type negotiation struct {
	dialect
	request Request
	// forget leaves the history's reasoning out, and reports whether there was any.
	forget func() bool
	// beforeChange is the refusal that made rein try the other API.
	beforeChange *failure
}

// adapt reports whether another request is worth sending. If not, it returns the failure to report.
func (n *negotiation) adapt(f *failure) (*failure, bool) {
	if n.request.MaxTokens == countOnly { // its refusal says nothing about real requests
		return f, false
	}
	if n.beforeChange != nil && f.isMissing() {
		// The server lacks the other API, so the earlier refusal is the one to answer.
		f, n.beforeChange, n.api = n.beforeChange, nil, otherAPI(n.api)
	}
	changeAPI := func() bool { return n.changeAPI(f) }
	if f.fault == BadKey && f.says("api.responses") { // a key may be for one API alone
		return f, changeAPI()
	}
	if f.fault != Rejected || f.says("passed back", "limit was reached") {
		return f, false
	}
	in := func(a api, adapt func() bool) func() bool { return func() bool { return n.api == a && adapt() } }
	drop := func(x feature) func() bool { return func() bool { return n.api != messagesAPI && n.drop(x) } }
	// A refusal may name several things, so the first lesson that changes anything is taken.
	for _, lesson := range []struct {
		phrases []string
		adapt   func() bool
	}{
		// Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead.
		{[]string{"/responses", "responses api", "responses endpoint"}, in(chatAPI, changeAPI)},
		// 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.
		{[]string{"max_completion_tokens"}, in(chatAPI, drop(oldLimitName))},
		// max_tokens is too large: 32000. This model supports at most 16384 completion tokens.
		{limitNames(), func() bool { return n.lowerLimit(f) }},
		{limitNames(), in(chatAPI, drop(oldLimitName))},
		{limitNames(), drop(outputLimit)},
		// Extra inputs are not permitted: stream_options
		{[]string{"stream_options", "include_usage"}, in(chatAPI, drop(streamUsage))},
		// … must be verified to stream this model.
		{append(quoted("stream"), "to stream", "streaming"), drop(streaming)},
		// … must be verified to generate reasoning summaries.
		{append(quoted("reasoning"), "reasoning.summary", "reasoning summar"), in(responsesAPI, drop(reasoningSummary))},
		{append(quoted("include"), "encrypted content is not supported"), in(responsesAPI, drop(encryptedReasoning))},
		{[]string{"text.format", "json_schema", "response_format"}, in(responsesAPI, drop(answerSchema))},
		// 'reasoning_effort' does not support 'none' with this model.
		{[]string{"effort"}, n.lowerEffort},
		// Function call is missing a thought_signature in functionCall parts.
		{[]string{"missing a thought", "missing a `thought", "missing thought"}, in(chatAPI, drop(unsignedCalls))},
		// Corrupted thought signature. The encrypted content could not be verified. Property 'reasoning_content' is unsupported.
		{[]string{"signature", "encrypted", "reasoning", "thinking", "extra_content", "input["}, n.forgetReasoning},
		{[]string{"thought_signature", "thought signature", "thoughtsignature"}, in(chatAPI, drop(unsignedCalls))},
		// "llama3" does not support thinking
		{[]string{"think", "reasoning"}, n.lowerEffort},
		// The chatCompletion operation does not work with the specified model.
		{[]string{"responses", "completions", "chatcompletion", "chat completion", "chat model", "operation", "endpoint"}, changeAPI},
	} {
		if f.says(lesson.phrases...) && lesson.adapt() {
			return f, true
		}
	}
	return f, f.isMissing() && changeAPI()
}

func limitNames() []string {
	return []string{"max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens", "maxtokens"}
}

// quoted returns the ways to name a parameter that is also a plain word.
func quoted(name string) []string {
	return []string{`"` + name + `"`, `"` + name + `\"`, "'" + name + "'", "`" + name + "`", ": " + name + `"`}
}

func (f *failure) isMissing() bool {
	return f.status == http.StatusNotFound || f.status == http.StatusMethodNotAllowed || f.status == http.StatusNotImplemented
}

func otherAPI(a api) api {
	if a == chatAPI {
		return responsesAPI
	}
	return chatAPI
}

func (n *negotiation) changeAPI(because *failure) bool {
	if n.provider != identity.OpenAI || !n.drop(apiChange) {
		return false
	}
	n.api, n.beforeChange = otherAPI(n.api), because
	return true
}

// lowerLimit takes the highest number in the refusal that is below the limit sent.
func (n *negotiation) lowerLimit(f *failure) bool {
	const least = 1024 // a smaller number is a status, or the start of a range
	sent, highest := n.limit(n.request.MaxTokens), 0
	for word := range strings.FieldsSeq(f.detail) {
		if number, err := strconv.Atoi(strings.Trim(word, "()[]`'\".,;:<=>")); err == nil && number < sent {
			highest = max(highest, number)
		}
	}
	if highest < least {
		return false
	}
	n.mostOut = highest
	return true
}

func (n *negotiation) lowerEffort() bool {
	sent := n.effort(n.request.Effort)
	if sent == "" {
		return false
	}
	n.badEffort = append(slices.Clip(n.badEffort), sent)
	return true
}

// forgetReasoning spares DeepSeek, which demands all of it.
func (n *negotiation) forgetReasoning() bool { return n.provider != identity.DeepSeek && n.forget() }
