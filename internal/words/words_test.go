package words_test

import (
	"slices"
	"testing"

	"rein/internal/words"
)

func TestCalls(t *testing.T) {
	for script, want := range map[string][][]string{
		`A=1 go test -run '^A b$' "./c"d`: {{"go", "test", "-run", "^A b$", "./cd"}},
		`a "$B/c" && d $(e f) | g *.go`:   {{"a", words.Unknown + "/c"}, {"d", words.Unknown}, {"e", "f"}, {"g", "*.go"}},
		`A=1`:                             nil,
		`a "b`:                            nil,
	} {
		if got := words.Calls(script); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
