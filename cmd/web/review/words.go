package review

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A span is a line's number, and where some changed words start and end in it, in UTF-16 units as JavaScript counts.
type span [3]int

const (
	// mostWords keeps the number of each word below the surrogates, since go-diff takes them for characters.
	mostWords = 0xD000
	// wordPatience is the time for one file. Its later hunks go without.
	wordPatience = 200 * time.Millisecond
)

// changedWords compares the two sides of each hunk word by word.
func changedWords(before, after []string, hunks []hunk) (removed, added []span) {
	differ, deadline := diffmatchpatch.New(), time.Now().Add(wordPatience)
	for _, h := range hunks {
		differ.DiffTimeout = time.Until(deadline)
		if differ.DiffTimeout <= 0 {
			break
		}
		old, now := wordsOf(before, h.Old, h.Removed), wordsOf(after, h.New, h.Added)
		if len(old) == 0 || len(now) == 0 || len(old)+len(now) > mostWords {
			continue
		}
		numbers := map[string]rune{}
		oldAt, nowAt := 0, 0
		for _, d := range differ.DiffMainRunes(numbered(old, numbers), numbered(now, numbers), false) {
			for range d.Text {
				if d.Type == diffmatchpatch.DiffEqual {
					old[oldAt].isKept, now[nowAt].isKept = true, true
				}
				if d.Type != diffmatchpatch.DiffInsert {
					oldAt++
				}
				if d.Type != diffmatchpatch.DiffDelete {
					nowAt++
				}
			}
		}
		removed, added = append(removed, spansOf(old)...), append(added, spansOf(now)...)
	}
	return removed, added
}

// A word is a run of letters and digits, a run of spaces, or any other character.
type word struct {
	text             string
	line, start, end int
	isKept           bool
}

// wordsOf returns nothing for lines that the text does not have.
func wordsOf(lines []string, first, count int) (words []word) {
	if first < 1 || count < 0 || count > len(lines)-first+1 {
		return nil
	}
	for i, line := range lines[first-1 : first-1+count] {
		column, begin, last := 0, 0, other
		for at, c := range line + "\n" {
			if len(words) > mostWords {
				return nil
			}
			if class := classOf(c); class == other || class != last {
				words, begin, last = append(words, word{line: first + i, start: column}), at, class
			}
			column += utf16.RuneLen(c)
			w := &words[len(words)-1]
			w.text, w.end = line[begin:min(len(line), at+len(string(c)))], column
		}
	}
	return words
}

type class int

const (
	other class = iota
	letter
	space
)

func classOf(c rune) class {
	switch {
	case unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) || c == '_':
		return letter
	case c == ' ' || c == '\t':
		return space
	}
	return other
}

func numbered(words []word, numbers map[string]rune) []rune {
	out := make([]rune, len(words))
	for i, w := range words {
		if numbers[w.text] == 0 {
			numbers[w.text] = rune(len(numbers) + 1)
		}
		out[i] = numbers[w.text]
	}
	return out
}

// spansOf leaves out a line that keeps less than a third of its text, where marks would only be noise.
func spansOf(words []word) (all []span) {
	var spans []span
	kept, size := 0, 0
	for _, w := range words {
		if w.text == "" { // the end of a line
			if kept*3 >= size {
				all = append(all, spans...)
			}
			spans, kept, size = nil, 0, 0
			continue
		}
		weight := len(strings.TrimSpace(w.text))
		size += weight
		switch last := len(spans) - 1; {
		case w.isKept:
			kept += weight
		case last >= 0 && w.start-spans[last][2] <= 1:
			spans[last][2] = w.end
		default:
			spans = append(spans, span{w.line, w.start, w.end})
		}
	}
	return all
}
