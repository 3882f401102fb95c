package terminal

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func newTyping() *typing {
	isCommand := func(line string) bool { return strings.HasPrefix(line, "/") }
	return &typing{isCommand: isCommand, answers: make(chan string, 1)}
}

// lines returns the queue, and then the draft.
func (t *typing) lines() []string { return append(slices.Clone(t.queue), t.take()) }

var keyCases = []struct {
	keys string
	want []string
}{
	{"a\r\r  \rb\nc", []string{"a", "b", "c"}},
	{"e\u0301🇯🇵日\x7f\x7f", []string{"e\u0301"}},
	{"one two  \x17x", []string{"one x"}},
	{"ac\x1b[Db\x01>\x1b[3~\x05<", []string{">bc<"}},
	{"gone\x15a\x1b[15~\x1bOP\x1b[1;5Ab\x1bc", []string{"abc"}},
	{"a\\\rb\x1b\rc\r", []string{"a\\\nb\nc", ""}},
	{pasteStart + "a\r\n\tb\r\rc\x7f\x1b[31m\n" + pasteStop + "\r", []string{"a\n\tb\n\nc\n", ""}},
	{"a\rb\r\x1b[Ac", []string{"a", "bc"}},
	{"\x04", []string{"/exit", ""}},
}

func TestKeys(t *testing.T) {
	for _, c := range keyCases {
		typed := newTyping()
		typed.feed([]byte(c.keys))
		if got := typed.lines(); !slices.Equal(got, c.want) {
			t.Errorf("%q gives %q, want %q", c.keys, got, c.want)
		}
	}
}

func TestOnlyALineBegunAfterAPauseAnswers(t *testing.T) {
	typed := newTyping()
	typed.question = waiting
	for _, keys := range []string{"y\r\ry", "\r" + pasteStart, pasteStop + "y\r", "maybe\ry\r", pasteStart + "y\r" + pasteStop + "\x15"} {
		typed.feed([]byte(keys))
		typed.pause()
	}
	if len(typed.answers) > 0 || !slices.Equal(typed.queue, []string{"y", "y", "y", "maybe", "y"}) {
		t.Fatalf("%d answers, and the queue is %q", len(typed.answers), typed.queue)
	}
	if typed.feed([]byte("Y\r")); len(typed.answers) == 0 || !IsYes(<-typed.answers) {
		t.Error("the answer was not taken")
	}
}

func TestACommandKeepsItsPlace(t *testing.T) {
	typed := newTyping()
	typed.feed([]byte("a\rb\r/clear\rc\rd"))
	if count := typed.corrections(); count != 2 {
		t.Errorf("%d lines would be sent", count)
	}
	if typed.withdraw(); !slices.Equal(typed.withdrawn, []string{"a\nb", "/clear", "c\nd"}) || len(typed.queue) > 0 {
		t.Errorf("withdrawn %q, queued %q", typed.withdrawn, typed.queue)
	}
}

// However the bytes are split, they give the same text, which can be drawn. With no pause, they answer nothing.
func FuzzKeys(f *testing.F) {
	for i, c := range keyCases {
		f.Add([]byte(c.keys), uint8(i%3))
	}
	f.Fuzz(func(t *testing.T, keys []byte, piece uint8) {
		keys = slices.DeleteFunc(keys, func(b byte) bool { return b == '@' }) // Tab would read the disk
		whole, split := newTyping(), newTyping()
		whole.question, split.question = waiting, waiting
		whole.feed(keys)
		for some := range slices.Chunk(keys, int(piece)+1) {
			split.feed(some)
		}
		screen := Screen{held: true, typing: *split}
		if rows, cursor := screen.typedLines(10); len(rows) > draftRows || cursor.row >= max(1, len(rows)) || cursor.row < 0 {
			t.Fatalf("the cursor is at %v in %q", cursor, rows)
		}
		got, want := split.lines(), whole.lines()
		all := strings.Join(got, "")
		hasControl := strings.ContainsFunc(all, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
		if !slices.Equal(got, want) || hasControl || !utf8.ValidString(all) || len(whole.answers) > 0 {
			t.Fatalf("split %q, whole %q, %d answers", got, want, len(whole.answers))
		}
	})
}
