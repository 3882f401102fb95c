package llm

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// noSignature is what Gemini takes for the signature of a call that it did not make.
const noSignature = "skip_thought_signature_validator"

// extraContent carries Gemini's thought signature, on a call or a message of chat completions.
type extraContent struct {
	Google struct {
		Signature string `json:"thought_signature"`
	} `json:"google"`
}

func signed(signature string) (e extraContent) {
	e.Google.Signature = signature
	return e
}

// signatureIn returns "" for extra content of any other shape.
func signatureIn(extra jsontext.Value) string {
	var e extraContent
	if !present(extra) || decode(extra, &e) != nil {
		return ""
	}
	return e.Google.Signature
}

// reasoning returns the call's signature in the form in which a Client remembers refusals.
func (c Call) reasoning() Reasoning { return Reasoning{Field: signatureField, Signature: c.Signature} }

// A detail is a block of reasoning_details, in which OpenRouter carries each vendor's signed reasoning.
type detail struct {
	Type      string `json:"type"`
	Index     int    `json:"index"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
	Format    string `json:"format,omitempty"`
	ID        string `json:"id,omitempty"`
}

// mergeDetails joins the fragments of each block, and returns the blocks as JSON.
// It returns "" if none is signed or encrypted, as the plain reasoning then says it all.
func mergeDetails(fragments []detail) string {
	if !slices.ContainsFunc(fragments, func(d detail) bool { return d.Signature != "" || d.Data != "" }) {
		return ""
	}
	var blocks []detail
	for len(fragments) > 0 {
		block := fragments[0]
		text, summary := []byte(block.Text), []byte(block.Summary)
		for fragments = fragments[1:]; len(fragments) > 0 && block.goesOnIn(fragments[0]); fragments = fragments[1:] {
			next := fragments[0]
			text, summary, block.Signature = append(text, next.Text...), append(summary, next.Summary...), next.Signature
		}
		block.Text, block.Summary = string(text), string(summary)
		blocks = append(blocks, block)
	}
	data, _ := encode(&blocks) // it was decoded from JSON
	return string(data)
}

func (d detail) goesOnIn(next detail) bool {
	return next.Type == d.Type && next.Index == d.Index && d.Signature == "" && d.Data == "" && next.Data == ""
}
