package client

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/gate"
	"rein/gate/guard"
)

// A Dialect is the format of a client's events, and of the answers that it obeys.
type Dialect interface {
	// Read returns as much of the event as it could tell, even with an error.
	Read(data []byte) (Event, error)
	Write(stdout io.Writer, e Event, a Answer) error
	// Fail reports that rein could not answer, and returns the exit code. That must block a call,
	// and an event of an unknown kind, which may be one.
	Fail(stdout, stderr io.Writer, e Event, err error) int
}

// A Kind is the moment in a session that an event is about.
type Kind int

// The kinds of event.
const (
	Unknown Kind = iota // the event could not be read
	Other               // rein has nothing to do
	Start
	Prompt
	BeforeCall
	AfterCall
	Stop
	ChatReply // a person answers one of the guard's requests
)

// An Event is what a hook sends, whichever client it comes from.
type Event struct {
	Kind Kind
	Name string // the client's own
	// Session, Subagent and Turn are the client's names for them. Only the first is always known.
	Session, Subagent, Turn string
	Dir                     string // absolute

	Call guard.Call
	// Tool, Input and Result are those of a call that has succeeded. The last two are JSON or plain text.
	Tool          string
	Input, Result []byte

	// CannotAsk is set if a client that can put a call to a person has nobody to put it to.
	CannotAsk bool

	// Asked is the text of a Prompt, unless the client itself or another agent wrote it.
	Asked string

	LastWords string
	// MayRemind is set at a Stop after which the agent can be asked to go on.
	MayRemind bool

	Reply Reply
}

// UnknownCall stands for one that has run, though its input could not be read.
func UnknownCall(dir string) guard.Call { return guard.Call{Dir: dir, Command: "an unknown command"} }

// A Reply is the chat command /allow or /deny.
type Reply struct {
	Allows     bool
	Words      string // that follow the command
	Authorised bool   // the client's word on the sender
}

// An Answer is what rein makes of an event. Its zero value says nothing, and lets a call go on.
type Answer struct {
	// Action is Deny or Ask for a call that is stopped, and Deny for a reply that changed nothing.
	Action gate.Action
	// Words say why, or are the briefing, the notice or the reminder that the event calls for.
	Words string
	// Notice is for the agent before a call, whatever becomes of that.
	Notice string
	// Request is the id under which a person can let the call through.
	Request string
	// Input, as JSON, replaces the call's input. It holds secrets, and is for the client alone.
	Input string
}

// Decode takes the JSON that clients really send, lone surrogates included.
func Decode[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true))
}

// Digest stands for an edit's content, so that an approval fits no other edit.
func Digest(input []byte) string { return fmt.Sprintf("%x", sha256.Sum256(input)) }
