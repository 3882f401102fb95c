package terminal

import (
	"context"
	"io"
	"strings"
	"time"
)

const runIt = "Run it? [y]es, [N]o: "

// IsYes reports whether a typed answer agrees.
func IsYes(answer string) bool {
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// Confirm implements builtin.View. Nothing that was typed before the question, or is being typed as it comes, answers it.
func (s *Screen) Confirm(ctx context.Context, question string) bool {
	s.Notice(question)
	answers := make(chan string, 1)
	if !s.ask(answers) {
		return s.confirmPlainly(ctx)
	}
	var answer string
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	defer s.change()()
	s.typing.question = noQuestion
	s.line(s.in(bold, runIt) + s.fit(answer))
	return IsYes(answer)
}

// ask reports false if the keyboard is not held.
func (s *Screen) ask(answers chan string) bool {
	defer s.change()()
	if s.held {
		s.typing.question, s.typing.answers, s.lastKey = waiting, answers, time.Now()
	}
	return s.held
}

// confirmPlainly leaves the echo and the editing to the terminal.
func (s *Screen) confirmPlainly(ctx context.Context) bool {
	if s.skipInput() != nil {
		return false
	}
	_, _ = io.WriteString(s.out, s.in(bold, runIt))
	var answer string
	for b := make([]byte, 1); ctx.Err() == nil; {
		if !s.hasInput(50) {
			continue
		}
		if _, err := s.input.Read(b); err != nil {
			break
		}
		if b[0] == '\n' {
			return IsYes(answer)
		}
		answer += string(b)
	}
	_, _ = io.WriteString(s.out, "\n")
	return false
}

// skipInput shows what was typed early, since nothing else will read it.
func (s *Screen) skipInput() error {
	restore, err := s.takeKeys()
	if err != nil {
		return err
	}
	defer restore()
	var early []byte
	for keys := make([]byte, 4096); s.hasInput(100); {
		size, err := s.input.Read(keys)
		if err != nil {
			return err
		}
		early = append(early, keys[:size]...)
	}
	if words := strings.TrimSpace(string(early)); words != "" {
		s.Aside("You typed this before the question, so it is no answer: " + words)
	}
	return nil
}
