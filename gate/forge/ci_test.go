package forge

import (
	"errors"
	"strings"
	"testing"

	"rein/gate"
	"rein/internal/git"
)

func FuzzActionsEvent(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add("push", `{"ref": "refs/heads/main", "before": "`+id+`", "after": "`+id+`"}`)
	f.Add("push", `{"ref": "refs/heads/main", "before": "HEAD~", "after": "--all"}`)
	f.Add("pull_request", `{"pull_request": {"base": {"ref": "main", "sha": "x"}, "head": {"sha": "`+id+`"}}}`)
	f.Add("pull_request", `{"pull_request": null}`)
	f.Add("merge_group", `[]`)
	f.Fuzz(func(t *testing.T, name, payload string) {
		e, err := parseActions(strings.NewReader(payload), func(key string) string { return map[string]string{"GITHUB_EVENT_NAME": name}[key] })
		if err != nil {
			if p, ok := errors.AsType[*gate.Problem](err); !ok || p.Code != TargetUnknown {
				t.Fatalf("the error is not target-unknown: %v", err)
			}
			return
		}
		for _, id := range []gate.ID{e.Old, e.Tip} {
			if _, ok := git.ParseID(string(id)); !ok && id != "" {
				t.Errorf("%q would reach git as an id", id)
			}
		}
		if !strings.HasPrefix(e.Ref, "refs/") || e.Kind != Pushed && e.Tip == "" {
			t.Errorf("the event is incomplete: %+v", e)
		}
	})
}

func FuzzInert(f *testing.F) {
	for _, s := range []string{"::error::x", " \u00a0::error::x", "a\n::error::x", "a\r::b", "a ##[error]x", "#\u200d#\u200d[error]", "\u200b::x"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		seen := strings.Map(func(r rune) rune {
			if r > '~' {
				return -1
			}
			return r
		}, Inert(s))
		if strings.HasPrefix(strings.TrimSpace(seen), ":") || strings.Contains(seen, "#[") || strings.ContainsAny(seen, "\r\n") {
			t.Errorf("%q can form a command", Inert(s))
		}
		command := Annotation{Title: s, File: s, Line: 1, Lines: []string{s}}.String()
		properties, _, _ := strings.Cut(command[2:], "::")
		if strings.ContainsAny(command, "\r\n") || strings.Contains(properties, ":") || strings.Count(properties, ",") > 2 {
			t.Errorf("%q broke out of %q", s, command)
		}
	})
}

func TestAnnotation(t *testing.T) {
	got := Annotation{Warning: true, Title: "a: b", File: "x,y%.go", Line: 3, Lines: []string{"100%", "std::vec [é]"}}.String()
	if want := "::warning title=a%3A b,file=x%2Cy%25.go,line=3::100%25%0Astd::vec [é]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
