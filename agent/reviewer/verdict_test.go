package reviewer

import (
	"slices"
	"strings"
	"testing"

	"rein/notes"
	"rein/project/findings"
)

const rejection = `{"verdict":"reject","findings":[{"blocking":true,"file":"a.go","line":3,"expected":"x","observed":"y","evidence":"z"}]}`

func rejectionWith(old, with string) string { return strings.Replace(rejection, old, with, 1) }

var answers = []struct{ answer, fault string }{
	{`{"verdict":"approve"}`, ""},
	{"\ufeff{\"verdict\":\"approve\"}\r\n", ""},
	{`{"verdict":"approve","findings":[{"blocking":false,"title":"anywhere","category":"odd"}]}`, ""},
	{rejection, ""},
	{rejectionWith("a.go", "b/a.go"), ""},
	{"", "empty"},
	{"null", "not one JSON"},
	{"Pass the context along", "not one JSON"},
	{"```json\n{\"verdict\":\"approve\"}\n```", "not one JSON"},
	{`{"verdict":"approve"} is what I would say`, "not one JSON"},
	{`{"verdict":"reject","verdict":"approve"}`, "not one JSON"},
	{`{"verdict":"approve","blockers":["x"]}`, "not one JSON"},
	{`{"verdict":"commit"}`, "neither"},
	{`{"verdict":"reject"}`, "no blocking finding"},
	{`{"verdict":"approve","findings":[{"title":"data loss"}]}`, "whether it is blocking"},
	{rejectionWith("reject", "approve"), "holds a blocking finding"},
	{rejectionWith("a.go", "other.go"), "not in the change"},
	{rejectionWith("3", "11"), "not in the change"},
	{rejectionWith("3", "0"), "not in the change"},
	{rejectionWith(`"z"`, `" "`), "without all of"},
}

func TestVerdicts(t *testing.T) {
	for _, c := range answers {
		_, err := parseVerdict([]byte(c.answer), map[string]int{"a.go": 10})
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s: got %v, want %q", c.answer, err, c.fault)
		}
	}
}

func FuzzVerdict(f *testing.F) {
	for _, c := range answers {
		f.Add([]byte(c.answer))
	}
	f.Fuzz(func(t *testing.T, answer []byte) {
		v, err := parseVerdict(answer, map[string]int{"a.go": 10})
		want := notes.Approve
		if err != nil {
			want = ""
		} else if slices.ContainsFunc(v.Findings, findings.Finding.Blocks) {
			want = notes.Reject
		}
		if v.Verdict != want {
			t.Fatalf("verdict %q, want %q", v.Verdict, want)
		}
		for _, f := range blocking(v.Findings) {
			if f.File != "a.go" || f.Line < 1 || f.Line > 10 || f.Expected == "" || f.Observed == "" || f.Evidence == "" {
				t.Fatalf("accepted %+v", f)
			}
		}
	})
}
