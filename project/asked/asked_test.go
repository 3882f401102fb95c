package asked

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"rein/internal/git"
	"rein/project"
)

func TestLogIsBounded(t *testing.T) {
	l, now := logOf(t.TempDir()), time.Now()
	add := func(age time.Duration, words string) {
		if err := l.add(&event{Kind: prompted, Time: now.Add(-age), Text: words}); err != nil {
			t.Fatal(err)
		}
	}
	add(maxAge+48*time.Hour, "expired")
	if events, _ := l.read(now); len(events) != 0 {
		t.Errorf("an expired prompt is read: %v", events[0])
	}
	add(0, "new")
	if data, _ := os.ReadFile(string(l)); strings.Contains(string(data), "expired") {
		t.Error("an expired prompt is still stored")
	}
	for i := range 300 {
		add(0, fmt.Sprint(strings.Repeat("x", maxPrompt), i))
	}
	events, _ := l.read(now)
	info, _ := os.Stat(string(l))
	if info.Size() > maxSize || info.Mode().Perm() != 0o600 || !strings.HasSuffix(events[len(events)-1].Text, "299") {
		t.Errorf("the log has %d bytes, the mode %v and %d events", info.Size(), info.Mode(), len(events))
	}
}

func TestLongPromptKeepsItsEnds(t *testing.T) {
	s := Session{Place: project.Place{GitDir: t.TempDir()}, ID: "one"}
	if err := s.Prompted("\ufeffFix this:\r\n" + strings.Repeat("é\xff", 100_000) + " and test it"); err != nil {
		t.Fatal(err)
	}
	events, _ := logOf(s.Place.StateDir()).read(time.Now())
	got := events[0].Text
	hasEnds := strings.HasPrefix(got, "Fix this:\n") && strings.HasSuffix(got, "and test it")
	if len(got) > maxPrompt+10 || !utf8.ValidString(got) || !hasEnds {
		t.Errorf("kept %d bytes: %.40q", len(got), got)
	}
}

// However their steps interleave in one work tree, sessions that edit their own files each get their own task's prompt.
func TestSessionsStayApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var events []*event
		steps, commits := map[string]int{}, 0
		for i, name := range rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c"})).Draw(t, "order") {
			e := &event{Time: time.Unix(int64(i), 0), Session: name, Files: []string{name}}
			task := fmt.Sprint(name, steps[name]/3)
			e.Kind, e.Text = []kind{prompted, edited, committed}[steps[name]%3], task
			steps[name]++
			events = append(events, e)
			if e.Kind != committed {
				continue
			}
			commits++
			e.Session, e.Commit = "", &commit{Authorship: authorship(task, 0), Parent: git.ID(fmt.Sprint(commits)), Tree: git.ID(task)}
			got := replay(events).promptsOf(git.Commit{Author: task, Tree: "rebased"}, lookup(e.Files)).inOrder()
			if len(got) != 1 || got[0].Text != task {
				t.Fatalf("%s has %d prompts", task, len(got))
			}
		}
	})
}

func FuzzReplay(f *testing.F) {
	const at = `"time":"2020-01-01T00:00:00Z"`
	f.Add(`{"kind":"prompt",` + at + "}\n" + `{"kind":"stop","changed":{"a":0},` + at + "}\n" + `{"kind":"commit","commit":{},` + at + "}")
	f.Add(`{"kind":"commit",` + at + "}\nnull")
	f.Fuzz(func(t *testing.T, lines string) {
		var events []*event
		for line := range strings.Lines(lines) {
			if e := parse([]byte(line), time.Unix(0, 0)); e != nil {
				events = append(events, e)
			}
		}
		found := replay(events).commit(&event{Commit: &commit{}, IsPartial: true})
		if slices.ContainsFunc(found.inOrder(), func(e *event) bool { return e.Kind != prompted }) {
			t.Error("what is no prompt is given as one")
		}
	})
}
