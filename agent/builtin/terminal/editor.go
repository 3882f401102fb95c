package terminal

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/reeflective/readline"
)

// Editing is what the line editor must know of a session.
type Editing struct {
	History   *History
	Dir       string   // that the names of files start from
	Commands  []string // that Tab completes
	IsCommand func(line string) bool
}

// Editor reads prompts from the terminal on standard input, with editing, history and completion. A paste is one prompt, and a
// line that ends in a backslash goes on. What was typed during a turn, and not sent, comes first.
func (s *Screen) Editor(e Editing) Prompts {
	s.history = e.History
	s.typing.isCommand, s.typing.completer = e.IsCommand, completer{dir: e.Dir, commands: e.Commands}
	editor := s.newEditor()
	return func() (string, error) {
		for {
			if s.typing.isMidKey() {
				s.Hold()()
			}
			s.Plain("\n")
			if queued := s.send(min(1, len(s.typing.queue))); len(queued) > 0 {
				return queued[0], nil
			}
			prompt, err := s.edit(editor)
			if !errors.Is(err, readline.ErrInterrupt) {
				return prompt, err
			}
			if prompt == "" {
				s.Aside("To leave, press Ctrl-D or type /exit.")
			}
		}
	}
}

const (
	// restoreKey is no key of any keyboard. The editor starts with an empty line, and is fed this to get the draft.
	restoreKey = "\x1b[299~"
	// roomBelow goes down two rows, scrolling if it must, and back.
	roomBelow = "\x1bD\x1bD\x1b[2A"
)

func (s *Screen) newEditor() *readline.Shell {
	editor := readline.NewShell()
	_ = editor.Config.Set("enable-bracketed-paste", true)
	_ = editor.Config.Set("convert-meta", false)
	// The probe drops keys that arrive together with the terminal's answer.
	_ = editor.Config.Set("cursor-position-probe", false)
	// Without the probe, the editor erases its own line on the terminal's last row. So each frame makes room below itself.
	editor.SyntaxHighlighter = func(line []rune) string { return string(line) + roomBelow }
	// A prompt has no comments to grey out.
	_ = editor.Config.Set("comment-begin", `\x00`)
	editor.Prompt.Primary(func() string { return s.paint(green, "›") + " " })
	editor.AcceptMultiline = func(line []rune) bool { return !strings.HasSuffix(string(line), `\`) }
	editor.History.Add("prompts", s.history)

	sides := func() (before, after string) {
		line, at := *editor.Line(), editor.Cursor().Pos()
		return string(line[:at]), string(line[at:])
	}
	set := func(before, after string) {
		editor.Line().Set([]rune(before + after)...)
		editor.Cursor().Set(utf8.RuneCountInString(before))
	}
	insertASCII := editor.Keymap.Commands()["self-insert"]
	editor.Keymap.Register(map[string]func(){
		// The editor's own keeps only the first code point of a character, and moves two places for a wide one.
		"self-insert": func() {
			character := editor.Keys.Caller()
			if string(character) == "@" {
				s.typing.completer.expect()
			}
			if isASCII := len(string(character)) == len(character); !isASCII {
				editor.History.SkipSave()
				editor.Cursor().InsertAt(character...)
			} else {
				insertASCII()
			}
		},
		"rein-restore": func() {
			set(string(s.typing.before), string(s.typing.after))
			s.typing.take()
		},
		"rein-complete": func() {
			before, after := sides()
			before = s.typing.completer.tab(before)
			set(before, after)
			editor.Hint.SetTemporary(strings.Join(s.choices(before), "\r\n"))
		},
	})
	for _, keymap := range []string{"emacs", "vi-insert", "vi-command"} {
		_ = editor.Config.Bind(keymap, restoreKey, "rein-restore", false)
		_ = editor.Config.Bind(keymap, "\t", "rein-complete", false)
	}
	return editor
}

// edit hands the draft to the editor, and takes back the keys that it has read past the line's end.
func (s *Screen) edit(editor *readline.Shell) (string, error) {
	t := &s.typing
	if t.isEmpty() && len(t.withdrawn) > 0 {
		t.insert(t.withdrawn[0])
		t.withdrawn = t.withdrawn[1:]
	}
	if !t.isEmpty() {
		editor.Keys.Feed(false, []rune(restoreKey)...)
	}
	t.completer.forget()
	prompt, err := editor.Readline()
	t.completer.forget()
	var ahead []byte
	for key, empty := editor.Keys.Pop(); !empty; key, empty = editor.Keys.Pop() {
		ahead = append(ahead, key)
	}
	s.take(ahead)
	return prompt, err
}

// Corrections implements builtin.View.
func (s *Screen) Corrections() []string {
	defer s.change()()
	return s.dequeue(s.typing.corrections())
}

func (s *Screen) send(count int) []string {
	defer s.change()()
	return s.dequeue(count)
}

// dequeue shows lines, and remembers them, as if they had been typed at the prompt.
func (s *Screen) dequeue(count int) (lines []string) {
	lines, s.typing.queue = s.typing.queue[:count:count], s.typing.queue[count:]
	for _, line := range lines {
		s.line(s.in(green, "›") + " " + strings.ReplaceAll(safe(line), "\n", "\n  "))
		_, _ = s.history.Write(line)
	}
	return lines
}

// Withdraw returns what was typed for a turn that has broken off to the prompt, so that the person can think again.
func (s *Screen) Withdraw() {
	defer s.change()()
	s.typing.withdraw()
}
