package reviewer

import (
	"slices"
	"strings"
	"testing"

	"rein/project/asked"
)

func TestManyPromptsKeepTheFirstAndTheNewest(t *testing.T) {
	got := askedText(slices.Repeat([]asked.Prompt{{Text: strings.Repeat("x", 8000)}}, 50))
	if len(got) > maxAsked+100 || !strings.HasPrefix(got, "Prompt 1 of 50") || !strings.Contains(got, "Prompt 50 of 50") {
		t.Errorf("%d bytes, with %d prompts", len(got), strings.Count(got, "Prompt"))
	}
}
