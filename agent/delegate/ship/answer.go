package ship

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"rein/internal/state"
)

// The answers that are more than words for the worker.
const (
	Retry  = "retry"
	Skip   = "skip"
	Accept = "accept" // a person's alone
)

// Choices lists those that fit the question.
func (q Question) Choices() []string {
	if q.Kind == HumanReview || q.Kind == WroteOutside {
		return []string{Accept, Retry, Skip}
	}
	return []string{Retry, Skip}
}

// Choice returns the choice that an answer is, or "" for words to the worker.
func Choice(answer string) string {
	if word := strings.ToLower(strings.Trim(answer, " \t\r\n.!")); slices.Contains([]string{Retry, Skip, Accept}, word) {
		return word
	}
	return ""
}

func (s Store) answerFile(q *Question) string { return s.file(q.ID + ".answer") }

// Open returns the tasks whose question has no answer yet.
func (s Store) Open(r *Run) []*Task {
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool {
		if t.Question == nil {
			return true
		}
		_, err := os.Stat(s.answerFile(t.Question))
		return err == nil
	})
}

// Answer leaves the owner's answer for the run to take, now or when it is resumed.
func (s Store) Answer(t *Task, answer string) error {
	if Choice(answer) == Accept && t.Question.Kind != Asked && !slices.Contains(t.Question.Choices(), Accept) {
		return Error(fmt.Sprintf("%s cannot be accepted as it is; answer retry, skip, or with words for the worker", t.ID))
	}
	return state.Write(s.answerFile(t.Question), []byte(answer), 0o600)
}

// applyAnswers returns the files of the answers that it has applied to the run.
func (s Store) applyAnswers(r *Run) (files []string) {
	for _, t := range r.Tasks {
		if t.Question == nil {
			continue
		}
		if answer, err := os.ReadFile(s.answerFile(t.Question)); err == nil {
			files = append(files, s.answerFile(t.Question))
			r.answer(t, string(answer))
		}
	}
	return files
}

func (s *Shipper) takeAnswers() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := s.Store.applyAnswers(s.Run)
	if len(files) > 0 {
		s.Run.Status = Running
		if err := s.Store.Save(s.Run); err != nil {
			return err
		}
	}
	for _, file := range files {
		err = errors.Join(err, os.Remove(file))
	}
	return err
}
