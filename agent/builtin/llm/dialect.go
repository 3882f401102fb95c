package llm

import (
	"slices"

	"rein/project/identity"
)

// An api is a wire format.
type api int

const (
	chatAPI api = iota
	responsesAPI
	messagesAPI
)

// A feature is a part of a request that a model may refuse, and that rein can do without.
// The parameter store is not one of them: no refusal makes rein let a server keep a conversation.
type feature int

const (
	oldLimitName feature = iota // max_tokens, as against max_completion_tokens
	outputLimit
	streaming
	streamUsage
	encryptedReasoning
	reasoningSummary
	answerSchema
	unsignedCalls
	apiChange
)

// A dialect is the form of request that one model on one server takes. It starts as the
// most widely spoken, and each refusal teaches it something, so rein needs no list of models.
type dialect struct {
	provider  identity.Provider
	api       api
	atOpenAI  bool
	without   []feature
	badEffort []Effort
	mostOut   int // the highest limit on output that the model takes; 0 is any
	takes     func(Reasoning) bool
}

func (d dialect) has(f feature) bool { return !slices.Contains(d.without, f) }

// drop reports whether the feature was still in use.
func (d *dialect) drop(f feature) bool {
	if !d.has(f) {
		return false
	}
	d.without = append(slices.Clip(d.without), f)
	return true
}

// limit returns the limit on output to send, or 0 for none.
func (d dialect) limit(wanted int) int {
	switch {
	case !d.has(outputLimit):
		return 0
	case d.mostOut > 0:
		return min(wanted, d.mostOut)
	default:
		return wanted
	}
}

// effort returns the nearest effort that has not been refused, or else the model's default.
func (d dialect) effort(wanted Effort) Effort {
	switch {
	case wanted == MaxEffort && d.provider == identity.OpenAI && d.api == chatAPI:
		return d.effort(HighEffort) // the highest that compatible servers share
	case !slices.Contains(d.badEffort, wanted):
		return wanted
	case wanted == MaxEffort:
		return d.effort(HighEffort)
	case wanted == NoEffort:
		return d.effort(LowEffort)
	default:
		return ""
	}
}

func (d dialect) encode(r Request) ([]byte, error) {
	r.MaxTokens, r.Effort = d.limit(r.MaxTokens), d.effort(r.Effort)
	switch d.api {
	case messagesAPI:
		return encodeMessages(r, d.takes)
	case responsesAPI:
		return encodeResponses(r, d)
	default:
		return encodeChat(r, d)
	}
}
