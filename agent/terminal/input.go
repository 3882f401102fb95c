package terminal

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/reeflective/readline"
	"golang.org/x/sys/unix"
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
	editor.Prompt.Primary(func() string { return s.in(green, "›") + " " })
	editor.AcceptMultiline = func(line []rune) bool { return !strings.HasSuffix(string(line), `\`) }
	editor.History.Add("prompts", history)
	return func() (string, error) {
		for {
			s.line("")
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

// readLine reads no further than the line's end, and gives up when ctx ends.
func readLine(ctx context.Context, f *os.File) (line string, whole bool) {
	for b := make([]byte, 1); ctx.Err() == nil; {
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(f.Fd()), Events: unix.POLLIN}}, 50); ready <= 0 {
			continue
		}
		if _, err := f.Read(b); err != nil || b[0] == '\n' {
			return line, err == nil
		}
		line += string(b)
	}
	return line, false
}
