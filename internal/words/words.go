// Package words reads a shell command's words without running it. It is for
// recognising programs and their arguments; the guard has a fuller reader.
package words

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands for a part of a word that only the shell can work out.
const Unknown = "$unknown"

// Of returns a call's words without their quotes. Backslashes and patterns stay.
func Of(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = unquoted(word.Parts)
	}
	return words
}

// Calls returns the words of each call in a script, or nothing if it cannot be read.
func Calls(script string) (calls [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			calls = append(calls, Of(call))
		}
	}
	return calls
}

func unquoted(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(part.Value)
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquoted(part.Parts))
		default:
			word.WriteString(Unknown)
		}
	}
	return word.String()
}
