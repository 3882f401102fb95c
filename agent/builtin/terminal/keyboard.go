package terminal

import (
	"context"
	"io"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	pasteOn, pasteOff     = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteStop = "\x1b[200~", "\x1b[201~"
)

// Hold keeps what is typed or pasted unseen and whole until release, for the next
// prompt to read. Ctrl-C still interrupts.
func (s *Screen) Hold() (release func()) {
	fd := int(s.input.Fd())
	was, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return func() {}
	}
	s.usual = was
	s.takeKeys()
	if s.live {
		_, _ = io.WriteString(s.out, pasteOn)
	}
	return func() {
		if s.usual = nil; s.live {
			_, _ = io.WriteString(s.out, pasteOff)
		}
		_ = unix.IoctlSetTermios(fd, setTermios, was)
	}
}

// takeKeys turns off the terminal's own echo and line editing.
func (s *Screen) takeKeys() {
	mode := *s.usual
	mode.Lflag &^= unix.ICANON | unix.ECHO
	mode.Iflag &^= unix.ICRNL
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	_ = unix.IoctlSetTermios(int(s.input.Fd()), setTermios, &mode)
}

func (s *Screen) hasInput(millis int) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(s.input.Fd()), Events: unix.POLLIN}}, millis)
	return ready > 0
}

// Confirm implements agent.View. What was typed before the question showed is no
// answer to it, and is kept for the next prompt.
func (s *Screen) Confirm(ctx context.Context, question string) bool {
	if s.usual == nil {
		defer s.Hold()()
	}
	if s.usual == nil {
		return false
	}
	s.Notice(question)
	for chunk := make([]byte, 4096); s.hasInput(100); {
		n, err := s.input.Read(chunk)
		if s.early += string(chunk[:n]); err != nil {
			return false
		}
	}
	_ = unix.IoctlSetTermios(int(s.input.Fd()), setTermios, s.usual)
	defer s.takeKeys()
	_, _ = io.WriteString(s.out, s.in(bold, "Run it?")+" [y]es, [N]o: ")
	answer, whole := s.readLine(ctx)
	if !whole {
		_, _ = io.WriteString(s.out, "\n")
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return whole && (answer == "y" || answer == "yes")
}

// readLine reads no further than the line's end, and gives up when ctx ends.
func (s *Screen) readLine(ctx context.Context) (line string, whole bool) {
	for b := make([]byte, 1); ctx.Err() == nil; {
		if !s.hasInput(50) {
			continue
		}
		if _, err := s.input.Read(b); err != nil || b[0] == '\n' {
			return line, err == nil
		}
		line += string(b)
	}
	return line, false
}

// typedEarly returns that text once, without the keys that are not text.
func (s *Screen) typedEarly() string {
	early := strings.NewReplacer(pasteStart, "", pasteStop, "", "\r", "\n").Replace(s.early)
	s.early = ""
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r == 0x7f {
			return -1
		}
		return r
	}, early))
}
