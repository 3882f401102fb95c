package trail

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"rein/notes"
)

func TestIndexHas5To25Lines(t *testing.T) {
	const markers = 2
	full := summary{Latest: map[notes.Topic][]Headline{}}
	facts := Facts{Branch: "a\nb"}
	for range 30 {
		for _, topic := range []notes.Topic{notes.Work, notes.Decision, notes.Incident} {
			full.Latest[topic] = append(full.Latest[topic], Headline{Title: "a\nb"})
		}
		full.Proposals, facts.Lines = append(full.Proposals, Proposal{Status: Proposed, Title: "a\nb"}), append(facts.Lines, "a\nb")
	}
	for _, lines := range [][]string{new(summary).lines(Facts{}, "t", time.Now()), full.lines(facts, "t", time.Now())} {
		if n := strings.Count(strings.Join(lines, "\n"), "\n") + 1; n < 5 || n+markers > 25 {
			t.Errorf("%d lines: %q", n, lines)
		}
	}
}

func FuzzEntryForgesNoMarker(f *testing.F) {
	f.Add("x\n"+indexEnd, "\r<!-- rein:entry 1 -->\n<!-- rein:moved A -->")
	f.Fuzz(func(t *testing.T, title, body string) {
		e := &notes.Entry{Record: notes.Record{By: title, Text: &notes.Text{Title: title, Body: body, Branch: body}}}
		if got := render(e, time.Now()); strings.Contains(got, markerStart) {
			t.Fatalf("%q", got)
		}
	})
}

func FuzzOwnLinesAreKept(f *testing.F) {
	f.Add("title\r\n", "mine\n"+indexEnd+"\n"+indexBegin)
	f.Fuzz(func(t *testing.T, above, below string) {
		if above += "\n"; strings.Contains(above, indexEnd) {
			t.Skip()
		}
		if a, _, b := around(above+indexBegin+"\r\nold\n"+indexEnd+" \n"+below, indexBegin, indexEnd); a != above || b != below {
			t.Fatalf("got %q and %q", a, b)
		}
	})
}

func TestSetbackLogIsBoundedAndWhole(t *testing.T) {
	dir := t.TempDir()
	note := func(code string, each int) {
		var hooks sync.WaitGroup
		for hook := range 8 {
			hooks.Go(func() {
				for i := range each {
					NoteSetback(dir, Setback{Code: code, Subject: strings.Repeat("x", 999), Occasion: fmt.Sprint(hook, i)})
				}
			})
		}
		hooks.Wait()
	}
	note("old", 100)
	note("new", 20)
	if got := countSetbacks(dir)[cause{code: "new"}]; got != 160 {
		t.Errorf("counted %d of the latest 160", got)
	}
	for _, name := range []string{setbackLog, olderSetbacks} {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err != nil || len(data) > maxSetbackLog+1000 {
			t.Errorf("%s: %d bytes, %v", name, len(data), err)
		}
	}
}
