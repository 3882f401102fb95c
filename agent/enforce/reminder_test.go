package enforce

import "testing"

func TestAdmitsToMore(t *testing.T) {
	for words, want := range map[string]bool{
		"Unfinished. Next: wire it in.":                          true,
		"The parser works, but the work is **not complete**.":    true,
		"I haven’t committed this, as you asked.":                true,
		"The change has not yet been reviewed.":                  true,
		"I left the edits uncommitted.":                          true,
		"Nothing is committed yet.":                              true,
		"I am waiting for your answer on the rate.":              true,
		"I need you to choose a rounding rule.":                  true,
		"The definition of done is still open.":                  true,
		"The fix is in. Shall I commit it?":                      true,
		"":                                                       false,
		"Done. The total now includes tax.":                      false,
		"All tests pass, and there are no uncommitted changes.":  false,
		"The parser now handles incomplete input.":               false,
		"I fixed the bug where unfinished orders were charged.":  false,
		"Added a warning for uncommitted changes.":               false,
		"Users who are not done yet now see a banner.":           false,
		"Incomplete rows are skipped now.":                       false,
		"The page shows that it is waiting for the user.":        false,
		"Nothing is left unfinished.":                            false,
		"The total is right now. Shall I add a test for it too?": false,
		"I completed the review of the notes.":                   false,
	} {
		if got := admitsToMore(words); got != want {
			t.Errorf("admitsToMore(%q) = %v", words, got)
		}
	}
}
