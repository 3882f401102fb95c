package shell

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func filtered(data []byte, size int, secrets ...string) string {
	var out strings.Builder
	f := newFilter(secrets, func(text []byte) { out.Write(text) })
	for chunk := range slices.Chunk(data, size) {
		_, _ = f.Write(chunk)
	}
	f.flush()
	return out.String()
}

// However output is split, it comes out the same, clean and without secrets.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"hun\x1b[1mter2 é\xff\r\n", "two\r\nlines two\n", "hunhunter2\x1b]0;x\x1b\\\x00\u009b", "1\r2\r"} {
		f.Add([]byte(seed), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		got := filtered(data, int(size)+1, "hunter2", "two\nlines")
		if whole := filtered(data, len(data)+1, "hunter2", "two\nlines"); got != whole && len(data) < maxLine {
			t.Errorf("in pieces %q, whole %q", got, whole)
		}
		if !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\x1b\r\u009b") || strings.Contains(got, "hunter2") || strings.Contains(got, "two\nlines") {
			t.Errorf("got %q", got)
		}
	})
}

func TestALongLineIsCutBetweenCharactersAndSecrets(t *testing.T) {
	line := strings.Repeat("€hunter2", 50000)
	if got := filtered([]byte(line), 4099, "hunter2"); got != strings.Repeat("€[redacted]", 50000) {
		t.Error("the line was damaged")
	}
}

func TestEndlessOutputTakesBoundedMemoryAndDisk(t *testing.T) {
	t.Parallel()
	c := &capture{max: 1000, logs: t.TempDir()}
	chunk := bytes.Repeat([]byte("x"), 32<<10)
	for range MaxLog/len(chunk) + 10 {
		c.write(chunk)
	}
	c.write([]byte("end"))
	text, spill := c.finish()
	info, err := os.Stat(spill)
	if err != nil || info.Size() > MaxLog+100 || cap(c.head)+cap(c.tail) > 4*len(chunk) || !strings.HasSuffix(text, "end") {
		t.Errorf("%v, %v, %d bytes held", info, err, cap(c.head)+cap(c.tail))
	}
}
