// Package sessions stores the built-in agent's sessions: JSON Lines, one zstd frame
// for each line, so that a kill can tear only the last. A file only ever grows.
package sessions

import (
	"time"

	"rein/agent/builtin/llm"
	"rein/internal/tokens"
	"rein/project/identity"
)

// Version is that of the format.
const Version = 1

// A Kind is a kind of event. A reader passes over one that it does not know.
type Kind string

// The kinds.
const (
	Opened    Kind = "session"    // the first line: Header
	Prompted  Kind = "prompt"     // the user's Message
	Informed  Kind = "context"    // rein's Message to the model
	Replied   Kind = "reply"      // the model's Message, with Model, Usage and Task
	Asked     Kind = "approval"   // Approval
	Started   Kind = "start"      // Call is about to run
	Returned  Kind = "result"     // a tool's Message, and the shell's Dir if that has changed
	Compacted Kind = "compaction" // Message replaces the history; with Model, Usage and Task
	Switched  Kind = "model"      // Model and Endpoint are used from here on
	Spent     Kind = "usage"      // Model, Usage and Task of a reply that is not part of the history
)

// An Event is one line of a session.
type Event struct {
	Kind     Kind         `json:"type"`
	Time     time.Time    `json:"time"`
	Header   *Header      `json:"session,omitzero"`
	Message  *llm.Message `json:"message,omitzero"`
	Model    string       `json:"model,omitzero"`
	Endpoint Endpoint     `json:"endpoint,omitzero"`
	Usage    tokens.Usage `json:"usage,omitzero"`
	Task     string       `json:"dod,omitzero"` // the name of the active definition of done
	Call     string       `json:"call,omitzero"`
	Dir      string       `json:"dir,omitzero"`
	Approval *Approval    `json:"approval,omitzero"`
}

// A Header is what stays fixed for a whole session.
type Header struct {
	Version int        `json:"version"`
	ID      string     `json:"id"`
	Title   string     `json:"title"`
	Dir     string     `json:"dir"`
	Preset  string     `json:"preset"`
	System  string     `json:"system"`
	Tools   []llm.Tool `json:"tools"`
	Compact bool       `json:"compact"`
}

// An Endpoint is where a conversation is sent. A stored one is only ever compared
// with the user's settings, so a session file cannot redirect a key.
type Endpoint struct {
	Provider identity.Provider `json:"provider"`
	URL      string            `json:"url"`
}

// An Approval is the answer to a call that the guard put to a person.
type Approval struct {
	Call    string `json:"call"`
	Rule    string `json:"rule"`
	Granted bool   `json:"granted"`
	By      string `json:"by"` // "person", or "yes" for --yes
}

// A State is what a session's events come to.
type State struct {
	Header   Header
	Model    string
	Endpoint Endpoint
	History  []llm.Message
	Prompt   string       // the user's latest
	Dir      string       // the shell's
	Usage    tokens.Usage // of the whole session
	// Tokens is the size of History[:Measured], as the provider counted it.
	Tokens   int64
	Measured int

	started string
}

// Apply moves the state on by one event.
func (s *State) Apply(e Event) {
	s.Usage = s.Usage.Plus(e.Usage)
	switch {
	case e.Kind == Opened && e.Header != nil:
		s.Header, s.Dir, s.Model, s.Endpoint = *e.Header, e.Header.Dir, e.Model, e.Endpoint
	case e.Kind == Switched:
		s.Model, s.Endpoint = e.Model, e.Endpoint
	case e.Kind == Started:
		s.started = e.Call
	case e.Message == nil:
	case e.Kind == Compacted:
		s.History, s.Tokens, s.Measured = []llm.Message{*e.Message}, 0, 0
	case e.Kind == Replied:
		s.History, s.started = append(s.History, *e.Message), ""
		if e.Usage.Prompt() > 0 {
			s.Tokens, s.Measured = e.Usage.Prompt()+e.Usage.Output, len(s.History)
		}
	case e.Kind == Prompted:
		s.History, s.Prompt = append(s.History, *e.Message), e.Message.Text
	case e.Kind == Informed, e.Kind == Returned:
		if s.History = append(s.History, *e.Message); e.Dir != "" {
			s.Dir = e.Dir
		}
	}
}

// Unanswered returns a result for each call that has none, as after a kill. No
// provider accepts the history without them.
func (s *State) Unanswered() (results []llm.Message) {
	last := len(s.History) - 1
	for last >= 0 && s.History[last].Role == llm.Result {
		last--
	}
	if last < 0 {
		return nil
	}
	calls, answered := s.History[last].Calls, len(s.History)-1-last
	for _, call := range calls[min(answered, len(calls)):] {
		words := "This call never started: the session was stopped first."
		if call.ID == s.started {
			words = "The session was stopped while this call ran, so its outcome is unknown. Check what it did before you repeat it."
		}
		results = append(results, llm.Message{Role: llm.Result, CallID: call.ID, Text: words, Failed: true})
	}
	return results
}
