package cli

import (
	"time"

	"rein/internal/text"
	"rein/trail"
)

func (s *session) trailIncidents(c trailContext) error {
	switch verb := c.Args().First(); {
	case c.NArg() == 0:
		return s.listIncidents(c)
	case c.NArg() == 2 && verb == "accept":
		return s.answerProposal(c, trail.Accepted)
	case c.NArg() == 2 && verb == "decline":
		return s.answerProposal(c, trail.Declined)
	default:
		return usageError("this takes no argument, or accept ID, or decline ID")
	}
}

func (s *session) listIncidents(c trailContext) error {
	proposals, others, err := c.Incidents(time.Now())
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			Proposals []trail.Proposal `json:"proposals"`
			Incidents []trail.Headline `json:"incidents"`
		}{append([]trail.Proposal{}, proposals...), append([]trail.Headline{}, others...)})
	}
	for _, h := range others {
		s.say(h.Time.Local().Format(time.DateOnly) + "  " + h.Title)
	}
	for _, p := range proposals {
		if s.say(p.ID + " (" + string(p.Status) + "): " + p.Title); p.Status == trail.Proposed {
			table{
				{"for " + p.File + ":", p.Text},
				{"accept it:", "rein trail incidents accept " + p.ID},
				{"decline it:", "rein trail incidents decline " + p.ID},
			}.print(s.stdout, "  ")
		}
	}
	if len(proposals)+len(others) == 0 {
		s.say("There is no incident and no proposal.")
	}
	return nil
}

func (s *session) answerProposal(c trailContext, status trail.Status) error {
	id := c.Args().Get(1)
	again := "rein trail incidents " + c.Args().First() + " " + text.Shell(id)
	if err := s.user.PeopleOnly("only a person answers a proposal", again); err != nil {
		return err
	}
	p, err := c.Answer(id, status, time.Now())
	if err != nil {
		return err
	}
	s.refreshIndex(c)
	switch {
	case s.json:
		return s.printJSON(p)
	case status == trail.Accepted:
		s.say("Accepted " + p.ID + ": see " + s.project.PathFromHere(p.File) + ", and commit it.")
	default:
		s.say("Declined " + p.ID + ". It will not be proposed again.")
	}
	return nil
}
