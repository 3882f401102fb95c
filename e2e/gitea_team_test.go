//go:build integration

package e2e

import (
	"net/http"
	"strings"
	"testing"
)

// Only Ann has installed rein. Bob and Cat use git and Gitea's buttons, and Dan is an outsider with a fork.
// Gitea's runner runs the workflows that rein init --ci wrote.
func TestIntegrationGiteaTeam(t *testing.T) {
	s := setUpShop(t)
	buttons := []string{"merge", "rebase", "rebase-merge", "squash"}

	t.Log("A click counts, once the witness's workflow has run. Until then the merge is refused.")
	first := s.propose("bob", "first")
	s.runWitness()
	s.expect(first, "rein", "pending", "review-missing")
	if code, answer := s.try(t, "bob", "POST", first.path()+"/merge", `{"Do": "merge"}`); code != http.StatusMethodNotAllowed {
		t.Fatalf("a merge without an approval gave %d %s", code, answer)
	}
	s.review("cat", first, "APPROVED")
	s.expect(first, checksJob, "success", "")
	s.runWitness()
	s.expect(first, "rein", "success", "cat@example.com")

	t.Log("From here on, the witness is a service.")
	stopWitness := s.background(t, "witness", s.asWitness+"exec rein forge sync --watch --interval 500ms")
	approved := map[string]pull{}
	for _, name := range append(buttons, "rebased") {
		approved[name] = s.propose("bob", name)
		s.review("cat", approved[name], "APPROVED")
	}
	s.expect(approved["rebased"], "rein", "success", "cat@example.com")
	s.merge(first, "merge")

	t.Log("The approval survives a clean rebase.")
	rebased := s.push(approved["rebased"], "git fetch -q origin; git rebase -q origin/main")
	s.expect(rebased, "rein", "success", "cat@example.com")
	s.merge(rebased, "merge")

	t.Log("It survives each button, with the base moved.")
	for _, button := range buttons {
		s.sh(t, "witness", s.asWitness+"rein forge sync")
		s.expect(approved[button], "rein", "success", "cat@example.com")
		s.merge(approved[button], button)
	}

	t.Log("It goes stale on a push, and a dismissal withdraws it.")
	edited := s.propose("bob", "edited")
	s.review("cat", edited, "APPROVED")
	s.expect(edited, "rein", "success", "cat@example.com")
	edited = s.push(edited, "echo >>edited.txt; git commit -qam 'Add one byte'")
	s.expect(edited, "rein", "pending", "review-")
	again := s.review("cat", edited, "APPROVED")
	s.expect(edited, "rein", "success", "cat@example.com")
	s.call(t, "ann", "POST", edited.path()+"/reviews/"+again+"/dismissals", `{"message": "Not yet"}`)
	s.expect(edited, "rein", "pending", "review-")
	s.review("cat", edited, "REQUEST_CHANGES")
	s.expect(edited, "rein", "failure", "Rejected")
	s.review("cat", edited, "APPROVED")
	s.expect(edited, "rein", "success", "cat@example.com")
	s.merge(edited, "squash")

	t.Log("A fork's checks run in CI, and an approval does not make up for them.")
	s.call(t, "dan", "POST", shopAPI+"/forks", `{}`)
	fork := s.propose("dan", "broken")
	s.review("bob", fork, "APPROVED")
	s.expect(fork, "rein", "pending", "Waiting for the job rein-checks")
	s.allowJobsOf(fork)
	s.expect(fork, "rein", "failure", "rein-checks failed")
	fork = s.push(fork, "git mv broken.txt mended.txt; git commit -qm 'Mend it'")
	s.expect(fork, "rein", "pending", "review-")
	s.review("bob", fork, "APPROVED")
	s.expect(fork, "rein", "success", "bob@example.com")
	s.merge(fork, "merge")

	t.Log("When Cat leaves, her approval of what has not landed stops counting.")
	last := s.propose("bob", "last")
	s.review("cat", last, "APPROVED")
	s.expect(last, "rein", "success", "cat@example.com")
	leaving := s.open(pull{author: "ann", branch: "leaving", head: s.sh(t, "ann", `cd ann; git pull -q origin main; git switch -qc leaving
		{ rein trust remove cat@example.com; rein review approve; git commit -qm 'Remove Cat'; git push -q origin leaving; } >&2
		git rev-parse HEAD`)})
	s.review("bob", leaving, "APPROVED")
	s.expect(leaving, "rein", "success", "bob@example.com")
	s.merge(leaving, "merge")
	s.expect(last, "rein", "pending", "review-")
	s.review("ann", last, "APPROVED")
	s.expect(last, "rein", "success", "ann@example.com")
	s.merge(last, "rebase")

	t.Log("A stranger's fresh clone verifies all of it, with the server stopped.")
	stopWitness()
	s.stopRunner()
	s.stop()
	s.sh(t, "eve", "git clone -q --no-local "+shopOnDisk+" eve")
	wantIn(t, s.sh(t, "eve", "cd eve; rein verify --run-checks"), "verified: ")
	log := s.sh(t, "eve", "cd eve; rein log")
	wantIn(t, log, "cat@example.com", "bob@example.com", "witness")
	if strings.Contains(log, "unreviewed") || strings.Contains(log, "late") {
		t.Errorf("some commit landed without its approval:\n%s", log)
	}
}
