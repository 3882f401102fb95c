package plan

import (
	"strings"

	"rein/internal/text"
)

// SameButTicks reports whether two versions of a plan differ at most in what is ticked.
func SameButTicks(a, b []byte) bool {
	untick := strings.NewReplacer("[x]", "[ ]", "[X]", "[ ]")
	return len(a) > 0 && untick.Replace(text.Decode(a)) == untick.Replace(text.Decode(b))
}
