package cli

import (
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/notes"
	"rein/project/findings"
)

func (s *session) listCommand() *cli.Command {
	return &cli.Command{
		Name: "list", ArgsUsage: changeArgument, Usage: "show the records about the change",
		Description: "Where there is no change to take, it shows every record in the repository.",
		Flags:       changeFlags(switchFlag("everything", "show every record in the repository")),
		Action:      s.inRepo(s.reviewList),
	}
}

func (s *session) reviewList(ctx *cli.Context) error {
	listings, err := s.listings(ctx)
	if err != nil {
		return err
	}
	if s.json {
		return s.printListingsJSON(listings)
	}
	if len(listings) == 0 {
		s.warn("there are no records")
	}
	var t table
	for _, l := range listings {
		if l.State != notes.Valid {
			t = append(t, []string{"", string(l.State), "on " + l.On.Short(), "", remarks(l)})
			continue
		}
		t = append(t, []string{l.Time.Local().Format("2006-01-02 15:04"), string(l.Kind), l.Base.Short() + " -> " + l.Tree.Short(), l.Signer, remarks(l)})
	}
	t.print(s.stdout, "")
	for _, l := range listings {
		if report := findings.ReportOf(s.repo.StateDir(), l.Entry); len(report.Findings) > 0 {
			s.say("")
			s.say("Findings of " + modelName(*l.Model) + " on " + l.Base.Short() + " -> " + l.Tree.Short() + ":")
			s.printFindings(report)
		}
	}
	return nil
}

func (s *session) listings(ctx *cli.Context) ([]gate.Listing, error) {
	if ctx.Bool("everything") {
		return s.gate.AllRecords()
	}
	c, err := s.change(ctx)
	switch {
	case err != nil:
		return nil, err
	case c.Empty() && !ctx.Args().Present():
		return s.gate.AllRecords()
	default:
		return s.gate.Records(c)
	}
}

func remarks(l gate.Listing) string {
	var all []string
	if l.State == notes.Valid {
		all = append(all, text.Count(len(l.Files), "file"))
		if !l.ByHand() {
			all = append(all, "automatic")
		}
		if l.Late {
			all = append(all, "late")
		}
		if l.Model != nil {
			all = append(all, "by "+modelName(*l.Model), text.Count(l.Model.Blocking+l.Model.Other, "finding"))
		}
		if !l.Listed {
			all = append(all, "key not listed")
		}
	}
	if l.Superseded {
		all = append(all, "superseded")
	}
	if l.State == notes.Valid && l.Reason != "" {
		all = append(all, `"`+l.Reason+`"`)
	}
	if l.State == notes.Valid && l.Branch != "" {
		all = append(all, "for "+l.Branch)
	}
	return strings.Join(all, ", ")
}

func (s *session) printListingsJSON(listings []gate.Listing) error {
	type listingJSON struct {
		ID         string      `json:"id"`
		State      notes.State `json:"state"`
		Tree       gate.ID     `json:"tree"`
		Kind       notes.Kind  `json:"kind,omitempty"`
		Base       gate.ID     `json:"base,omitempty"`
		By         string      `json:"by,omitempty"`
		Key        string      `json:"key,omitempty"`
		Time       time.Time   `json:"time,omitzero"`
		Reason     string      `json:"reason,omitempty"`
		ByHand     bool        `json:"by_hand"`
		Listed     bool        `json:"listed"`
		Superseded bool        `json:"superseded"`

		Branch string `json:"branch,omitempty"`
		Late   bool   `json:"late,omitempty"`

		Model    *notes.Model       `json:"model,omitempty"`
		Findings []findings.Finding `json:"findings,omitempty"`
	}
	all := make([]listingJSON, len(listings))
	for i, l := range listings {
		all[i] = listingJSON{l.ID(), l.State, l.On, l.Kind, l.Base, l.Signer, l.Key.Fingerprint(), l.Time, l.Reason, l.ByHand(), l.Listed, l.Superseded,
			l.Branch, l.Late, l.Model, findings.ReportOf(s.repo.StateDir(), l.Entry).Findings}
	}
	return s.printJSON(all)
}
