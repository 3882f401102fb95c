package terminal

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	escape                = "\x1b"
	pasteOn, pasteOff     = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteStop = "\x1b[200~", "\x1b[201~"
)

// A questionState says whether keys can answer a question.
type questionState int

const (
	noQuestion questionState = iota
	waiting                  // for the person to stop typing
	asked
)

// typing is what a person types while the line editor is not running.
type typing struct {
	draft
	queue     []string // lines that they have ended with Enter
	withdrawn []string // lines that are theirs to edit again
	isCommand func(line string) bool
	completer completer

	question questionState
	answers  chan string

	unread      []byte // the start of a key
	pasting     bool
	afterReturn bool // in a paste
}

// feed takes bytes from the keyboard, however they are split.
func (t *typing) feed(keys []byte) {
	t.unread = append(t.unread, keys...)
	for size := keySize(t.unread); size > 0; size = keySize(t.unread) {
		key := string(t.unread[:size])
		t.unread = t.unread[size:]
		t.press(key)
	}
}

// keySize returns the size of the first key, or 0 if it is not all there.
func keySize(keys []byte) int {
	switch {
	case !utf8.FullRune(keys), string(keys) == escape, string(keys) == escape+"O":
		return 0
	case bytes.HasPrefix(keys, []byte(escape+"[")):
		for i, b := range keys[2:] {
			if b < ' ' || b > '~' {
				return 2 + i
			} else if b >= '@' {
				return 3 + i
			}
		}
		return 0
	case bytes.HasPrefix(keys, []byte(escape+"O")) && keys[2] >= 'A' && keys[2] <= 'Z':
		return 3
	case bytes.HasPrefix(keys, []byte(escape+"\r")), bytes.HasPrefix(keys, []byte(escape+"\x7f")):
		return 2
	}
	_, size := utf8.DecodeRune(keys)
	return size
}

// isMidKey reports whether the rest of a key or of a paste is still to come.
func (t *typing) isMidKey() bool { return len(t.unread) > 0 || t.pasting }

func (t *typing) press(key string) {
	first, _ := utf8.DecodeRuneInString(key)
	afterReturn := t.afterReturn
	t.afterReturn = key == "\r"
	switch {
	case key == pasteStart, key == pasteStop:
		t.pasting = key == pasteStart
	case !unicode.IsControl(first):
		t.insert(string(first))
	case t.pasting:
		if key == "\t" || key == "\r" || (key == "\n" && !afterReturn) {
			t.insert(strings.ReplaceAll(key, "\r", "\n"))
		}
	case key == "\r" || key == "\n":
		t.enter()
	case key == escape+"\r":
		t.insert("\n")
	case key == "\t":
		t.before = []byte(t.completer.tab(string(t.before)))
	case key == ctrl('D') && t.isEmpty() && t.question == noQuestion:
		t.queue = append(t.queue, "/exit")
	case (key == "\x1b[A" || key == "\x1bOA") && t.isEmpty() && len(t.queue) > 0:
		t.insert(t.queue[len(t.queue)-1])
		t.queue = t.queue[:len(t.queue)-1]
	default:
		t.edit(key)
	}
}

// enter answers a question only with a line that was begun after it was asked, and that is no more than an answer.
func (t *typing) enter() {
	if len(t.after) == 0 && bytes.HasSuffix(t.before, []byte(`\`)) {
		t.insert("\n")
		return
	}
	line := t.take()
	t.completer.forget()
	if t.question == asked {
		if IsYes(line) || slices.Contains([]string{"", "n", "no"}, strings.ToLower(strings.TrimSpace(line))) {
			t.question = noQuestion
			t.answers <- line
			return
		}
		t.question = waiting
	}
	if strings.TrimSpace(line) != "" {
		t.queue = append(t.queue, line)
	}
}

// pause is called when no key has come for a while.
func (t *typing) pause() {
	if string(t.unread) == escape && !t.pasting {
		t.unread = nil // the key of that name
	}
	if t.question == waiting && t.isEmpty() && !t.isMidKey() {
		t.question = asked
	}
}

// corrections counts the queued lines that may go to the model now. A command waits for the turn's end, and so does all after it.
func (t *typing) corrections() int {
	if i := slices.IndexFunc(t.queue, t.isCommand); i >= 0 {
		return i
	}
	return len(t.queue)
}

// withdraw sends nothing more by itself. A command stays apart from the lines around it.
func (t *typing) withdraw() {
	if !t.isEmpty() {
		t.queue = append(t.queue, t.take())
	}
	for len(t.queue) > 0 {
		count := max(1, t.corrections())
		t.withdrawn, t.queue = append(t.withdrawn, strings.Join(t.queue[:count], "\n")), t.queue[count:]
	}
}
