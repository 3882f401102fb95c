package enforce

import (
	"errors"
	"time"

	"rein/project"
	"rein/project/asked"
	"rein/project/identity"
)

// Prompted keeps a person's prompt, if there is one, and returns what reviewers have said since the agent last heard.
// While the records stay as they are, it starts no process.
func (s Session) Prompted(words string) (feedback string, err error) {
	place, policy, err := s.here()
	if policy == nil || err != nil || place.Is(project.Workshop) {
		return "", nil // the session's start has told of a broken policy
	}
	// Under another agent's variables, the prompt is that agent's.
	if starter := identity.Current().Agent().ID(); starter == "" || starter == s.Agent {
		err = s.asking(place).Prompted(words)
	}
	m := s.recall(place)
	if m.TurnBegan.IsZero() {
		m.TurnBegan = time.Now()
		err = errors.Join(err, m.save())
	}
	if s.DeafAtPrompt || m.Looked == stampOf(place) {
		return "", err
	}
	p, openErr := place.Open()
	if openErr != nil {
		return "", errors.Join(err, openErr)
	}
	defer p.Close()
	p.User.ActAs(s.Agent)
	feedback = m.feedback(p, feedbackLimit)
	return feedback, errors.Join(err, m.save())
}

// Idle says that the turn is over, however it ended. What changes from now on is not of its prompt.
func (s Session) Idle() {
	if place, policy, _ := s.here(); policy != nil {
		_ = s.asking(place).Idle()
	}
}

// asking is the session as the keeper of prompts knows it. A fault there stops no work, so only a prompt's own is reported.
func (s Session) asking(place project.Place) asked.Session {
	return asked.Session{Place: place, Agent: s.Agent, ID: s.ID}
}

// noteEdits ties files to the session's prompts, in whichever worktree they are.
func (s Session) noteEdits(paths []string) {
	places, byPlace := s.sortByPlace(paths)
	for _, place := range places {
		_ = s.asking(place).Edits(byPlace[place])
	}
}
