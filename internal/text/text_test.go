package text_test

import (
	"os/exec"
	"strings"
	"testing"

	"rein/internal/text"
)

func TestSafe(t *testing.T) {
	for in, want := range map[string]string{`é "a"`: `é "a"`, "a\r\nb": `a\r\nb`, "\x1b[2J": `\x1b[2J`, "\xff": `\xff`, "\u202e\u009b": `\u202e\u009b`} {
		if got := text.Safe(in); got != want {
			t.Errorf("%q: got %s, want %s", in, got, want)
		}
	}
}

func TestShellReadsBackOneWord(t *testing.T) {
	for _, word := range []string{"", "a/b.go", "a b", "it's", "a$HOME`pwd`b", "~", "*", "#", "a\nb", "é\xff", `a\b`} {
		cmd := exec.Command("sh", "-c", "printf '<%s>' "+text.Shell(word)+" end")
		cmd.Env = []string{}
		if out, err := cmd.Output(); err != nil || string(out) != "<"+word+"><end>" {
			t.Errorf("%q: got %q, %v", word, out, err)
		}
	}
}

func TestSafeLinesHoweverTheyAreCut(t *testing.T) {
	const in, want = "\té\xe9\r\nevil\rfine\x1b[8m\u202e\n", "\té\xe9\r\n" + `evil\rfine\x1b[8m\u202e` + "\n"
	for cut := range len(in) {
		var got strings.Builder
		lines := text.SafeLines{To: &got}
		_, _ = lines.Write([]byte(in[:cut]))
		_, _ = lines.Write([]byte(in[cut:]))
		if got.String() != want || !lines.Escaped {
			t.Errorf("cut at %d: got %q", cut, &got)
		}
	}
}
