package builtin

import (
	"context"

	"rein/agent/builtin/llm"
)

// A View shows a session to a person. Every text may hold control characters.
type View interface {
	// Waiting says that a request has gone out, and Progress how its reply comes in.
	Waiting(what string)
	Progress(llm.Progress)
	// Calling names a tool call, before it is judged. Output and then Result follow.
	Calling(verb, subject string)
	Output(chunk string)
	Result(Result)
	// Notice is rein's own word, such as a gate's refusal.
	Notice(words string)
	// Corrections returns, once, the lines that the person has typed for the model during the turn.
	Corrections() []string
	// Confirm puts the guard's question to a person.
	Confirm(ctx context.Context, question string) bool
}

// A Result is the end of a tool call, as a person sees it.
type Result struct {
	Note   string
	Diff   string
	Failed bool
}
