package shell

import (
	"encoding/hex"
	"strings"
	"testing"
)

// Any value, in a variable or an array, comes through a restart byte for byte.
func FuzzValuesSurviveARestart(f *testing.F) {
	for _, seed := range []string{"a\ndeclare -r UID=\"1\"\nb", `it's "\" $' \`, "\\\n'\n$(echo x) `echo y`", "é\xff\x1b\t", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		// Bash uses bytes 1 and 127 as marks of its own.
		if strings.ContainsAny(value, "\x00\x01\x7f") || len(value) > 200 {
			t.Skip()
		}
		s := newShell(t)
		run(t, s, "Before="+quote(value)+`; a=("$Before" z); z=end; exit`)
		got := run(t, s, `printf %s "$Before" "${a[@]}" "$z" | od -An -v -tx1 | tr -d ' \n'`).Output
		if want := hex.EncodeToString([]byte(value + value + "zend")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
