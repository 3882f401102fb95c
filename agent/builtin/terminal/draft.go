package terminal

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A draft is a text that is being typed, on either side of the cursor.
type draft struct{ before, after []byte }

func (d *draft) isEmpty() bool { return len(d.before)+len(d.after) == 0 }

func (d *draft) insert(words string) { d.before = append(d.before, words...) }

// take returns the text, and leaves the draft empty.
func (d *draft) take() string {
	all := string(d.before) + string(d.after)
	*d = draft{}
	return all
}

// edit acts on the keys that move and delete, and passes over any other.
func (d *draft) edit(key string) {
	switch key {
	case "\x7f", "\b":
		d.before = d.before[:d.lastCharacter()]
	case ctrl('W'), "\x1b\x7f":
		d.before = d.before[:d.lastWord()]
	case ctrl('U'):
		d.before = nil
	case ctrl('K'):
		d.after = nil
	case ctrl('C'):
		d.take()
	case ctrl('D'), "\x1b[3~":
		d.after = d.after[d.nextCharacter():]
	case ctrl('B'), "\x1b[D", "\x1bOD":
		d.moveTo(d.lastCharacter())
	case ctrl('F'), "\x1b[C", "\x1bOC":
		d.moveTo(len(d.before) + d.nextCharacter())
	case ctrl('A'), "\x1b[H", "\x1bOH", "\x1b[1~":
		d.moveTo(0)
	case ctrl('E'), "\x1b[F", "\x1bOF", "\x1b[4~":
		d.moveTo(len(d.before) + len(d.after))
	}
}

func ctrl(letter rune) string { return string(letter - '@') }

func (d *draft) moveTo(offset int) {
	all := slices.Concat(d.before, d.after)
	d.before, d.after = slices.Clip(all[:offset]), all[offset:]
}

func (d *draft) nextCharacter() int {
	character, _, _, _ := uniseg.FirstGraphemeCluster(d.after, -1)
	return len(character)
}

// lastCharacter returns where it starts. A letter with its accents is one, and so is a flag.
func (d *draft) lastCharacter() int {
	start := max(0, len(d.before)-256)
	for start > 0 && !utf8.RuneStart(d.before[start]) {
		start--
	}
	for {
		character, rest, _, _ := uniseg.FirstGraphemeCluster(d.before[start:], -1)
		if len(rest) == 0 {
			return start
		}
		start += len(character)
	}
}

func (d *draft) lastWord() int {
	return bytes.LastIndexAny(bytes.TrimRight(d.before, " \t\n"), " \t\n") + 1
}
