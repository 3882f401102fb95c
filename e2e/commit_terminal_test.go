package e2e

import (
	"strings"
	"testing"

	"rein/internal/testenv"
)

// For a person on a terminal, the review of rein commit is the brief, the diff and one question.
func TestCommitInATerminal(t *testing.T) {
	t.Parallel()
	needs, f := testenv.Tool(t, "tmux"), withRein(t)
	f.Sh(`rein init; git commit -qm 'Add rein'; echo 'total = 0' >cart.py; git add cart.py
		git config core.editor 'echo Add the cart >'; git config core.pager cat`)
	p := pane{t, f.Dir, append(needs.Apply(f.Env), "LC_ALL=C.UTF-8", "NO_COLOR=1")}
	p.tmux("new-session", "-d", "-x", "120", "-y", "80",
		`git commit; until test -e ../go; do sleep 0.02; done; rein commit; echo "first: $?"; rein commit; printf 'second: %s' $?; read _`)
	defer p.tmux("kill-server")

	// A yes that was typed before the diff was shown is no answer.
	p.tmux("send-keys", "yes", "Enter")
	p.await("yes", "")
	f.Sh("touch ../go")
	const question = "Approve this change, and commit it?"
	p.await("+total = 0", question)
	screen := strings.Join(strings.Fields(p.tmux("capture-pane", "-p")), " ")
	for _, want := range []string{"and commit: rein commit see the change", " approve it: rein", "riskiest first: cart.py"} {
		if !strings.Contains(screen, want) || strings.Contains(screen, "review run") {
			t.Fatalf("no %q, or an agent's command, in: %s", want, screen)
		}
	}
	p.tmux("send-keys", "Enter")
	p.await("first: 1", question)
	if subject := f.Git("log", "-1", "--format=%s"); subject != "Add rein" {
		t.Fatalf("%q was committed without a yes", subject)
	}
	p.tmux("send-keys", "y", "Enter")
	p.await("Add the cart", "second: 0")
	if log := f.Sh("rein log -n 1"); !strings.Contains(log, "approved") || strings.Contains(log, "(model)") {
		t.Fatalf("the commit lacks the person's approval: %s", log)
	}
}
