package cli

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rein/internal/text"
	"rein/notes"
	"rein/trail"
)

func (s *session) trailCommand() *cli.Command {
	return &cli.Command{
		Name: "trail", Usage: "keep work notes, decisions and incidents for the next session",
		Subcommands: []*cli.Command{{
			Name: "add", ArgsUsage: "TEXT...", Usage: "record an entry, whose first line is its title; - reads it from stdin",
			Flags:  []cli.Flag{switchFlag("decision", "it says what was chosen, and why"), switchFlag("incident", "it says what went wrong"), jsonFlag()},
			Action: s.withTrail(s.trailAdd),
		}, {
			Name: "index", Usage: "rebuild the trail's folder from the records, and show where the project stands",
			Flags: []cli.Flag{jsonFlag()}, Action: s.withTrail(s.trailIndex),
		}, {
			Name: "rotate", Usage: "roll earlier days into daily, and those older than 7 into weekly",
			Flags: []cli.Flag{jsonFlag()}, Action: s.withTrail(s.trailRotate),
		}, {
			Name: "incidents", ArgsUsage: "[accept|decline ID]", Usage: "list incidents and proposals, or answer a proposal",
			Flags: []cli.Flag{jsonFlag()}, Action: s.withTrail(s.trailIncidents),
		}},
	}
}

func (s *session) trailAdd(c trailContext) error {
	entry := notes.Text{Topic: notes.Work, Branch: s.project.Branch(), Agent: s.user.Agent().ID()}
	switch {
	case c.Bool("decision") && c.Bool("incident"):
		return usageError("choose one of --decision and --incident")
	case c.Bool("decision"):
		entry.Topic = notes.Decision
	case c.Bool("incident"):
		entry.Topic = notes.Incident
	}
	words, err := s.entryText(c.words())
	if err != nil {
		return err
	}
	entry.Title, entry.Body, err = trail.SplitEntry(words)
	if err != nil {
		return err
	}
	if err := c.Add(entry, time.Now()); err != nil {
		return err
	}
	s.refreshIndex(c)
	waiting := !s.repo.IsWritable()
	switch {
	case s.json:
		return s.printJSON(struct {
			notes.Text
			Waiting bool `json:"waiting"`
		}{entry, waiting})
	case waiting:
		s.say("Saved, to be recorded when git's folder can be written: " + entry.Title)
	default:
		s.say("Recorded: " + entry.Title)
	}
	return nil
}

func (s *session) entryText(words string) (string, error) {
	if words == "-" {
		data, err := io.ReadAll(io.LimitReader(transform.NewReader(s.stdin, unicode.BOMOverride(transform.Nop)), trail.MaxText+1))
		if err != nil {
			return "", err
		}
		words = string(data)
	}
	return words, nil
}

func (s *session) trailFacts(c trailContext) (trail.Facts, error) {
	changed, err := s.project.Changed(s.repo.StartStatus())
	if err != nil {
		return trail.Facts{}, err
	}
	task, err := c.Tasks.Active()
	s.warnOf(err)
	return s.project.Facts(changed, task)
}

// refreshIndex only warns: the record is made, and a failure would invite a second one.
func (s *session) refreshIndex(c trailContext) {
	facts, err := s.trailFacts(c)
	if err == nil {
		_, err = c.Index(facts, time.Now())
	}
	s.warnOf(err)
}

func (s *session) trailIndex(c trailContext) error {
	facts, err := s.trailFacts(c)
	if err != nil {
		return err
	}
	s.warnOf(c.Flush())
	index, err := c.Rebuild(facts, time.Now())
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			File string `json:"file"`
			Text string `json:"text"`
		}{c.Files.Path(trail.IndexFile), index})
	}
	page := bufio.NewWriter(s.stdout)
	for line := range strings.Lines(index) {
		_, _ = fmt.Fprintln(page, text.Safe(strings.TrimRight(line, "\r\n")))
	}
	return page.Flush()
}

func (s *session) trailRotate(c trailContext) error {
	moves, err := c.Rotate(time.Now())
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(append([]trail.Move{}, moves...))
	}
	for _, m := range moves {
		s.say(fmt.Sprintf("%s -> %s", m.From, m.To))
	}
	if len(moves) == 0 {
		s.say("Nothing is old enough to roll over.")
	}
	return nil
}
