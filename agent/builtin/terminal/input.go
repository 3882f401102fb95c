package terminal

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/reeflective/readline"
)

// MaxPrompt is the longest prompt that is read.
const MaxPrompt = 16 << 20

// Prompts returns the user's next prompt, or io.EOF when they leave.
type Prompts func() (string, error)

// Lines takes each line of a stream for a prompt.
func Lines(r io.Reader) Prompts {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxPrompt)
	return func() (string, error) {
		if lines.Scan() {
			return strings.TrimPrefix(lines.Text(), "\ufeff"), nil
		}
		if err := lines.Err(); err != nil {
			return "", err
		}
		return "", io.EOF
	}
}

// Editor reads prompts from the terminal on standard input, with editing and history.
// A paste is one prompt, and a line that ends in a backslash goes on.
func (s *Screen) Editor(history readline.History) Prompts {
	editor := readline.NewShell()
	_ = editor.Config.Set("enable-bracketed-paste", true)
	_ = editor.Config.Set("convert-meta", false)
	// The probe drops keys that arrive together with the terminal's answer.
	_ = editor.Config.Set("cursor-position-probe", false)
	editor.PasteTransformer = func(pasted string) string { return cmp.Or(s.typedEarly(), pasted) }
	editor.Prompt.Primary(func() string { return s.in(green, "›") + " " })
	editor.AcceptMultiline = func(line []rune) bool { return !strings.HasSuffix(string(line), `\`) }
	editor.History.Add("prompts", history)
	return func() (string, error) {
		for {
			if s.line(""); s.early != "" {
				editor.Keys.Feed(false, []rune(pasteStart+" "+pasteStop)...)
			}
			prompt, err := editor.Readline()
			if !errors.Is(err, readline.ErrInterrupt) {
				return prompt, err
			}
			if prompt == "" {
				s.Aside("To leave, press Ctrl-D or type /exit.")
			}
		}
	}
}
