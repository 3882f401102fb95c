package trail

import (
	"fmt"

	"rein/gate"
)

// The occasions that it takes for a proposal.
const (
	repeats    = 3
	persistent = 6  // of a finding that a rule has not stopped
	habit      = 10 // of a refusal that is a step of the normal flow
)

// A remedy is what rein can propose. Its words are all here, so neither a model's
// nor another signer's can reach the files that instruct an agent.
type remedy struct {
	cause
	after      int
	text       string
	specialist bool
}

func refusal(code gate.Code, after int, rule string) remedy {
	return remedy{cause: cause{code: string(code)}, after: after, text: rule}
}

// remedies leaves out the refusals that no rule would prevent, such as waiting for a colleague.
func remedies() []remedy {
	all := []remedy{
		refusal(gate.DoDMissing, repeats, "Before the first edit of source, say what done means with `rein dod new`."),
		refusal(gate.DoDUnmet, repeats, "Run `rein dod check` and meet every criterion before you call the work done."),
		refusal(gate.MessageInvalid, repeats, "Read the commit-message rule in `.rein/config.toml` before you write a commit message."),
		refusal(gate.TestsTooEarly, repeats, "Get the change reviewed with `rein review run` before you run its tests."),
		refusal(gate.ReviewStale, repeats, "Finish, format and stage every edit before the review, then commit exactly what was approved."),
		refusal(gate.ReviewRejected, repeats, "After a rejection, fix every blocking finding and get a new review before you commit."),
		refusal(gate.ChecksFailed, repeats, "Run `rein gate` and fix what fails before you commit or push."),
		refusal(gate.AgentSession, repeats, "Get reviews with `rein review run`. Leave `rein review approve` to people."),
		refusal("rein.skip-hooks", repeats, "Never skip the git hooks. When one refuses, run `rein status` and do what it says."),
		refusal("git.discard", repeats, "Set uncommitted work aside with `git stash push --include-untracked`; do not discard it."),
		refusal("git.force-push", repeats, "When a push is refused, pull and rebase. Force only your own branch, with `--force-with-lease`."),
		refusal("secrets.read", repeats, "Do not read secret files such as `.env`. Take the names of settings from their example files."),
		refusal("download.run", repeats, "Save a downloaded script and read it before you ask to run it."),
		refusal(gate.ReviewMissing, habit, "Commit with `rein commit`, which gets the review first."),
		refusal(gate.ChecksMissing, habit, "Run `rein gate` on the final change before you commit or push."),
	}
	for _, f := range []struct{ category, duty string }{
		{"correctness", "trace the change through empty, boundary and failing inputs, and check every caller of what changed"},
		{"security", "follow each outside input to where it is used, check who may do each new action, and look for secrets in code and logs"},
		{"tests", "check that each changed behaviour has a test that fails without the change"},
		{"requirements", "compare the diff with the definition of done, and look for anything missing or not asked for"},
		{"performance", "look for work, queries and memory that grow faster than the input"},
		{"maintainability", "look for logic that the project already has, and for a smaller way to the same behaviour"},
		{"compatibility", "check that existing callers, stored data and settings still work"},
	} {
		c := cause{true, f.category}
		all = append(all, remedy{c, repeats, "Before you ask for a review, " + f.duty + ".", false},
			remedy{c, persistent, "Read the change, and " + f.duty + ".", true})
	}
	return all
}

func (r remedy) id() string {
	if r.specialist {
		return r.code + "-specialist"
	}
	return r.ruleID()
}

func (c cause) ruleID() string { return c.code + "-rule" }

func (r remedy) title(count int) string {
	if r.finding {
		return fmt.Sprintf("%d reviews had findings on %s", count, r.code)
	}
	return fmt.Sprintf("Refused with %s on %d occasions", r.code, count)
}
