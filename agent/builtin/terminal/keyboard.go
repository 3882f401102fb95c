package terminal

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// typingPause is how long the keyboard must be still before a question can be answered.
	typingPause = 500 * time.Millisecond
	// restOfKey is how long the rest of a key or a paste is waited for.
	restOfKey = 2 * time.Second
)

// Hold reads the keyboard until release. What is typed shows below the agent's work, and each line waits for Corrections or for
// the next prompt. Ctrl-C still interrupts.
func (s *Screen) Hold() (release func()) {
	restore, err := s.takeKeys()
	if err != nil {
		return func() {}
	}
	s.setHeld(true, pasteOn)
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		s.readKeys(stop)
	}()
	return func() {
		close(stop)
		<-stopped
		s.setHeld(false, pasteOff)
		restore()
	}
}

func (s *Screen) setHeld(held bool, pasteMode string) {
	defer s.change()()
	s.held = held
	_, _ = io.WriteString(s.footer.terminal, pasteMode)
}

// takeKeys turns off the terminal's own echo and line editing.
func (s *Screen) takeKeys() (restore func(), err error) {
	fd := int(s.input.Fd())
	usual, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return nil, err
	}
	mode := *usual
	mode.Lflag &^= unix.ICANON | unix.ECHO | unix.IEXTEN
	mode.Lflag |= unix.NOFLSH // Ctrl-C would drop the keys that have not been read
	mode.Iflag &^= unix.ICRNL
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	return func() { _ = unix.IoctlSetTermios(fd, setTermios, usual) }, unix.IoctlSetTermios(fd, setTermios, &mode)
}

func (s *Screen) hasInput(millis int) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(s.input.Fd()), Events: unix.POLLIN}}, millis)
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

// readKeys does not stop within a key or a paste, whose rest the line editor would misread.
func (s *Screen) readKeys(stop <-chan struct{}) {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	for keys := make([]byte, 4096); ; {
		size := 0
		if s.hasInput(15) {
			var err error
			if size, err = s.input.Read(keys); err != nil {
				return
			}
		}
		midKey := s.take(keys[:size])
		select {
		case <-resumed:
			s.resume()
		case <-stop:
			if !midKey {
				return
			}
		default:
		}
	}
}

// take passes on keys, or the news that there were none.
func (s *Screen) take(keys []byte) (midKey bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, question := &s.typing, s.typing.question
	switch still := time.Since(s.lastKey); {
	case len(keys) > 0:
		s.lastKey = time.Now()
		t.feed(keys)
	case still > restOfKey && t.isMidKey():
		t.unread, t.pasting = nil, false
	case still > typingPause:
		t.pause()
	}
	if len(keys) > 0 || t.question != question {
		s.drawSoon()
	}
	return t.isMidKey()
}

// resume takes the terminal back from the shell that has had it since Ctrl-Z.
func (s *Screen) resume() {
	_, _ = s.takeKeys()
	s.mu.Lock()
	s.footer.shown = false
	s.mu.Unlock()
	s.setHeld(true, pasteOn)
}

// DropTypeAhead discards what has been typed and not read, so that it cannot answer a question which comes later.
func DropTypeAhead(input *os.File) error {
	mode, err := unix.IoctlGetTermios(int(input.Fd()), getTermios)
	if err != nil {
		return err
	}
	return unix.IoctlSetTermios(int(input.Fd()), setTermiosAndFlush, mode)
}
