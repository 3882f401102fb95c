package guard

import (
	"os"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// An outcome is how a command will end, where that can be told.
type outcome int

const (
	unsure outcome = iota
	succeeds
	fails
)

// outcome knows one thing: a test for a file that is there, as in
// "test -f .env || cp .env.example .env".
func (s *scope) outcome(stmt *syntax.Stmt) outcome {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || s.removed || s.place != here || len(call.Args) < 3 || !oneOf("test [", call.Args[0].Lit()) || len(stmt.Redirs)+len(call.Assigns) > 0 {
		return unsure
	}
	var words []string
	for _, w := range call.Args[1:] {
		words = append(words, w.Lit())
	}
	negated := words[0] == "!"
	words = slices.DeleteFunc(words, func(w string) bool { return w == "]" || w == "!" })
	if len(words) != 2 || !oneOf("-e -f", words[0]) || words[1] == "" {
		return unsure
	}
	if info, err := os.Stat(s.absolute(words[1])); err != nil || !info.Mode().IsRegular() {
		return unsure
	}
	if negated != stmt.Negated {
		return fails
	}
	return succeeds
}
