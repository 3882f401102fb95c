package git_test

import (
	"strings"
	"testing"

	"rein/internal/git"
)

func TestCommitLine(t *testing.T) {
	for _, c := range []struct {
		args, withoutMessage string
		isPlain              bool
	}{
		{"commit", "commit", true},
		{"-C commit -c a=b commit -qam --amend", "-C commit -c a=b commit -q -a", true},
		{"commit --message=Fix -mMore -F -", "commit", true},
		{"commit --amend --no-edit", "commit --amend", false},
		{"commit -aC HEAD", "commit -a -C HEAD", false},
		{"commit -sSam -m Fix", "commit -s -Sam", false},
		{"commit --author -m -m Fix", "commit --author -m", false},
		{"commit a.txt -m Fix -- -m", "commit a.txt -m", false},
	} {
		line, ok := git.ParseCommitLine(strings.Fields(c.args))
		words, paths, _ := line.WithoutMessage()
		if got := strings.Join(append(words, paths...), " "); !ok || got != c.withoutMessage || line.IsPlain() != c.isPlain {
			t.Errorf("%s: got %q, plain %v", c.args, got, line.IsPlain())
		}
	}
	for _, args := range []string{"", "-C", "merge commit", "-C commit status"} {
		if _, ok := git.ParseCommitLine(strings.Fields(args)); ok {
			t.Errorf("%q is taken for a commit", args)
		}
	}
}

// Taking the message out leaves a commit's command line.
func FuzzCommitLine(f *testing.F) {
	f.Add("-C dir commit -qamFix --amend -- a.txt")
	f.Fuzz(func(t *testing.T, args string) {
		line, ok := git.ParseCommitLine(strings.Split(args, " "))
		words, _, _ := line.WithoutMessage()
		if _, still := git.ParseCommitLine(words); still != ok {
			t.Errorf("%q became %q", args, words)
		}
	})
}
