package comments

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/testenv"
	"rein/notes"
	"rein/project"
)

// Whatever a colleague's record says of its lines, the comment lands within the file.
func FuzzAnchor(f *testing.F) {
	f.Add(`{"line":2,"end_line":3}`, "a\nb\nc\n", "z\na\nb\nc\n")
	f.Add(`{"line":9,"end_line":9223372036854775807,"around":[0,0,1,0,0],"unique":true}`, "a\r\n", "")
	f.Add(`{"line":1,"end_line":9223372036854775807,"unique":true}`, "a\n", "b\nc\nd\na\n")
	f.Fuzz(func(t *testing.T, anchor, old, current string) {
		var a notes.Anchor
		if json.Unmarshal([]byte(anchor), &a) != nil || a.Line < 1 || a.EndLine < a.Line {
			return // such a record is damaged
		}
		before, after := versionOf([]byte(old)), versionOf([]byte(current))
		a.Blob = "old"
		before.describe(&a)
		for _, atHand := range []version{before, nil} {
			pl := placer{versions: map[gate.ID]version{"old": atHand, "new": after}, fates: map[[2]gate.ID][]fate{}}
			s, isOutdated, err := pl.follow(a, "f", "new")
			if err != nil || s.Line > s.EndLine || s.EndLine > len(after) || (s.Line < 1 && !isOutdated) {
				t.Errorf("%+v, in a file of %d lines: %v", s, len(after), err)
			}
		}
	})
}

// However the copy of a forge's comments is damaged, what is left of it can be shown.
func FuzzForgeCopy(f *testing.F) {
	id := strings.Repeat("ab", 32)
	f.Add(`{"1":{"kind":"gitea","threads":[{"anchor":{"path":"a","line":1,"end_line":1},"comments":[{"id":"` + id + `","text":"Why?"}]}]}}`)
	f.Add(`{"1":{"threads":[{"comments":[]}]}}`)
	f.Add(`{"1":{"threads":[{"comments":[{"id":"ab"}]}]}}`)
	repo := testenv.NewRepo(f).Open()
	if err := os.MkdirAll(filepath.Dir(forgeFile(repo.CommonDir)), 0o700); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, content string) { showForgeCopy(t, repo, content) })
}

func showForgeCopy(t *testing.T, repo *git.Repo, content string) {
	if err := os.WriteFile(forgeFile(repo.CommonDir), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	x := &Index{project: project.Of(repo)}
	x.addForge(readForge(x.project))
	for _, start := range x.onForge {
		if thread := x.forgeThread(start); len(thread.ID) != idLength || !strings.HasPrefix(thread.Summary(), thread.ID) {
			t.Errorf("%+v", thread)
		}
	}
}
