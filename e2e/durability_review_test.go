package e2e

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rein/internal/testenv"
)

// holdsOnce checks that a text has each of some words exactly once.
func holdsOnce(t *testing.T, text string, all []string) {
	t.Helper()
	for _, words := range all {
		if n := strings.Count(text, words); n != 1 {
			t.Errorf("%q is there %d times, in:\n%s", words, n, text)
		}
	}
}

const threadOnFile = "$(rein review comments | grep -oE '[0-9a-f]{10}' | head -n 1)"

func TestKilledCommentersLoseNothingAcknowledged(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	k := newKiller(t, w.command(".", "review", "comment", "file:1", "-m", "words sample."))
	thread := w.Sh("echo " + threadOnFile)
	acknowledged := []string{"words sample.", "words last."}
	for i := range 2 * *kills {
		words := fmt.Sprintf("words %d.", i)
		if k.run(w.command(".", "review", "comment", []string{"file:1", thread}[i%2], "-m", words)) {
			acknowledged = append(acknowledged, words)
		}
	}
	holdsOnce(t, w.Sh("rein review comment file:1 -m 'words last.' >/dev/null; git fsck --strict; rein review comments"), acknowledged)
}

// A command that says it has failed has stored nothing, so that doing it again does not store it twice.
func TestARecordWhoseTreeCannotBeKeptIsNotStored(t *testing.T) {
	w, _ := newWorkplace(t).withModel(t)
	const tips = "git for-each-ref refs/notes/rein/reviews refs/notes/rein/comments"
	before := w.Sh(tips)
	w.Sh("git update-ref -d refs/rein/kept; git update-ref refs/rein/kept/in-the-way HEAD")
	for _, command := range []string{"approve", "run", "comment file:1 -m Why"} {
		w.prints(t, "rein review "+command+" >/dev/null 2>&1 || echo failed; "+tips, "failed\n"+before)
	}
}

// acknowledges reports whether a page that may die at any moment says that it has done something.
func (s *reviewServer) acknowledges(name, body string) bool {
	r, _ := http.NewRequest(http.MethodPost, s.origin+"/api/"+name, strings.NewReader(body))
	r.Header.Set("Origin", s.origin)
	r.Header.Set("X-Rein-Secret", s.secret)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return false
	}
	defer func() { _ = response.Body.Close() }()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		s.t.Errorf("%s answers: %s", name, answer)
	}
	return response.StatusCode == http.StatusOK
}

// pageWrites holds the fields of each request that stores something, with a place for some words.
var pageWrites = map[string]string{
	"draft":   `"key":%q,"draft":1`,
	"comment": `"spot":{"path":"file","line":1},"text":%q`,
	"mark":    `"reviewed":true,"path":%q`,
	"sign":    `"kind":"reject","reason":%q`,
}

// writeOnPage makes each of those requests, and returns the words of the ones that were acknowledged.
func (s *reviewServer) writeOnPage(version, label string) (acknowledged []string) {
	for _, name := range slices.Sorted(maps.Keys(pageWrites)) {
		words := name + " " + label + "."
		if s.acknowledges(name, fmt.Sprintf(`{"version":%q,`+pageWrites[name]+"}", version, words)) {
			acknowledged = append(acknowledged, words)
		}
	}
	return acknowledged
}

const storedByPages = "rein review comments; git grep -h reject refs/notes/rein/reviews; cat .git/rein/marks/*.json"

func TestKilledPagesLoseNothingAcknowledged(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	random := rand.New(rand.NewPCG(1, 2))
	var acknowledged []string
	var lifetime time.Duration
	for i := range *kills {
		s := serveReview(t, w.Folder)
		version, start := s.ask("view", "{}").Version, time.Now()
		if i > 0 {
			time.AfterFunc(time.Duration(random.Int64N(int64(lifetime))), func() { _ = s.cmd.Process.Kill() })
		}
		acknowledged = append(acknowledged, s.writeOnPage(version, fmt.Sprint(i))...)
		if i == 0 {
			lifetime = time.Since(start)
		}
	}
	holdsOnce(t, w.Sh(storedByPages), acknowledged)
	w.prints(t, "git commit -qm Change 2>&1 | grep -o review-rejected", "review-rejected")
}

func TestPagesAndTerminalsAtOnceLoseNothing(t *testing.T) {
	w := newWorkplace(t)
	w.Sh("rein review comment file:1 -m First")
	thread := w.Sh("echo " + threadOnFile)
	const each = 3
	written := make([][]string, each)
	var pages sync.WaitGroup
	for i := range each {
		s := serveReview(t, w.Folder)
		version := s.ask("view", "{}").Version
		pages.Go(func() { written[i] = s.writeOnPage(version, fmt.Sprint(i)) })
	}
	atOnce(t, 2*each, func(i int) *exec.Cmd {
		if i >= each {
			return w.command(".", "sync")
		}
		return w.command(".", "review", "comment", thread, "-m", fmt.Sprintf("reply %d.", i))
	})
	pages.Wait()
	stored := w.Sh(storedByPages)
	for i, acknowledged := range written {
		holdsOnce(t, stored, append(acknowledged, fmt.Sprintf("reply %d.", i)))
		if len(acknowledged) != len(pageWrites) {
			t.Errorf("page %d acknowledged only %q", i, acknowledged)
		}
	}
}
