package redact

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	secrets := []string{"", "hunter2", "hunter2-long", "a/b+c d=", `q"<\>`, "red"}
	for _, c := range []struct{ name, text, want string }{
		{"no secret", "hunter 2", "hunter 2"},
		{"each time", "hunter2hunter2 hunter2", "[redacted][redacted] [redacted]"},
		{"after a false start", "hunhunter2", "hun[redacted]"},
		{"the longest", "hunter2-long hunter2-lon", "[redacted] [redacted]-lon"},
		{"not within the mark", "red", "[redacted]"},
		{"in a query", "?key=a%2Fb%2Bc+d%3D&x", "?key=[redacted]&x"},
		{"in a query from JavaScript", "?key=a%2Fb%2Bc%20d%3D", "?key=[redacted]"},
		{"in a path", "/a%2Fb+c%20d=/x", "/[redacted]/x"},
		{"in JSON", `"q\"<\\>"`, `"[redacted]"`},
		{"in JSON for HTML", `"q\"\u003c\\\u003e"`, `"[redacted]"`},
		{"in JSON with escaped slashes", `"a\/b+c d="`, `"[redacted]"`},
	} {
		if got := Text(c.text, secrets); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// No spelling of a secret survives, and a stream gives the same however it is cut.
func FuzzRedact(f *testing.F) {
	f.Add("a/b c", "before ", uint8(0))
	f.Add("\"\\\n<é\xff", "sk-sk", uint8(2))
	f.Fuzz(func(t *testing.T, key, around string, size uint8) {
		secret := "sk-" + key + "-z"
		quoted, _ := json.Marshal(secret)
		written := []string{secret, url.QueryEscape(secret), url.PathEscape(secret), string(quoted[1 : len(quoted)-1])}
		text := around + strings.Join(written, around)
		got := Text(text, []string{secret})
		if want := around + strings.Repeat(Mark+around, 3) + Mark; got != want && !strings.Contains(around, "s") {
			t.Errorf("got %q, want %q", got, want)
		}
		stream := NewStream([]string{secret})
		var streamed []byte
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			streamed = append(streamed, stream.Next(piece)...)
		}
		if streamed = append(streamed, stream.Last(nil)...); string(streamed) != got {
			t.Errorf("in pieces %q, whole %q", streamed, got)
		}
	})
}
