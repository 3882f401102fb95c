package githooks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func everyKindOfHook() []hookScript {
	const binary = "/it's a\n\"$(odd)\"; place/rein"
	hooks := []hookScript{
		forwarder("post-commit", originalWord("", "post-commit")),
		forwarder(postCheckout, earlierWord(postCheckout)).beforeEarlier(seed()),
	}
	for _, name := range []Name{PreCommit, CommitMsg, PrePush, PreReceive} {
		hooks = append(hooks, script(name, earlierWord(name), binary),
			script(name, originalWord("my hooks/_", name), "/bin/rein").beforeEarlier(leaveToHusky("my hooks/"+string(name))))
	}
	return hooks
}

// testdata/released holds each kind of hook as a release wrote it.
func TestReinsOwnLinesAreNeverTakenForAdditions(t *testing.T) {
	check := func(hook string, name Name) {
		t.Helper()
		for _, saved := range []string{hook, bom + strings.ReplaceAll(hook, "\n", "\r\n"), strings.TrimSuffix(hook, "\n")} {
			if a := additionsIn(saved, name); a != (additions{shebang: shebang}) {
				t.Errorf("%+v in:\n%s", a, saved)
			}
		}
	}
	for _, s := range everyKindOfHook() {
		check(s.text(additions{}), s.name)
	}
	released, _ := filepath.Glob("testdata/released/*/*")
	if len(released) == 0 {
		t.Fatal("there are no released hooks")
	}
	for _, file := range released {
		hook, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		check(string(hook), Name(filepath.Base(file)))
	}
}

func TestLinesAddedAnywhereAreKept(t *testing.T) {
	const added = "if [ -f x ]; then\n\t./scan || exit 1\nfi\n"
	for _, s := range everyKindOfHook() {
		lines := slices.Collect(strings.Lines(withoutPaths(s.text(additions{}))))
		for at := 1; at <= len(lines); at++ {
			hook := strings.ReplaceAll(strings.Join(slices.Insert(slices.Clone(lines), at, added), ""), anyPath, "/x")
			a := additionsIn(hook, s.name)
			startsRein := s.rein != ""
			isAppended := startsRein && at == len(lines)
			if a.early+a.late != added || a.altered || isSettled(hook, s.name) != isAppended {
				t.Errorf("%+v in:\n%s", a, hook)
			}
			if again := s.text(a); additionsIn(again, s.name) != a || (startsRein && !isSettled(again, s.name)) {
				t.Errorf("%+v is not settled in:\n%s", a, again)
			}
		}
	}
}

func FuzzAdditionsSurviveInit(f *testing.F) {
	f.Add("fi\n", "exit 126")
	f.Add("export A=1\n\n# mine\n", "\texit 126\nfi\nEND\n")
	f.Fuzz(func(t *testing.T, top, end string) {
		s := script(PrePush, earlierWord(PrePush), "/bin/rein")
		hook := strings.Replace(s.text(additions{}), shebang, shebang+top+"\n", 1) + end
		a := additionsIn(hook, PrePush)
		if a.altered || strings.Contains(top+end, "\r") {
			t.Skip()
		}
		if again := additionsIn(s.text(a), PrePush); again != a {
			t.Errorf("%+v became %+v", a, again)
		}
	})
}
