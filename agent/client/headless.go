package client

import "rein/internal/tokens"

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
	// Work returns the command of a worker that can edit files and run commands.
	Work func(*Description) []string
	// LoadPlugin, where rein's hooks are a plugin, returns the arguments and variables that make a worker load that file.
	LoadPlugin func(file string) (args, env []string)
	// Stream returns a reader for one run.
	Stream func() Stream
	// CountsAsItGoes is set if the stream reports tokens before its end, so that a budget can stop it.
	CountsAsItGoes bool
}

// WithModel adds a model to a command. With none, the client chooses.
func WithModel(command []string, model string) []string {
	if model == "" {
		return command
	}
	return append(command, "--model", model)
}

// A Stream adds one line of a client's output to what is known of its run.
type Stream func(line []byte, run *Run)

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
