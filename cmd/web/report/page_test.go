package report

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rein/gate"
	"rein/notes"
)

func TestHostileWordsStayText(t *testing.T) {
	const word = "</script><img src=x>\"'\x1b\u202e"
	now := time.Now()
	r := Report{Project: word, Name: word, Since: now, Until: now.Add(time.Hour), Commits: []Commit{
		{Finding: gate.Finding{Subject: word, Author: word, State: gate.Unreviewed}, AgentHint: word},
		{Finding: gate.Finding{State: gate.Approved, Reviewers: []gate.Reviewer{{Email: word}}}, Agent: word, Definition: word, title: word,
			Slots: map[string]notes.Result{word: notes.Passed}},
	}, Guard: Guard{Stops: 1, Rules: []Count{{word, 1}}}, Tokens: Tokens{Total: 1, Models: []Count{{word, 1}}}}
	r.count()
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	if got := page.String(); strings.Contains(got, "<img") || strings.ContainsAny(got, "\x1b\u202e") || strings.Count(got, "&lt;img src=x&gt;") != 17 {
		t.Errorf("%d inert copies in:\n%s", strings.Count(got, "&lt;img src=x&gt;"), got)
	}
}

func TestAChartHoldsEveryPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		since := time.Unix(rapid.Int64Range(0, 2e9).Draw(t, "since"), 0)
		length := rapid.Int64Range(1, 2e9).Draw(t, "seconds")
		amount := rapid.Int64Range(1, 1e12).Draw(t, "amount")
		second := since.Add(time.Duration(rapid.Int64Range(0, length-1).Draw(t, "at")) * time.Second)
		c := newChart("", "", since, since.Add(time.Duration(length)*time.Second), []series{{}},
			[]point{{since, 0, amount}, {second, 0, amount}})
		bars := 2 * one(!c.Unit.start(since).Equal(c.Unit.start(second))) // one bar is no chart
		if len(c.Bars) != bars || c.Series[0].Total != 2*amount || len(c.XTicks) > 5 || len(c.YTicks) > 6 {
			t.Fatalf("%+v", c)
		}
	})
}

func TestFiguresAreNotRoundedToAllOrNone(t *testing.T) {
	got := strings.Join([]string{percent(999, 1000), percent(1, 1000), percent(2, 3), percent(3, 3), percent(0, 0), short(999_999), number(1_002_003)}, " ")
	if want := "99% <1% 67% 100% – 1M 1,002,003"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
