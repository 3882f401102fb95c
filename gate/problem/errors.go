package problem

import "fmt"

// A Refusal is a "no" that travels as an error. A bare *Problem means "cannot tell".
type Refusal struct {
	// Outcome says in a word or two what did not happen, such as "not shipped". It may be empty.
	Outcome string
	Problem Problem
}

func (r *Refusal) Error() string { return r.Problem.Summary }

// A UsageError is a request that cannot be met as it was put. It says what to ask for instead.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }
