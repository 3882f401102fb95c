package client

import (
	"rein/internal/markdown"
	"rein/internal/tokens"
)

// Headless says how to run a client on a prompt from standard input, and how to read what it prints.
type Headless struct {
	// Review returns the command of a reviewer that can only read, and answers by a JSON schema.
	Review func(schema, schemaFile string) []string
	// Unwanted are the repository's folders that no option stops a reviewer loading.
	Unwanted []string
	// Obeyed are the names of the files that a reviewer takes as instructions in any folder, whatever its options.
	Obeyed []string
	// ReviewEnv, if set, returns the variables that a reviewer needs.
	ReviewEnv func() []string
	// ReviewFile, if set, is written beside the schema's file.
	ReviewFile *File
	// Escape, if set, keeps the client from acting on what a prompt holds.
	Escape func(prompt string) string
	// Work returns the command of a worker that can edit files and run commands.
	Work func(*Description) []string
	// Permit, if set, returns the arguments and variables that put a worker in a work tree under rein's hooks, or else limit it.
	Permit func(c *Description, top string) (args, env []string, err error)
	// Stream returns a reader for one run.
	Stream func() Stream
	// CountsAsItGoes is set if the stream reports tokens before its end, so that a budget can stop it.
	CountsAsItGoes bool
}

// A File is one that a client needs.
type File struct{ Name, Text string }

// WithModel adds a model to a command. With none, the client chooses.
func WithModel(command []string, model string) []string {
	if model == "" {
		return command
	}
	return append(command, "--model", model)
}

// A Stream adds one line of a client's output to what is known of its run.
type Stream func(line []byte, run *Run)

// Say records the last words of a client that takes no schema, and so gives its answer in them.
// Models wrap JSON in a code fence even when told not to. One that holds all of the words is taken off.
func (r *Run) Say(words string) {
	r.Words, r.Answer, r.Spoke = words, []byte(markdown.Unfenced(words)), true
}

// A Run is what a headless client has reported so far.
type Run struct {
	Model string
	// Spoke is set once the model has said anything, and Completed once it has finished without a fault.
	Spoke, Completed bool
	Words            string // its last
	Answer           []byte // by the schema, if it was given one
	Fault            string
	Usage            tokens.Usage
}
