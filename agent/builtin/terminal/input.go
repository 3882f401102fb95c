package terminal

import (
	"bufio"
	"io"
	"strings"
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
