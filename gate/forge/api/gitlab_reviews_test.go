package api

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func second(n int) time.Time { return time.Unix(1_800_000_000+int64(n), 0) }

func TestGitLabVerdicts(t *testing.T) {
	bob := gitlabUser{ID: 2, Login: "bob"}
	note := func(at int, body string) gitlabNote {
		return gitlabNote{ID: int64(at), Body: body, Author: bob, Created: second(at)}
	}
	stands := func(at int) []gitlabApproval { return []gitlabApproval{{bob, second(at)}} }
	for name, c := range map[string]struct {
		history gitlabHistory
		want    string // each verdict's id, and whether it is dismissed and in doubt
	}{
		"reset by a push": {gitlabHistory{notes: []gitlabNote{note(1, approvedNote)}}, "[1 true false]"},
		"not yet noted":   {gitlabHistory{approvals: stands(1)}, "[approval-2 false true]"},
		"given again, and not yet noted": {
			gitlabHistory{approvals: stands(90), notes: []gitlabNote{note(1, approvedNote)}}, "[1 true false][approval-2 false true]",
		},
		"withdrawn between two requests": {
			gitlabHistory{approvals: stands(1), notes: []gitlabNote{note(1, approvedNote), note(9, unapprovedNote)}},
			"[1 true false][approval-2 false true]",
		},
		"then a request for changes": {
			gitlabHistory{approvals: stands(1), notes: []gitlabNote{note(1, approvedNote), note(9, changesNote)}},
			"[1 true false][9 false false]",
		},
	} {
		got := ""
		for _, v := range c.history.verdicts() {
			got += fmt.Sprintf("[%s %t %t]", v.ID, v.IsDismissed, v.Doubt != "")
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// However late its note is, an approval is given the head of its time, or a doubt.
func TestGitLabJoinsByTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		approved := rapid.IntRange(0, 400).Draw(t, "approved")
		noted := approved + rapid.IntRange(0, 60).Draw(t, "delay")
		h := gitlabHistory{notes: []gitlabNote{{Body: approvedNote, Created: second(noted)}}, approvals: []gitlabApproval{{}}}
		if rapid.Bool().Draw(t, "has approved_at") {
			h.approvals[0].Time = second(approved)
		}
		var want commitID
		at, isClear := 0, true
		for i, gap := range rapid.SliceOfN(rapid.IntRange(1, 200), 1, 5).Draw(t, "gaps") {
			h.versions = append(h.versions, gitlabVersion{Head: commitID(fmt.Sprint(i)), Created: second(at)})
			if at <= approved {
				want = h.versions[i].Head
			}
			isClear = isClear && (i == 0 || at < approved-60 || at > noted+10)
			at += gap
		}
		got, doubt := h.versionDuring(h.verdicts()[0].given)
		if (doubt == "" && got.Head != want) || (doubt != "" && isClear) {
			t.Fatalf("got %s and %q, want %s", got.Head, doubt, want)
		}
	})
}

func TestGitLabRetargetNotes(t *testing.T) {
	for body, want := range map[string]string{
		"changed target branch from `a`b` to `main`":                                   "a`b main",
		"deleted the `stack` branch. This merge request now targets the `main` branch": "stack main",
		"changed target branch to main":                                                " ",
	} {
		got := gitlabHistory{notes: []gitlabNote{{Body: body}}}.retargets()
		if len(got) != 1 || got[0].from+" "+got[0].to != want {
			t.Errorf("%s: got %v, want %s", body, got, want)
		}
	}
}
